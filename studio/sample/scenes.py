"""Draws the pictures of each shot. A scene is drawn afresh for every frame."""

from collections.abc import Callable
from math import sin
from typing import NamedTuple

from studio.sample import figures
from studio.sample.figures import Appearance
from studio.sample.pen import GOLD, HEIGHT, INK, NAVY, RED, WHITE, WIDTH, Pen


class SceneState(NamedTuple):
    t: float  # seconds into the shot
    mouth: float
    story: str


def titles(pen: Pen, now: SceneState) -> None:
    pen.sky("#0c1a38", "#1f5aa6")
    for colour, depth, pace in (("#2a6cc0", 690, 1.0), ("#4aa8f0", 760, -1.4), ("#bfe3ff", 835, 1.8)):
        crest = (number for x in range(0, WIDTH + 1, 20) for number in (x, depth + 26 * sin(x / 150 + pace * now.t)))
        pen.shape(colour, *crest, WIDTH, HEIGHT, 0, HEIGHT)
    pen.write(WHITE, 800, 350, 150, "HARBOUR NEWS")
    pen.box(RED, 620, 452, 980, 464)
    pen.write("#bfe3ff", 800, 530, 48, "A fictional newscast with synthetic voices")


def desk(pen: Pen, now: SceneState) -> None:
    pen.sky("#14306a", "#e08a6a")
    figures.skyline(pen.at(0, 640), "#1c3468", "#f3cf8a")
    for x in (0, 250, 800, 1580):
        pen.box(NAVY, x, 0, x + 20, HEIGHT)
    pen.box(NAVY, 0, 0, WIDTH, 24)
    pen.box(WHITE, 902, 152, 1448, 508, 26)
    pen.box("#dcecfb", 912, 162, 1438, 498, 18)
    _inset(pen.at(1175, 330), now)
    figures.person(pen.at(530, 290), Appearance("#c98d63", "#b3774f", "#2b1d1a", RED, 175), now.t, now.mouth)
    pen.box("#eef3fa", 0, 660, WIDTH, 700)
    pen.box("#1b3f7d", 0, 700, WIDTH, HEIGHT)
    pen.box(WHITE, 420, 648, 640, 668, 4)


def _inset(pen: Pen, now: SceneState) -> None:
    match now.story:
        case "bridge":
            pen.box("#4aa8f0", -263, 96, 262, 168, 18)
            figures.suspension_bridge(pen.at(0, 56, 0.31))
        case "nurses":
            _cross(pen.at(0, 0, 1.7))
        case "comet":
            pen.box("#141c4a", -263, -168, 263, 168, 18)
            figures.comet(pen.at(-130, 56))
        case "penguin":
            figures.penguin(pen.at(0, 4, 0.92), 0)
        case "football":
            figures.trophy(pen.at(0, 0, 1.15))
        case "weather":
            figures.sun(pen.at(76, -44), 0)
            figures.rain_cloud(pen.at(-24, 20, 1.1), 0)
        case _:
            figures.ferry(pen.at(0, 70, 1.5))
            pen.box("#4aa8f0", -263, 96, 262, 168, 18)


def _cross(pen: Pen) -> None:
    pen.oval("#1fa198", 0, 0, 76)
    pen.box(WHITE, -16, -48, 16, 48, 6)
    pen.box(WHITE, -48, -16, 48, 16, 6)


def _water(pen: Pen, colour: str, glint: str, top: float, t: float) -> None:
    pen.box(colour, 0, top, WIDTH, HEIGHT)
    for ripple in range(22):
        x, y = ripple * 397 % WIDTH + 14 * sin(t + ripple), top + 24 + ripple * 53 % (HEIGHT - top - 30)
        pen.box(glint, x - 50, y, x + 50, y + 8, 4)


def bridge(pen: Pen, now: SceneState) -> None:
    pen.sky("#ff9f7a", "#fff3c4")
    pen.oval("#fff8dc", 800, 330 - 4 * now.t, 110)
    figures.cloud(pen.at(200 + 7 * now.t, 190, 0.9), "#ffd9c2")
    pen.oval("#d98a86", 120, 650, 520, 190)
    pen.oval("#c77a80", 1500, 650, 520, 220)
    _water(pen, "#3f7fb5", "#8fc0e0", 610, now.t)
    for start, colour in ((-40, GOLD), (420, "#1fa198"), (900, NAVY)):
        figures.bus(pen.at(start + 60 * now.t, 510), colour)
    figures.suspension_bridge(pen.at(800, 510))


def mayor(pen: Pen, now: SceneState) -> None:
    pen.sky("#ead9bd", "#c9ae88")
    for x in (130, 420, 1240, 1500):
        pen.box("#f8efdd", x - 56, 0, x + 56, HEIGHT)
        for groove in (-28, 0, 28):
            pen.line("#e2d2b4", 7, x + groove, 0, x + groove, HEIGHT)
    pen.box("#25664f", 560, 0, 1100, 640)
    pen.box(GOLD, 560, 620, 1100, 640)
    figures.person(
        pen.at(830, 290, 1.1), Appearance("#f1c6a0", "#dfab84", "#d5d7dc", "#39415a", 0, True), now.t, now.mouth
    )
    for link in range(-4, 5):
        pen.oval(GOLD, 830 + 30 * link, 630 - 8.5 * link * link, 24 if link == 0 else 14)
    figures.microphone(pen.at(620, 560))


def riverside(pen: Pen, now: SceneState) -> None:
    pen.sky("#6fc0f5", "#e8f7ff")
    figures.cloud(pen.at(760 + 8 * now.t, 130, 0.8))
    figures.skyline(pen.at(0, 520), "#a9cbe6", "#d6eafa")
    _water(pen, "#2f9ac4", "#86d0ea", 520, now.t)
    figures.ferry(pen.at(260 + 34 * now.t, 590 + 3 * sin(2 * now.t), 1.4))
    figures.person(pen.at(1130, 320), Appearance("#f4cfae", "#e2b28d", "#b4542a", "#f0b429", 135), now.t, now.mouth)
    figures.microphone(pen.at(1060, 560))


def hospital(pen: Pen, now: SceneState) -> None:
    pen.sky("#9fe0dc", "#f2fffb")
    figures.cloud(pen.at(110 + 9 * now.t, 220, 0.8))
    pen.box("#d9e6ef", 250, 270, 1350, 620)
    pen.box(WHITE, 560, 110, 1040, 620, 10)
    for x in (290, 380, 470, 1074, 1164, 1254, 600, 715, 830, 945):
        for y in (310, 400):
            pen.box("#6db7dd", x, y, x + 58, y + 56, 6)
    _cross(pen.at(800, 205, 0.9))
    pen.box("#3b7fa6", 720, 490, 880, 620, 8)
    pen.box("#b7c4c9", 0, 620, WIDTH, HEIGHT)
    for x in (130, 1470):
        figures.tree(pen.at(x, 630, 1.1))
    for number, x in enumerate((330, 490, 650, 950, 1110, 1270)):
        skin, scrubs = ("#f1c6a0", "#a8693f", "#d99e73")[number % 3], ("#1fa198", "#4a7fe0")[number % 2]
        figures.nurse(pen.at(x, 705, 0.9), skin, scrubs, sin(4 * now.t + number))


def night(pen: Pen, now: SceneState) -> None:
    pen.sky("#080d2b", "#46398c")
    for star in range(70):
        pen.oval("#fff3c4", star * star * 131 % WIDTH, star * 211 % 620, 3.5 + 1.5 * sin(2 * now.t + star))
    figures.comet(pen.at(1080 - 12 * now.t, 290 + 5 * now.t, 1.25))
    pen.oval("#241f5c", 1300, 900, 800, 270)
    pen.oval("#100f33", 380, 930, 820, 300)
    for foot in (430, 500, 570):
        pen.line("#c9d2ee", 9, 500, 500, foot, 650)
    pen.line(GOLD, 44, 420, 530, 620, 440)
    pen.line("#e5a52c", 58, 600, 449, 644, 429)
    pen.box("#e0685a", 318, 556, 386, 660, 26)
    pen.oval("#5a3426", 356, 520, 35)
    pen.oval("#5a3426", 312, 534, 16, 28)
    pen.oval("#e8b48c", 370, 528, 26)


def park(pen: Pen, now: SceneState) -> None:
    pen.sky("#b5e6ff", "#fbffe6")
    figures.sun(pen.at(330, 200), now.t)
    pen.oval("#a5d977", 400, 700, 900, 230)
    pen.oval("#7cc464", 1200, 800, 1300, 300)
    for x, scale, leaves in ((130, 1.4, "#3f9a5f"), (1290, 1.1, "#e89a3c"), (1480, 1.5, "#3f9a5f")):
        figures.tree(pen.at(x, 590, scale), leaves)
    pen.oval("#cfc8bc", 800, 640, 470, 105)
    pen.oval("#55b9ee", 800, 625, 430, 76)
    pen.box("#cfc8bc", 935, 390, 975, 620, 10)
    pen.oval("#e2dcd1", 955, 395, 110, 24)
    for drop in range(28):
        flight, side = (0.6 * now.t + drop / 28) % 1, (-1, 1, -0.6, 0.6)[drop % 4]
        pen.oval("#55b9ee", 955 + 200 * side * flight, 375 - 760 * flight + 990 * flight**2, 9)
    figures.penguin(pen.at(640, 510 + 6 * sin(3 * now.t), 1.05), now.t)
    pen.oval("#55b9ee", 640, 650, 130, 30)


def zoo(pen: Pen, now: SceneState) -> None:
    pen.sky("#1c8fa6", "#8fe0e6")
    pen.shape("#f4fcff", 0, 640, 190, 250, 340, 430, 470, 330, 700, 640)
    pen.shape("#e9fafd", 1000, 640, 1260, 300, 1380, 420, 1500, 220, 1700, 640)
    pen.box("#bfe6f2", 0, 620, WIDTH, HEIGHT)
    figures.penguin(pen.at(560 + 22 * now.t, 420 - 8 * abs(sin(5 * now.t)), 1.8), now.t)
    for x, y in ((1090, 476), (1160, 456), (1130, 500)):
        figures.sardine(pen.at(x, y, 1.2))
    pen.shape(RED, 1010, 500, 1250, 500, 1220, 690, 1040, 690)
    pen.box("#b92c26", 998, 488, 1262, 518, 12)


def pitch(pen: Pen, now: SceneState) -> None:
    pen.sky(NAVY, NAVY)
    figures.crowd(pen.at(0, 30), 5, now.t)
    pen.box("#eef3fa", 0, 300, WIDTH, 340)
    for stripe in range(7):
        pen.box(("#3fa856", "#4fba66")[stripe % 2], 0, 340 + 80 * stripe, WIDTH, 420 + 80 * stripe)
    for x in range(1270, 1521, 31):
        pen.line("#c4ecd0", 3, x, 380, x, 640)
    for y in range(380, 641, 32):
        pen.line("#c4ecd0", 3, 1270, y, 1520, y)
    pen.line(WHITE, 14, 1270, 646, 1270, 380, 1520, 380, 1520, 646)
    run, shot = min(now.t, 7.0), min(1.0, max(0.0, now.t - 7))
    figures.footballer(pen.at(60 + 85 * run, 590), WHITE, sin(8 * run + 1))
    figures.footballer(pen.at(240 + 95 * run, 680, 1.2), "#7b3fb3", sin(8 * run + 0.5))
    ball = pen.at(330 + 95 * run + 440 * shot, 660 - 190 * shot)
    ball.oval(WHITE, 0, 0, 24)
    ball.oval(INK, 8 * sin(9 * run), 0, 9)


def stadium(pen: Pen, now: SceneState) -> None:
    pen.sky("#2b1857", "#9a52c7")
    for x in (150, 800, 1450):
        pen.oval("#fff8dc", x, 170, 60, 26)
    figures.crowd(pen.at(0, 470), 8, now.t)
    pen.box("#eef3fa", 1020, 540, 1280, HEIGHT)
    figures.trophy(pen.at(1150, 370, 1.5))
    figures.person(pen.at(480, 310), Appearance("#8d5a3a", "#77492d", "#16120f", "#1f7f78"), now.t, now.mouth)
    figures.microphone(pen.at(560, 550))


def storm(pen: Pen, now: SceneState) -> None:
    pen.sky("#27324a", "#6f849e")
    pen.shape("#8f9a9b", 1210, 250, 0, 170 + 40 * sin(now.t), 0, 430 + 40 * sin(now.t))
    for x, y, scale in ((200, 130, 2.0), (640, 80, 1.7), (1500, 110, 1.6)):
        figures.cloud(pen.at(x + 10 * now.t, y, scale), "#414f6b")
    pen.oval("#2c3140", 1300, 720, 380, 170)
    pen.shape(WHITE, 1180, 280, 1260, 280, 1290, 590, 1150, 590)
    pen.shape(RED, 1172, 360, 1268, 360, 1275, 435, 1165, 435)
    pen.box(GOLD, 1188, 220, 1252, 280)
    pen.shape(RED, 1168, 222, 1220, 170, 1272, 222)
    for colour, depth, pace in (("#2d6184", 630, 2.0), ("#1d4666", 700, -1.6)):
        crest = (number for x in range(0, WIDTH + 1, 20) for number in (x, depth + 30 * sin(x / 90 + pace * now.t)))
        pen.shape(colour, *crest, WIDTH, HEIGHT, 0, HEIGHT)
    for drop in range(40):
        y = (drop * 173 + 500 * now.t) % HEIGHT
        x = drop * 421 % 1900 - 0.3 * y
        pen.line("#b9c6da", 4, x, y, x - 14, y + 46)


def forecast(pen: Pen, now: SceneState) -> None:
    pen.sky("#1566c0", "#7cc7f7")
    for number, (day, degrees) in enumerate((("Friday", 12), ("Saturday", 16), ("Sunday", 19))):
        card = pen.at(380 + 420 * number, 400)
        card.box("#f4faff", -180, -250, 180, 260, 30)
        card.write(NAVY, 0, -185, 54, day)
        if number:
            figures.sun(card.at(0, -10), now.t)
        else:
            figures.rain_cloud(card.at(0, -20), now.t)
        if number == 1:
            figures.cloud(card.at(40, 40, 0.75), "#d3deec")
        card.write(NAVY, 0, 175, 96, f"{degrees}°")


SCENES: dict[str, Callable[[Pen, SceneState], None]] = {
    scene.__name__: scene
    for scene in (titles, desk, bridge, mayor, riverside, hospital, night, park, zoo, pitch, stadium, storm, forecast)
}
