"""Cuts a transcript into subtitles."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill

from analysis.text.sentences import sentences
from analysis.timeline import Passage, Seconds, Transcript, Word, join_words


@dataclass(frozen=True)
class Layout:
    width: int = 42  # characters a line
    lines: int = 2
    speed: float = 17  # characters a second


def subtitles(
    transcript: Transcript, condensed: bool = False, cuts: Sequence[Seconds] = (), layout: Layout | None = None
) -> list[Passage]:
    layout = layout or Layout()
    cues: list[list[Word]] = []
    for sentence in sentences(transcript):
        cues.append([])
        for word in sentence:
            if cues[-1] and fill(join_words([*cues[-1], word]), layout.width).count("\n") >= layout.lines:
                cues.append([])
            cues[-1].append(word)
    return [Passage(fill(join_words(cue), layout.width), cue[0].start, cue[-1].end) for cue in cues]
