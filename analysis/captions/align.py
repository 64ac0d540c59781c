"""Aligns captions or a script to the recognised speech, and makes one best transcript of the two."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from analysis.captions.matching import Pair, matching_words, stretches
from analysis.captions.merging import Merger
from analysis.captions.readings import key_of
from analysis.errors import NewsreelError
from analysis.timeline import Origin, Seconds, Span, Transcript, Word

SHARED = 0.4  # of the shorter text, in stretches that keep together; benchmarks/alignment.py shows the margin
TOO_FEW_TO_TELL = 8  # spoken words


class NotThisProgramme(NewsreelError):
    """Captions or a script that are not a transcript of this speech."""


class OtherLanguage(NotThisProgramme):
    """Subtitles that translate the speech."""


def best_transcript(speech: Transcript, written: Transcript, duration: Seconds | None = None) -> Transcript:
    """The written words at the times when they were said, with the speech that they skip.

    Where the two differ, the likelier reading is in `words` and the other in `alternatives`. Captions stay
    as they are, approximate, when there is next to no speech to align them to.
    """
    if not written.words:
        return speech
    timed = written.words[0].origin != Origin.SCRIPT
    pairs = pairs_of(written.words, speech.words)
    if shared_part(pairs, len(written.words), len(speech.words)) < SHARED:
        if timed and len(speech.words) < min(TOO_FEW_TO_TELL, len(written.words) / 2):
            return written
        raise _mismatch(speech, written, "The captions" if timed else "The words of the script")
    if duration is None:
        duration = max([speech.words[-1].end, *(gap.end for gap in speech.gaps)]) + 10.0
    merger = Merger(speech, written.words, pairs, duration)
    filled = [word for word in merger.words if word.origin != Origin.RECOGNISED]
    return replace(
        speech,
        words=merger.words,
        gaps=[gap for gap in speech.gaps if not _is_filled(gap, filled)],
        marks=sorted({*speech.marks, *merger.moved(written.marks)}, key=lambda mark: (mark.at, mark.kind != "story")),
        alternatives=sorted([*speech.alternatives, *merger.alternatives], key=lambda word: word.start),
        approximate=False,
    )


def pairs_of(written: Sequence[Word], spoken: Sequence[Word]) -> list[Pair]:
    timed = written[0].origin != Origin.SCRIPT
    places = ([word.start for word in words] if timed else range(len(words)) for words in (written, spoken))
    return matching_words(list(map(key_of, written)), list(map(key_of, spoken)), *places)


def shared_part(pairs: Sequence[Pair], written: int, spoken: int) -> float:
    """Of the shorter text: captions may cover an hour of which the recording is a clip, or the other way round."""
    side = int(spoken < written)
    covered = sum(min(run[-1][side] - run[0][side] + 1, 1.5 * len(run)) for run in stretches(pairs))
    return covered / max(1, min(written, spoken))


def _mismatch(speech: Transcript, written: Transcript, subject: str) -> NotThisProgramme:
    if speech.language and written.language and speech.language != written.language:
        return OtherLanguage(
            f"{subject} are in another language ({written.language}) than the speech ({speech.language}). "
            "A translation is not a transcript, so the recognised speech is shown."
        )
    return NotThisProgramme(f"{subject} do not match what is said, and were not used. Are they of another programme?")


def _is_filled(gap: Span, words: Sequence[Word]) -> bool:
    first, last = (bisect_left(words, edge, key=lambda word: word.start) for edge in gap)
    return last - first >= gap.end - gap.start  # a word a second
