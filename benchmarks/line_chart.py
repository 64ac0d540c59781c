"""Draws lines whose both axes are shares, as SVG for the docs."""

from collections.abc import Iterator, Mapping, Sequence

Lines = Mapping[str, Sequence[tuple[float, float]]]
WIDTH = 350  # pixels
HEIGHT = 260  # pixels
LEFT = 60  # pixels
TOP = 40  # pixels
PANEL = 450  # pixels
COLOURS = ("#1763aa", "#b3541e")
DASHES = ("none", "7 4", "2 3")


def line_charts(panels: Mapping[str, Lines], across: str, up: str) -> str:
    """Side by side. In each panel the first half of the lines has one colour, and the second half the other."""
    drawn = [
        f'<g transform="translate({LEFT + number * PANEL} {TOP})">{"".join(_panel(title, lines, across, up))}</g>'
        for number, (title, lines) in enumerate(panels.items())
    ]
    box = f'viewBox="0 0 {PANEL * len(panels)} {HEIGHT + TOP + 50}" font-family="sans-serif" font-size="12"'
    paper = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {box}>', paper, *drawn, "</svg>\n"])


def _panel(title: str, lines: Lines, across: str, up: str) -> Iterator[str]:
    def place(x: float, y: float) -> tuple[int, int]:
        return round(x / 0.8 * WIDTH), round((1 - y) * HEIGHT)

    yield f'<text y="-16" font-weight="bold">{title}</text>'
    yield f'<text x="{WIDTH / 2}" y="{HEIGHT + 38}" text-anchor="middle">{across}</text>'
    yield f'<text transform="translate(-38 {HEIGHT / 2}) rotate(-90)" text-anchor="middle">{up}</text>'
    for step in range(6):
        x, y = place(step / 5, step / 5)
        yield f'<path d="M0 {y}H{WIDTH}" stroke="#ddd"/><text x="-6" y="{y + 4}" text-anchor="end">{step / 5}</text>'
        if x <= WIDTH:
            yield f'<text x="{x}" y="{HEIGHT + 18}" text-anchor="middle">{step / 5:.0%}</text>'
    for number, (name, points) in enumerate(lines.items()):
        colour, dash = divmod(number, len(lines) // 2)
        pen = f'fill="none" stroke="{COLOURS[colour]}" stroke-width="2" stroke-dasharray="{DASHES[dash]}"'
        yield f'<polyline points="{" ".join("{},{}".format(*place(*point)) for point in points)}" {pen}/>'
        y = HEIGHT - 15 * (len(lines) - number)
        yield f'<path d="M10 {y}h28" {pen}/><text x="44" y="{y + 4}">{name}</text>'
