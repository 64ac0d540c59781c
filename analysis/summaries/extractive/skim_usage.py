"""Raises in skims the passages that people come back to, as He et al. (1999) did with the logs of viewers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from analysis.summaries.description import Description
from analysis.timeline import Seconds, Timed, overlap

QUOTATION_REPLAYS = 2  # a quotation says as much of a passage's worth as this many replays
CLIP_REPLAYS = 3  # likewise
HALF_GAIN_REPLAYS = 5  # bring half of the most that use can add; see benchmarks/day.py
MAX_GAIN = 2.5  # where a story's best sentence is worth 1, and the best answer to a query gains 4


class Usage(NamedTuple):
    start: Seconds
    end: Seconds
    replays: int = 0
    quotations: int = 0
    clips: int = 0


def usage_gain(passage: Timed, usage: Sequence[Usage]) -> float:
    """Returns what its use adds to a passage's score. One stray replay adds little, and the gain levels off."""
    replays = sum(
        overlap(each, passage) * (each.replays + QUOTATION_REPLAYS * each.quotations + CLIP_REPLAYS * each.clips)
        for each in usage
    ) / (passage.end - passage.start or 1)
    return MAX_GAIN * replays**2 / (replays**2 + HALF_GAIN_REPLAYS**2)


def with_usage(story: Description, usage: Sequence[Usage]) -> Description:
    if not usage:
        return story
    return replace(story, phrases=[one._replace(score=one.score + usage_gain(one, usage)) for one in story.phrases])
