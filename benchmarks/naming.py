"""Measures the naming of speakers: `python -m benchmarks.naming DATA_FOLDER [tune|test]`.

The shipped weights have learnt from the tuning programmes, so only the test split shows how they do on others.
"""

import sys
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from analysis.stories.segment import segment
from analysis.stories.speakers.adverts import without_adverts
from analysis.stories.speakers.identify import identify_speakers
from analysis.timeline import Evidence, Seconds, Voices, starting_in
from benchmarks.labelled import Split
from benchmarks.naming_data import UNKNOWN, NamedProgramme, cnn_tonight, is_right, live_captions, newshour

OUTSIDERS = ("interviewee", "soundbite")
CNN_PROGRAMMES = 10


def name_at(voices: Voices, at: Seconds) -> str:
    turn = bisect_right(voices.turns, at, key=lambda turn: turn.start) - 1
    if turn < 0 or at > voices.turns[turn].end:
        return ""
    return next(each.name for each in voices.speakers if each.number == voices.turns[turn].speaker)


def _count(counts: Counter[str], given: str, true: str, role: str) -> None:
    """A name where a reader can tell none counts as wrong."""
    is_known = true != UNKNOWN
    for group in ("all", role, *(["outsiders"] if role in OUTSIDERS else [])):
        counts[f"{group} known"] += is_known
        counts[f"{group} named"] += bool(given)
        counts[f"{group} right"] += is_known and is_right(given, true)


def _named(evidence: Evidence, counts: Counter[str]) -> Voices:
    started = time.process_time()
    voices = identify_speakers(evidence)
    counts["milliseconds"] += round(1000 * (time.process_time() - started))
    counts["seconds"] += round(evidence.span.end)
    return voices


def by_turns(programmes: Iterable[NamedProgramme]) -> Counter[str]:
    """Judges the name at the start of each labelled turn. The archive drops guesses in adverts, and so does this."""
    counts = Counter[str]()
    for _, evidence, turns in programmes:
        voices = _named(evidence, counts)
        if adverts := [turn.start for turn in turns if turn.role == "advert" and name_at(voices, turn.start + 0.01)]:
            voices = without_adverts(voices, segment(evidence.during(0, max(adverts) + 600)))
        for turn in (each for each in turns if each.role):
            _count(counts, name_at(voices, turn.start + 0.01), turn.name, turn.role)
    return counts


def by_words(programmes: Iterable[NamedProgramme]) -> Counter[str]:
    """Takes the marks away, and judges the name that is shown for each word."""
    counts = Counter[str]()
    for _, evidence, turns in programmes:
        voices = _named(replace(evidence, transcript=replace(evidence.transcript, marks=[])), counts)
        for turn, end in zip(turns, [*(each.start for each in turns[1:]), evidence.span.end], strict=True):
            for word in starting_in(evidence.transcript.words, turn.start, end) if turn.role else ():
                _count(counts, name_at(voices, word.start + 0.01), turn.name, turn.role)
    return counts


def by_banners(data: Path) -> Counter[str]:
    """Judges the name that the words alone give while each banner is up."""
    counts = Counter[str]()
    for programme, spans in newshour(data):
        voices = _named(programme.evidence, counts)
        for turn, (start, end) in zip(programme.turns, spans, strict=True):
            _count(counts, name_at(voices, (start + end) / 2), turn.name, "")
    return counts


def _rows(title: str, counts: Counter[str]) -> Iterator[str]:
    for group in ("outsiders", *OUTSIDERS, "reporter", "anchor", "advert", "all"):
        known, named, right = (counts[f"{group} {what}"] for what in ("known", "named", "right"))
        if known or named:
            shares = f"{right / max(known, 1):.0%} | {1 - right / max(named, 1):.1%}"
            yield f"| {title} | {group} | {known} | {named} | {right} | {shares} |"
    yield f"{title}: {counts['milliseconds'] * 3.6 / counts['seconds']:.2f} CPU seconds an hour"


def main(data: Path, split: Split) -> None:
    live = list(live_captions(data, split))
    tonight = list(islice(cnn_tonight(data, split), CNN_PROGRAMMES))
    identify_speakers(live[0].evidence.during(0, 300))  # loads the models, which a worker does once
    print("| material | speakers | a reader can name | named | right | found | wrong |")
    for title, counts in (
        ("live captions", lambda: by_turns(live)),
        ("CNN Tonight", lambda: by_turns(tonight)),
        ("CNN Tonight without marks, words", lambda: by_words(tonight)),
        ("NewsHour, banners", lambda: by_banners(data)),
    ):
        print(*_rows(title, counts()), sep="\n", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "tune" if sys.argv[2:] == ["tune"] else "test")
