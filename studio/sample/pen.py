"""Draws flat shapes on a 1600×900 sheet, which is halved at the end to smooth their edges."""

from dataclasses import dataclass, replace
from functools import cache

from PIL import Image, ImageDraw, ImageFont, ImageOps

WIDTH = 1600  # pixels
HEIGHT = 900  # pixels
NAVY = "#12264a"
RED = "#d8382f"
GOLD = "#ffc648"
WHITE = "#ffffff"
INK = "#1b1f2a"


@dataclass(frozen=True)
class Pen:
    sheet: Image.Image
    x: float = 0
    y: float = 0
    scale: float = 1

    def at(self, x: float, y: float, scale: float = 1) -> "Pen":
        """Returns a pen whose origin is here."""
        return replace(self, x=self.x + x * self.scale, y=self.y + y * self.scale, scale=self.scale * scale)

    def sky(self, top: str, bottom: str) -> None:
        self.sheet.paste(_gradient(top, bottom))

    def box(self, colour: str, left: float, top: float, right: float, bottom: float, radius: float = 0) -> None:
        self._draw.rounded_rectangle(self._placed(left, top, right, bottom), int(radius * self.scale), colour)

    def oval(self, colour: str, x: float, y: float, across: float, down: float | None = None) -> None:
        down = down or across
        self._draw.ellipse(self._placed(x - across, y - down, x + across, y + down), colour)

    def arc(self, colour: str, width: float, x: float, y: float, radius: float, start: float, end: float) -> None:
        bounds = self._placed(x - radius, y - radius, x + radius, y + radius)
        self._draw.arc(bounds, start, end, colour, round(width * self.scale))

    def shape(self, colour: str, *corners: float) -> None:
        self._draw.polygon(self._placed(*corners), colour)

    def line(self, colour: str, width: float, *points: float) -> None:
        self._draw.line(self._placed(*points), colour, round(width * self.scale), "curve")

    def write(self, colour: str, x: float, y: float, size: float, text: str, anchor: str = "mm") -> None:
        size *= self.scale
        place = self.x + x * self.scale, self.y + y * self.scale
        # Pillow's own font has no bold face, so the letters are outlined.
        self._draw.text(place, text, colour, _font(size), anchor, stroke_width=size / 60, stroke_fill=colour)

    @property
    def _draw(self) -> ImageDraw.ImageDraw:
        return ImageDraw.Draw(self.sheet)

    def _placed(self, *numbers: float) -> list[tuple[float, float]]:
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        return [(self.x + x * self.scale, self.y + y * self.scale) for x, y in pairs]


@cache
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@cache
def _gradient(top: str, bottom: str) -> Image.Image:
    return ImageOps.colorize(Image.linear_gradient("L").resize((WIDTH, HEIGHT)), top, bottom)
