"""Cuts a recording into stories where its publisher has marked chapters."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from analysis.stories.segment import segment, segment_parts
from analysis.stories.sentence_table import SentenceTable
from analysis.timeline import EDITORIAL_KINDS, Chapter, Evidence, Seconds, Segment, Span, StoryKind, starting_in

SNAP_SECONDS = 3.0  # by which a chapter moves to the start of a sentence, since publishers mark them by ear
LONGEST_STORY_SECONDS = 600.0  # a longer chapter is a part of a programme, such as its first hour


def segment_by_chapters(evidence: Evidence, chapters: Sequence[Chapter]) -> list[Segment]:
    """Returns stories that cover the evidence's span. Each chapter starts one, and gives it its title."""
    marks = _placed(chapters, evidence)
    if len(marks) < 2:
        return segment(evidence)
    found = []
    spans = [Span(*edges) for edges in pairwise([*(mark.start for mark in marks), evidence.span.end])]
    for (_, title), (start, end), pieces in zip(marks, spans, segment_parts(evidence, spans), strict=True):
        is_one_story = end - start <= LONGEST_STORY_SECONDS and (title or start > evidence.span.start)
        found += _titled(_joined(pieces) if is_one_story else pieces, title)
    return found


def _placed(chapters: Sequence[Chapter], evidence: Evidence) -> list[Chapter]:
    """Returns a chapter for the start, and each other that has words. One of music alone joins its neighbour."""
    words, (first, last) = evidence.transcript.words, evidence.span
    sentences = SentenceTable(evidence).starts.tolist() if words else []
    titles = {first: ""} | {_snapped(start, sentences): title for start, title in chapters if start < last}
    starts = sorted(titles)
    marks = [
        Chapter(start, titles[start])
        for start, end in zip(starts, [*starts[1:], last], strict=True)
        if not words or starting_in(words, start, end)
    ]
    return [mark if number else mark._replace(start=first) for number, mark in enumerate(marks)]


def _snapped(at: Seconds, sentences: Sequence[Seconds]) -> Seconds:
    after = bisect_left(sentences, at)
    nearest = min(sentences[max(0, after - 1) : after + 1], key=lambda start: abs(start - at), default=at)
    return nearest if abs(nearest - at) <= SNAP_SECONDS else at


def _joined(pieces: Sequence[Segment]) -> list[Segment]:
    """Only adverts interrupt a chapter."""
    joined = []
    for _, group in groupby(pieces, lambda piece: piece.kind == StoryKind.COMMERCIAL):
        run = list(group)
        joined.append(Segment(run[0].start, run[-1].end, max(run, key=_claim).kind))
    return joined


def _claim(piece: Segment) -> tuple[bool, Seconds]:
    return piece.kind in EDITORIAL_KINDS, piece.end - piece.start


def _titled(pieces: Sequence[Segment], title: str) -> list[Segment]:
    first = next((piece for piece in pieces if piece.kind in EDITORIAL_KINDS), pieces[0])
    return [replace(piece, title=title) if piece is first else piece for piece in pieces]
