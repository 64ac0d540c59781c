"""Scores a programme's cuts and kinds against its labels."""

from collections import Counter
from collections.abc import Iterable, Sequence

from analysis.timeline import EDITORIAL_KINDS, Evidence, Seconds, Segment, StoryKind, starting_in
from benchmarks.labelled import Piece, Programme

TOLERANCE_SECONDS = 5.0
Tally = Counter[str]


def matches(truth: Sequence[Seconds], found: Sequence[Seconds]) -> int:
    """Counts the times that pair off, one to one. Both lists are in order."""
    count, waiting = 0, list(truth)
    for at in found:
        waiting = [true for true in waiting if true >= at - TOLERANCE_SECONDS]
        if waiting and waiting[0] <= at + TOLERANCE_SECONDS:
            count, waiting = count + 1, waiting[1:]
    return count


def first_words(evidence: Evidence, segments: Iterable[Segment | Piece]) -> list[Seconds]:
    """Returns the time at which each segment's words begin, apart from the first segment's."""
    spoken = (starting_in(evidence.transcript.words, each.start, each.end) for each in segments)
    return [words[0].start for words in spoken if words and words[0] != evidence.transcript.words[0]]


def tally_starts(name: str, truth: Sequence[Seconds], found: Sequence[Seconds]) -> Tally:
    return Counter({f"{name} right": matches(truth, found), f"{name} true": len(truth), f"{name} found": len(found)})


def f1(tally: Tally, name: str) -> float:
    return 2 * tally[f"{name} right"] / max(tally[f"{name} true"] + tally[f"{name} found"], 1)


def accuracy(tally: Tally, name: str) -> str:
    """Returns the cells of a table's row: how many are true, then precision, recall and F1."""
    right, true, found = (tally[f"{name} {count}"] for count in ("right", "true", "found"))
    return f"{true} | {right / max(found, 1):.2f} | {right / max(true, 1):.2f} | {f1(tally, name):.3f}"


def tally(programme: Programme, segments: Sequence[Segment]) -> Tally:
    """Counts starts, and stories and words by their true and their given kind. A story is what most of it is."""
    evidence, counts = programme.evidence, Counter[str]()
    words = evidence.transcript.words
    # Captioners do not mark where a break begins.
    true, found = (
        first_words(evidence, [each for each in pieces if each.kind != StoryKind.COMMERCIAL])
        for pieces in (programme.pieces, segments)
    )
    counts += tally_starts("starts", true, found)
    marks = [mark.at for mark in evidence.transcript.marks if mark.kind == "story" and mark.at > words[0].start]
    counts += tally_starts("marks", marks, found)
    true, found = (
        first_words(evidence, [each for each in pieces if each.kind in EDITORIAL_KINDS])
        for pieces in (programme.pieces, segments)
    )
    counts += tally_starts("stories", true, found)
    hidden = Counter[Seconds]()
    for each in segments:
        truth = [programme.piece_at(word.start) for word in starting_in(words, each.start, each.end)]
        filler = sum(not piece.is_story for piece in truth)
        if not truth:
            continue
        if each.kind in (*EDITORIAL_KINDS, StoryKind.OTHER):
            counts.update({"shown": 1, "shown filler": 2 * filler > len(truth)})
            counts.update({"shown words": len(truth), "shown filler words": filler})
        else:
            hidden.update(piece.start for piece in truth)
        if each.kind == StoryKind.COMMERCIAL:
            counts.update(
                {"adverts right": sum(piece.kind == each.kind for piece in truth), "adverts found": len(truth)}
            )
        ((kind, _),) = Counter(piece.kind for piece in truth).most_common(1)
        counts.update([f"{kind} as {each.kind}"])
        if each.kind in (StoryKind.WEATHER, StoryKind.SPORT):
            counts.update({f"{each.kind} found": 1, f"{each.kind} right": kind == each.kind})
        if kind in (StoryKind.WEATHER, StoryKind.SPORT):
            counts.update([f"{kind} true"])
    for piece in programme.pieces:
        said = len(starting_in(words, piece.start, piece.end))
        counts["adverts true"] += said * (piece.kind == StoryKind.COMMERCIAL)
        if piece.is_story:
            counts.update({"news": 1, "hidden news": 2 * hidden[piece.start] > said})
            counts.update({"news words": said, "hidden news words": hidden[piece.start]})
    return counts
