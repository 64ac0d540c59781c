"""Reads captions and scripts as transcripts."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import Path

from analysis.captions.annotations import strip_annotations
from analysis.captions.formats import SCRIPT_SUFFIXES as SCRIPT_SUFFIXES
from analysis.captions.formats import has_timings, read_cues
from analysis.captions.roll_up import deduplicate_cues
from analysis.documents.containers import text_of
from analysis.documents.metadata import Metadata
from analysis.documents.plain_text import UnreadableText, check_words, paragraphs_of
from analysis.text.language import language_of
from analysis.text.sentences import words_of
from analysis.text.truecasing import truecase
from analysis.timeline import Mark, Origin, Passage, Seconds, Span, Transcript, Word

MAX_CAPTION_WORDS = 500_000  # about 48 hours of speech
CAPTION_WORD_SECONDS = 0.35  # in a cue that has no length
MAX_WORD_SECONDS = 1.0  # a caption often stays on the screen long after its words
TIME_STEP_SECONDS = 0.001
HOUR_SECONDS = 3600


def read_captions(path: Path, problems: list[str] | None = None) -> Transcript:
    """Reads timed captions. What is left out goes into `problems`."""
    runs = deduplicate_cues(read_cues(path, problems))
    check_words("".join(run.text for run in runs), MAX_CAPTION_WORDS, path.name)
    return _transcript_of_runs(runs)


def read_script(path: Path, problems: list[str] | None = None) -> Transcript:
    """Reads an untimed script, placed by character offset. Captions that were saved as `.txt` keep their times."""
    text = text_of(path)
    if has_timings(text):
        return read_captions(path, problems)
    check_words(text, MAX_CAPTION_WORDS, path.name)
    script = _transcript("\n".join(paragraphs_of(text)) + "\n", Origin.SCRIPT)
    if not script.words:
        raise UnreadableText(f"{path.name} holds no text.")
    return script


def stated_details(path: Path) -> Metadata:
    return Metadata()


def transcript_of_cues(cues: Iterable[Passage]) -> Transcript:
    return _transcript_of_runs(deduplicate_cues(cues))


def _transcript_of_runs(runs: Sequence[Passage]) -> Transcript:
    written = _transcript("".join(run.text for run in runs), Origin.CAPTION)
    spans = _spans(written.words, runs)
    start_of = {word.start: span.start for word, span in zip(written.words, spans, strict=True)}
    return replace(
        written,
        words=[Word(word.text, *span, 1.0, word.origin) for word, span in zip(written.words, spans, strict=True)],
        marks=[mark._replace(at=start_of[mark.at]) for mark in written.marks],
        approximate=True,
    )


def shift_to_recording(captions: Transcript, duration: Seconds, timecode: Seconds = 0.0) -> Transcript:
    """Puts captions on their recording's clock.

    Broadcast files count from the tape's timecode, usually 1 or 10 hours.
    """
    if not captions.words or captions.words[-1].start <= duration + 60:
        return captions
    first = captions.words[len(captions.words) // 20].start  # past a slate that is shown at zero
    shift = timecode if 0 < timecode <= first + 60 else first // HOUR_SECONDS * HOUR_SECONDS
    return replace(
        captions,
        words=[
            word._replace(start=round(word.start - shift, 3), end=round(word.end - shift, 3))
            for word in captions.words
            if word.start >= shift
        ],
        marks=[mark._replace(at=round(mark.at - shift, 3)) for mark in captions.marks if mark.at >= shift],
    )


def _transcript(text: str, origin: Origin) -> Transcript:
    """Returns a transcript that is placed by character offset, with each mark at the start of a word."""
    spoken, stated = strip_annotations(text)
    words = _with_punctuation_attached(words_of(spoken, origin))
    starts = [word.start for word in words]
    marks: dict[tuple[int, str], Mark] = {}
    for mark in stated:
        index = bisect_left(starts, mark.at)
        if index < len(words) and (mark.name or (index, mark.kind) not in marks):
            marks[index, mark.kind] = mark._replace(at=starts[index])
    return truecase(Transcript(words, language_of(spoken), marks=list(marks.values())))


def _with_punctuation_attached(words: Sequence[Word]) -> list[Word]:
    """Attaches a lone `?` or `--`, which is not a word, to its neighbour."""
    kept: list[Word] = []
    opening = ""
    for word in words:
        if not set(word.text) <= set(".,;:!?…-–—\"'“”‘’«»¿¡()[]*_"):
            kept.append(word._replace(text=opening + word.text))
            opening = ""
        elif word.text in "“‘«¿¡":
            opening = word.text
        elif kept and kept[-1].text[-1].isalnum() and not set(word.text) & set("()[]*_"):
            kept[-1] = kept[-1]._replace(text=kept[-1].text + ("—" if word.text[0] in "-–" else word.text))
    return kept


def _spans(words: Sequence[Word], runs: Sequence[Passage]) -> list[Span]:
    """Shares each run's time among its words by their length. No word starts before the last has ended."""
    ends_of_runs = list(accumulate(len(run.text) for run in runs))
    placed = [(runs[bisect_left(ends_of_runs, word.start + 1)], word) for word in words]
    groups = [list(group) for _, group in groupby(placed, key=lambda pair: pair[0].start)]
    spans: list[Span] = []
    for index, group in enumerate(groups):
        start = max(group[0][0].start, spans[-1].end if spans else 0.0)
        end = max(run.end for run, _ in group)
        end = (
            min(end, start + MAX_WORD_SECONDS * len(group))
            if end > start
            else start + CAPTION_WORD_SECONDS * len(group)
        )
        if index + 1 < len(groups):
            end = min(end, groups[index + 1][0][0].start)
        lengths = list(accumulate(len(word.text) + 1 for _, word in group))
        edge = round(start, 3)
        for length in lengths:
            spans.append(
                Span(edge, round(max(edge + TIME_STEP_SECONDS, start + (end - start) * length / lengths[-1]), 3))
            )
            edge = spans[-1].end
    return spans
