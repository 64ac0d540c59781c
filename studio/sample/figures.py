"""Draws people and props, each around the pen's origin."""

from math import cos, radians, sin
from typing import NamedTuple

from studio.sample.pen import GOLD, INK, NAVY, RED, WHITE, Pen


class Appearance(NamedTuple):
    skin: str
    shade: str
    hair: str
    jacket: str
    hair_length: int = 0
    glasses: bool = False


def person(pen: Pen, look: Appearance, t: float, mouth: float) -> None:
    """Draws a head and shoulders, with the origin between the eyes. `mouth` is how far it is open, from 0 to 1."""
    head = pen.at(3 * sin(1.3 * t), 2 * sin(2.1 * t))
    if look.hair_length:
        head.box(look.hair, -122, -140, 122, look.hair_length, 95)
    pen.box(look.jacket, -205, 165, 205, 760, 105)
    pen.shape(WHITE, -68, 165, 68, 165, 0, 340)
    pen.box(look.shade, -36, 80, 36, 205, 34)
    for side in (-1, 1):
        head.oval(look.shade, side * 92, 14, 15, 22)
    head.oval(look.hair, 0, -52, 102, 88)
    head.box(look.skin, -88, -84, 88, 126, 84)
    head.oval(look.hair, -26, -90, 70, 34)
    head.oval(look.hair, 58, -78, 36, 30)
    for side in (-1, 1):
        head.oval(INK, side * 36, 2, 9, 2 if t % 3.7 > 3.58 else 11)
        head.arc(look.hair, 6, side * 36, -2, 32, 238, 302)
        if look.glasses:
            head.arc(INK, 5, side * 37, 2, 30, 0, 360)
    head.oval(look.shade, 0, 38, 12, 8)
    if mouth < 0.15:
        head.arc("#8c2f39", 6, 0, 44, 40, 52, 128)
    else:
        lip = (number for x in range(-28, 29, 4) for number in (x, 68 + (10 + 16 * mouth) * (1 - (x / 28) ** 2) ** 0.6))
        head.shape("#7a2431", *lip)


def microphone(pen: Pen) -> None:
    pen.box(INK, -11, 20, 11, 420)
    pen.oval("#343a48", 0, 0, 31, 38)
    pen.box(RED, -36, 46, 36, 104, 8)


def cloud(pen: Pen, colour: str = WHITE) -> None:
    pen.box(colour, -120, -10, 120, 56, 33)
    pen.oval(colour, -38, -18, 54)
    pen.oval(colour, 36, -4, 44)


def sun(pen: Pen, t: float) -> None:
    pen.oval(GOLD, 0, 0, 56)
    for ray in range(10):
        x, y = cos(radians(36 * ray + 8 * t)), sin(radians(36 * ray + 8 * t))
        pen.line(GOLD, 10, 72 * x, 72 * y, 98 * x, 98 * y)


def rain_cloud(pen: Pen, t: float) -> None:
    for drop in range(5):
        x, y = -80 + 42 * drop, 20 + (70 * t + 37 * drop) % 70
        pen.line("#4aa8f0", 9, x, y, x - 9, y + 28)
    cloud(pen.at(0, -24), "#b9c6da")


def tree(pen: Pen, leaves: str = "#3f9a5f") -> None:
    pen.box("#7a5238", -13, -130, 13, 0)
    for x, y, radius in ((0, -215, 78), (-58, -150, 60), (58, -150, 60)):
        pen.oval(leaves, x, y, radius)


def skyline(pen: Pen, wall: str, window: str) -> None:
    for block in range(17):
        left, height = 96 * block - 10, 110 + block * 73 % 170
        pen.box(wall, left, -height, left + 86, 0)
        for row in range(20 - height, -24, 34):
            for column in range(3):
                if (row * 7 + column * 3 + block) % 5 < 3:
                    pen.box(window, left + 13 + 23 * column, row, left + 25 + 23 * column, row + 15)


def bus(pen: Pen, colour: str) -> None:
    pen.box(colour, -90, -70, 90, -10, 12)
    for window in range(5):
        pen.box("#e6f4ff", -78 + 32 * window, -60, -54 + 32 * window, -38, 4)
    for x in (-52, 52):
        pen.oval(INK, x, -11, 12)


def suspension_bridge(pen: Pen) -> None:
    """Draws a bridge, with the origin at the middle of its deck."""

    def cable(x: float) -> float:
        return -60 - 290 * (x / 400) ** 2 if abs(x) <= 400 else -350 * ((840 - abs(x)) / 440) ** 1.5

    for x in range(-800, 801, 40):
        pen.line("#e0685a", 4, x, cable(x), x, 0)
    pen.line(RED, 10, *(number for x in range(-840, 841, 20) for number in (x, cable(x))))
    for x in (-400, 400):
        pen.box("#b92c26", x - 22, -372, x + 22, 130, 6)
        pen.box("#5b5565", x - 46, 112, x + 46, 150, 6)
    pen.box("#8e2421", -840, 0, 840, 26)


def ferry(pen: Pen) -> None:
    pen.box(GOLD, -10, -110, 24, -60)
    pen.box(WHITE, -80, -70, 70, -20, 10)
    pen.shape(NAVY, -130, -26, 130, -26, 96, 22, -106, 22)
    for x in range(-56, 57, 34):
        pen.oval("#4aa8f0", x, -47, 9)


def nurse(pen: Pen, skin: str, scrubs: str, wave: float) -> None:
    for side in (-1, 1):
        pen.box(NAVY, side * 17 - 14, -90, side * 17 + 14, 0, 6)
        pen.line(skin, 15, side * 34, -165, side * 64, -190, side * (70 + 12 * wave), -238)
    pen.box(scrubs, -40, -186, 40, -76, 22)
    pen.oval(INK, 0, -228, 32)
    pen.oval(skin, 0, -217, 28)
    pen.arc("#7a2431", 4, 0, -216, 15, 30, 150)


def comet(pen: Pen) -> None:
    for colour, reach, spread in (("#3b55a5", 330, 40), ("#6f93dc", 250, 25), ("#cfe6ff", 160, 13)):
        pen.shape(colour, -spread / 2, -spread, reach, -reach * 0.42, spread / 2, spread)
        pen.oval(colour, 0, 0, spread * 1.1)
    pen.oval(WHITE, 0, 0, 17)


def penguin(pen: Pen, t: float) -> None:
    for side in (-1, 1):
        pen.oval("#f59a2f", side * 38, 138, 34, 13)
        pen.shape(INK, side * 66, -50, side * (128 + 10 * sin(5 * t)), 56 - 16 * sin(5 * t), side * 80, 50)
    pen.oval(INK, 0, 14, 92, 124)
    pen.oval(INK, 0, -92, 64)
    pen.oval(WHITE, 0, 34, 66, 96)
    for side in (-1, 1):
        pen.oval(WHITE, side * 23, -90, 28, 34)
    for side in (-1, 1):
        pen.oval(INK, side * 23, -98, 7)
    pen.shape("#f59a2f", -17, -80, 17, -80, 0, -54)


def sardine(pen: Pen) -> None:
    pen.shape("#7f9fbd", 30, 0, 76, -24, 76, 24)
    pen.oval("#9fbdd6", 0, 0, 54, 20)
    pen.oval(INK, -32, -4, 4)


def trophy(pen: Pen) -> None:
    for side in (-1, 1):
        pen.arc("#e5a52c", 13, side * 72, -48, 44, 0, 360)
    pen.box("#e5a52c", -14, 20, 14, 84)
    pen.oval(GOLD, 0, -36, 72)
    pen.box(GOLD, -72, -110, 72, -36)
    pen.box("#6b4530", -62, 80, 62, 116, 8)


def footballer(pen: Pen, shirt: str, stride: float) -> None:
    for side in (-1, 1):
        pen.line("#c98d63", 17, side * 10, -76, side * 44 * stride, -8)
        pen.oval(INK, side * 44 * stride + 6, -4, 17, 9)
        pen.line("#c98d63", 13, side * 22, -150, side * 62, -116 + 20 * side * stride)
    pen.box(WHITE, -28, -96, 28, -58, 6)
    pen.box(shirt, -30, -168, 30, -88, 16)
    pen.oval(INK, -2, -200, 26)
    pen.oval("#c98d63", 2, -192, 23)


def crowd(pen: Pen, rows: int, t: float) -> None:
    shirts = (GOLD, "#7b3fb3", WHITE, GOLD, "#7b3fb3", "#e0685a", "#7b3fb3")
    for row in range(rows):
        for seat in range(30):
            x, y = 56 * seat - 28 * (row % 2), 58 * row + (5 * sin(6 * t + seat) if (seat + 3 * row) % 7 == 0 else 0)
            pen.box(shirts[(seat * 3 + row * 5 + seat // 4) % 7], x - 21, y + 12, x + 21, y + 62, 14)
            pen.oval(("#f1c6a0", "#a8693f", "#d99e73")[(seat + row * row) % 3], x, y, 15)
