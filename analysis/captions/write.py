"""Writes cues as SubRip and WebVTT. A cue's text is plain, with `\\n` between its lines."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, repeat

from analysis.timeline import Passage, Seconds

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def without_controls(text: str) -> str:
    """Removes what stops a player, an edit suite or a terminal. Tabs and line breaks stay, and words stay apart."""
    return _CONTROL.sub(lambda found: " " * found[0].isspace(), text)


def to_srt(cues: Iterable[Passage]) -> str:
    return "".join(
        f"{number}\n{timing.replace('.', ',')}\n{_escape_subrip(text)}\n\n"
        for number, (timing, text) in enumerate(_displayable(cues), 1)
    )


def to_vtt(cues: Iterable[Passage], speakers: Iterable[str] = ()) -> str:
    """`speakers` has, for each cue, the name for its voice tag, or nothing."""
    tags = (
        f"<v {html.escape(' '.join(without_controls(name).split()), quote=False)}>" * bool(name) for name in speakers
    )
    return "WEBVTT\n\n" + "".join(
        f"{timing}\n{tag}{html.escape(text, quote=False)}\n\n"
        for cue, tag in zip(cues, chain(tags, repeat("")), strict=False)
        for timing, text in _displayable([cue])
    )


def timestamp(seconds: Seconds) -> str:
    whole, milliseconds = divmod(max(0, round(seconds * 1000)), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"


def _displayable(cues: Iterable[Passage]) -> Iterator[tuple[str, str]]:
    """Yields each cue's timing and text. A blank line would end a cue, and players skip one that lasts no time."""
    for cue in cues:
        lines = without_controls(cue.text).splitlines()
        if text := "\n".join(" ".join(line.split()) for line in lines if line.strip()):
            yield f"{timestamp(cue.start)} --> {timestamp(max(cue.end, cue.start + 0.001))}", text


def _escape_subrip(text: str) -> str:
    """Breaks up what a player would take for markup with an invisible word joiner, since SubRip has no escapes."""
    return re.sub(r"<(?=[/A-Za-z\d])|\{(?=\\)|--(?=>)|&(?=#?\w+;)", "\\g<0>\u2060", text)
