"""Recognises a channel's furniture, which says nothing of the news: logos, watermarks, clocks and tickers."""

import re
from collections import defaultdict
from collections.abc import Sequence

from analysis.timeline import UNSPACED, Seconds, overlap
from analysis.vision.lines import Line

ADDRESS = re.compile(r"https?:|www\.|\w\.(?:com|org|net|gov|tv|cn|co\.uk|html?)\b|^\W*[@#]\w+$", re.IGNORECASE)
CLOCK = re.compile(
    r"\b\d{1,2}[:.：]\d\d(?:[:;]\d\d)*\s*(?:[ap]\.?m?\.?\b)?\s*(?:[ecmp][sd]?t|gmt|bst|cet|utc)?\b", re.I
)
LABEL = re.compile(
    r"\b(?:live|breaking(?: news)?|developing(?: story)?|exclusive|just in|(?:news )?alert|happening now|new|hd|"
    r"file|channel|news|tv)\b",
    re.IGNORECASE,
)
LONGER_THAN_A_STORY = 900.0


def without_furniture(lines: Sequence[Line], duration: Seconds) -> list[Line]:
    lines = [line for line in lines if _says_something(line.text)]
    showings = defaultdict(list)
    for line in lines:
        showings[key_of(line.text), round(line.box.centre * 8), round(line.box.bottom * 8)].append(line)
    return sorted(
        (line for same in showings.values() if not _is_logo(same, duration) for line in same),
        key=lambda line: (line.start, line.box.top),
    )


def key_of(text: str) -> str:
    """What two readings of one line share."""
    return re.sub(r"\W", "", text).casefold()


def word_count(text: str) -> float:
    """Two characters make a word in the scripts that have no spaces."""
    spaced, unspaced = re.subn(f"[{UNSPACED}]", " ", text)
    return len(re.findall(r"\S*\w\S*", spaced)) + unspaced / 2


def _says_something(text: str) -> bool:
    if ADDRESS.search(text) and word_count(text) <= 3:
        return False
    rest = LABEL.sub("", CLOCK.sub("", text))
    return bool(re.search(rf"[^\W\d]{{3}}|[{UNSPACED}]{{2}}|[A-Z]\.?[A-Z]\.? ?\d{{3}}", rest))


def _is_logo(showings: list[Line], duration: Seconds) -> bool:
    box, shown = showings[0].box, sum(line.end - line.start for line in showings)
    if shown > LONGER_THAN_A_STORY and shown > duration / 2 and box.width < 0.3:
        return True
    in_corner = (box.right < 0.27 or box.left > 0.73) and (box.bottom < 0.25 or box.top > 0.7)
    return in_corner and word_count(showings[0].text) <= 3 and shown > min(0.4 * duration, 180)


def is_ticker(line: Line, around: Sequence[Line]) -> bool:
    """One that flips: a row at the very bottom whose items change under a larger line that stays."""
    if line.box.top < 0.87:
        return False
    row = [other for other in around if abs(other.box.bottom - line.box.bottom) < line.box.height / 2]
    for banner in around:
        if (
            overlap(banner, line)
            and 0.6 < banner.box.bottom < line.box.top + 0.02
            and banner.box.height > line.box.height
        ):
            beneath = [item for item in row if overlap(item, banner) > 1]
            if any(item.start > line.end - 1 or item.end < line.start + 1 for item in beneath if item is not line):
                return True
    return False
