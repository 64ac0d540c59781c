"""Measures diarisation error, with the number of speakers unknown: `python -m benchmarks.speakers DATA_FOLDER`.

Conversations are joined from LibriSpeech clips. Half of the voices are for tuning and half for the report.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter
from scipy.optimize import linear_sum_assignment

from analysis.media.audio import SAMPLE_RATE
from analysis.speech.diarisation import diarise
from analysis.speech.recognise import join_transcripts, recognise
from analysis.timeline import Transcript, Turn
from benchmarks.speech_data import samples_of

SPEAKER_COUNTS = (1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 8, 12)  # in each conversation
FRAMES_PER_SECOND = 100
COLLAR_SECONDS = 0.25  # left unscored on each side of a true boundary, as NIST does


class Conversation(NamedTuple):
    name: str
    samples: NDArray[np.float32]
    turns: list[Turn]


def trim_silence(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Trims the silence at each end, which is whatever lies 30 dB under the peak."""
    step = SAMPLE_RATE // FRAMES_PER_SECOND
    power = np.square(samples[: len(samples) // step * step]).reshape(-1, step).mean(axis=1)
    loud = np.flatnonzero(power > power.max() / 1000)
    return samples[loud[0] * step : (loud[-1] + 1) * step]


def joined_conversations(data: Path, split: str) -> Iterator[Conversation]:
    clips = defaultdict(list)
    for path in sorted([*data.glob("speech/clean/*.flac"), *data.glob("speech/other/*.flac")]):
        clips[path.name.split("-")[0]].append(path)
    voices = list(clips)[split == "report" :: 2]
    rng = random.Random(split)
    for number, count in enumerate(SPEAKER_COUNTS):
        cast = enumerate(rng.sample(voices, count), 1)
        script = [(speaker, path) for speaker, voice in cast for path in clips[voice][:4]]
        rng.shuffle(script)
        parts: list[NDArray[np.float32]] = []
        turns = []
        for speaker, path in script:
            parts += [np.zeros(round(rng.uniform(0.1, 0.7) * SAMPLE_RATE), np.float32), trim_silence(samples_of(path))]
            end = sum(map(len, parts)) / SAMPLE_RATE
            turns.append(Turn(speaker, end - len(parts[-1]) / SAMPLE_RATE, end))
        yield Conversation(f"{split}-{number}", np.concatenate(parts), turns)


def meetings(data: Path) -> Iterator[Conversation]:
    turns, numbers = defaultdict(list), {}
    for listing in sorted(data.glob("speech/meetings/*.rttm")):
        for line in listing.read_text().splitlines():
            _, name, _, start, length, _, _, speaker, *_ = line.split()
            number = numbers.setdefault(speaker, len(numbers))
            turns[name].append(Turn(number, float(start), float(start) + float(length)))
    for path in sorted(data.glob("speech/meetings/*.flac")):
        if path.stem in turns:
            yield Conversation(path.stem, samples_of(path), turns[path.stem])


def recognised_transcript(conversation: Conversation, cache: Path | None) -> Transcript:
    form = TypeAdapter(Transcript)
    kept = cache / f"{conversation.name}.json" if cache else None
    if kept and kept.exists():
        return form.validate_json(kept.read_bytes())
    transcript = join_transcripts([piece.transcript for piece in recognise([conversation.samples], "tiny", "en")])
    if kept:
        kept.write_bytes(form.dump_json(transcript))
    return transcript


def errors(truth: Sequence[Turn], found: Sequence[Turn]) -> NDArray[np.float64]:
    """Returns seconds of speech, and of missed speech, false alarm and wrong speaker. Overlapping speech is scored."""
    length = round(max(turn.end for turn in [*truth, *found]) * FRAMES_PER_SECOND)
    scored = np.ones(length, bool)
    for edge in (edge for turn in truth for edge in (turn.start, turn.end)):
        scored[
            max(round((edge - COLLAR_SECONDS) * FRAMES_PER_SECOND), 0) : round(
                (edge + COLLAR_SECONDS) * FRAMES_PER_SECOND
            )
        ] = False

    def activity(turns: Sequence[Turn]) -> NDArray[np.float64]:
        speakers = sorted({turn.speaker for turn in turns})
        active = np.zeros((len(speakers), length))
        for speaker, start, end in turns:
            active[speakers.index(speaker), round(start * FRAMES_PER_SECOND) : round(end * FRAMES_PER_SECOND)] = 1
        return active[:, scored]

    true, guessed = activity(truth), activity(found)
    shared = true @ guessed.T
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    surplus = guessed.sum(axis=0) - true.sum(axis=0)
    missed, false = -surplus[surplus < 0].sum(), surplus[surplus > 0].sum()
    return np.array([true.sum(), missed, false, true.sum() - missed - right]) / FRAMES_PER_SECOND


def row(title: str, conversations: Sequence[Conversation], found: Sequence[Sequence[Turn]]) -> str:
    pairs = [(conversation.turns, turns) for conversation, turns in zip(conversations, found, strict=True)]
    speech, *wrong = sum(errors(*pair) for pair in pairs)
    counted = sum(len({t.speaker for t in truth}) == len({t.speaker for t in turns}) for truth, turns in pairs)
    shares = " | ".join(f"{seconds / speech:.1%}" for seconds in (sum(wrong), *wrong))
    return f"| {title} | {speech / 60:.1f} | {shares} | {counted} of {len(pairs)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("tuning", "report"), default="report")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the recognised words")
    options = parser.parse_args()
    print("| set | minutes scored | error | missed | false alarm | wrong speaker | speakers counted right |")
    print("|---|---|---|---|---|---|---|")
    sets = {"LibriSpeech": joined_conversations(options.data, options.split), "meetings": meetings(options.data)}
    for title, source in sets.items():
        conversations = list(source)
        punctuated, bare = [], []
        for conversation in conversations:
            transcript = recognised_transcript(conversation, options.cache)
            punctuated.append(diarise([conversation.samples], transcript.words, gaps=transcript.gaps))
            words = [word._replace(text=word.text.strip(".,?!").lower()) for word in transcript.words]
            bare.append(diarise([conversation.samples], words, gaps=transcript.gaps))
        print(row(title, conversations, punctuated))
        print(row(f"{title}, no punctuation", conversations, bare))


if __name__ == "__main__":
    main()
