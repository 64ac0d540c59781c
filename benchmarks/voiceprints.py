"""Measures how voices are recognised across recordings: `python -m benchmarks.voiceprints DATA_FOLDER`.

Each sample of a voice is compared, as it is and through each simulated line, with every other.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.media.audio import SAMPLE_RATE
from analysis.media.downmix import Samples
from analysis.speech.voice_matching import LIKELY, SURE, Candidate, judge
from analysis.speech.voiceprints import MAX_PRINT_SECONDS, MIN_PRINT_SECONDS, voiceprints
from analysis.timeline import Turn, overlap
from benchmarks.conversations import (
    SPLITS,
    audiobook_clips,
    meetings,
    newscast,
    radio_reports,
    town_halls,
    trim_silence,
)
from benchmarks.lines import LINES
from benchmarks.speech_data import samples_of

SOUNDBITE_SECONDS = 10
AS_IT_IS = "as it is"
# Each stretch has one speaker, who is known from the picture or the words.
NEWS_CLIPS = (
    ("Barack Obama", "cspan-obama.mp4", 0, 60),
    ("Barack Obama", "ajplus-obama-open-captions.mp4", 0, 80),
    ("AP's reader", "ap-news-minute.mp4", 3, 58),
    ("CNBC's anchor", "cnbc-anchor.mp4", 0, 10),
    ("CCTV's anchor", "cctv-anchor.mp4", 0, 10),
)


class Sample(NamedTuple):
    person: str
    recording: str
    session: str  # recordings of one session share a day and a microphone
    sound: Samples


def _seconds(sound: Samples, start: float, end: float) -> Samples:
    return sound[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]


def samples(data: Path, split: str) -> Iterator[Sample]:
    for voice, paths in audiobook_clips(data, split).items():
        for half in (paths[::2], paths[1::2]):
            sound = np.concatenate([trim_silence(samples_of(path)) for path in half])
            yield Sample(voice, half[0].stem, half[0].stem.rpartition("-")[0], sound)
        for path in data.glob(f"speech/long-form/{voice}-*.flac"):
            yield Sample(voice, path.stem, path.stem, samples_of(path))
    for reader, paths in radio_reports(data, split).items():
        for path in paths:
            yield Sample(reader, path.stem, path.stem, _seconds(samples_of(path), 10, 100))
    for source in (meetings, town_halls, newscast):
        for each in source(data, split):
            for number, person in enumerate(each.cast, 1):
                others = [turn for turn in each.turns if turn.speaker != number]
                own = [turn for turn in each.turns if turn.speaker == number]
                alone = [
                    turn for turn in own if 4 * sum(overlap(turn, other) for other in others) < turn.end - turn.start
                ]
                if alone:
                    sound = np.concatenate([_seconds(each.samples, *turn[1:]) for turn in alone])
                    yield Sample(person, each.name, source.__name__, sound)
    if split == "report":
        call = sorted(data.glob("speech/earnings-call/*.mp3"))
        for part in (call[:10], call[20:30]):
            yield Sample("Jack Dorsey", part[0].stem, "call", np.concatenate([samples_of(path) for path in part]))
        for person, name, start, end in NEWS_CLIPS:
            yield Sample(person, name, name, _seconds(samples_of(data / "news" / name), start, end))


class Print(NamedTuple):
    person: str
    recording: str
    session: str
    line: str
    is_soundbite: bool  # made from the first ten seconds of a longer sample
    vector: NDArray[np.float32]


def prints_of(data: Path, split: str) -> Iterator[Print]:
    """The prints are made from the true turns."""
    chance = np.random.default_rng(0)
    for person, recording, session, whole in samples(data, split):
        sound = _seconds(whole, 0, MAX_PRINT_SECONDS)
        if (seconds := len(sound) / SAMPLE_RATE) >= MIN_PRINT_SECONDS:
            lengths = [seconds, SOUNDBITE_SECONDS] if seconds > 1.5 * SOUNDBITE_SECONDS else [seconds]
            versions = {AS_IT_IS: sound} | {name: line(sound, chance) for name, line in LINES.items()}
            for (line, version), length in product(versions.items(), lengths):
                for vector in voiceprints([version], [Turn(1, 0, length)]).values():
                    yield Print(person, recording, session, line, length < seconds, vector)


def _count(found: NDArray[np.bool_]) -> str:
    return f"{found.sum():,} of {len(found):,}"


def report_pairs(prints: Sequence[Print]) -> None:
    person, recording, session, line, is_soundbite, vectors = map(np.array, zip(*prints, strict=True))
    similarity, once = vectors @ vectors.T, np.triu(np.ones((len(prints),) * 2, bool), 1)
    same = (person[:, None] == person) & (recording[:, None] != recording)
    different, apart = once & (person[:, None] != person), session[:, None] != session
    plain, phoned = line == AS_IT_IS, line == "telephone"
    named = plain & ~is_soundbite
    rows = {
        "Two people, as recorded": different & np.outer(plain, plain),
        "Two people, on any lines": different,
        "Two people, both on a telephone": different & np.outer(phoned, phoned),
        "One person, in one session": once & same & ~apart & np.outer(named, named),
        "One person, on two days": once & same & apart & np.outer(named, named),
        "The same, with ten seconds of one": same & apart & np.outer(named, plain & is_soundbite),
        **{
            f"One person, once through `{name}`": same & np.outer(named, (line == name) & ~is_soundbite)
            for name in LINES
        },
    }
    print(f"{len(set(person))} voices, {named.sum()} samples, {len(prints)} prints\n")
    print("| pairs | likely | sure | median cosine | highest |\n|---|--:|--:|--:|--:|")
    for title, pairs in rows.items():
        own = similarity[pairs]
        print(
            f"| {title} | {_count(own >= LIKELY)} | {(own >= SURE).sum():,} | {np.median(own):.2f} | {own.max():.2f} |"
        )


def report_offers(prints: Sequence[Print]) -> None:
    """Names each person's first sample, on one line at a time, and judges each print with and without its person."""
    print("\n| a voice | offered its own name | another's name | a sure wrong name |\n|---|--:|--:|--:|")
    firsts = {each.person: each.recording for each in reversed(prints)}
    named = [each for each in prints if firsts[each.person] == each.recording and not each.is_soundbite]
    for title, is_known in (("that is named elsewhere", True), ("that is not", False)):
        outcomes = []
        for line in (AS_IT_IS, *LINES):
            enrolled = [each for each in named if each.line == line]
            for own in (each for each in prints if not is_known or each.recording != firsts[each.person]):
                others = (each for each in enrolled if is_known or each.person != own.person)
                like, rival = judge([Candidate(own.vector @ each.vector, each.person, 0) for each in others])
                is_wrong = bool(like and not rival and like.name != own.person)
                outcomes.append(
                    (bool(like and not rival) and not is_wrong, is_wrong, is_wrong and like.similarity >= SURE)
                )
        print(f"| {title} | {' | '.join(map(_count, np.array(outcomes).T))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--splits", choices=SPLITS, nargs="+", default=["report"])
    options = parser.parse_args()
    prints = [each for split in options.splits for each in prints_of(options.data, split)]
    report_pairs(prints)
    report_offers(prints)


if __name__ == "__main__":
    main()
