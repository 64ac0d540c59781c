"""Measures recognition's speed beside faster-whisper's, with the same weights and cores. Run it with nothing beside it.

python -m benchmarks.speech DATA_FOLDER [--seconds 420] [--models small base] [--queries 8]
"""

import argparse
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from statistics import median

from analysis.cores import threads
from analysis.media.downmix import Samples
from analysis.speech.spoken_query import recognise_query
from benchmarks.speech_data import (
    LabelledAudio,
    chapters,
    end_to_end,
    newscast,
    speaker_clips,
    systems,
    word_errors,
)


def timed(system: Callable[[Samples], str], recording: LabelledAudio) -> tuple[float, str]:
    began = time.perf_counter()
    text = system(recording.samples)
    return time.perf_counter() - began, text


def recording_rows(model: str, kinds: dict[str, LabelledAudio]) -> None:
    compared_systems = systems(model)
    for system in compared_systems.values():
        timed(system, kinds["joined clips"].first(0))  # loading is not what is compared
    for kind, recording in kinds.items():
        results = {name: timed(system, recording) for name, system in compared_systems.items()}
        for name, (seconds, text) in results.items():
            errors = f"{word_errors([recording.text], [text]).wer:.1%}" if recording.utterances else ""
            speeds = f"{recording.duration / seconds:.1f} | {results['faster-whisper'][0] / seconds:.2f}"
            print(f"| {model} | {kind}, {recording.duration:.0f} s | {name} | {speeds} | {errors} |", flush=True)


def query_row(model: str, queries: list[LabelledAudio]) -> None:
    medians = []
    for system in (lambda samples: recognise_query(samples, model), systems(model, word_times=False)["faster-whisper"]):
        timed(system, queries[0])
        medians.append(median(timed(system, query)[0] for query in queries))
    ours, theirs = medians
    print(f"| {model} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=420, help="of each kind of material")
    parser.add_argument("--models", nargs="+", default=["small", "base"])
    parser.add_argument("--queries", type=int, default=8, help="clips of about three seconds")
    options = parser.parse_args()
    clips = speaker_clips(options.data, "report")
    kinds = {
        "chapters": end_to_end(chapters(options.data)).first(options.seconds),
        "joined clips": end_to_end(clips).first(options.seconds),
        "newscast": newscast(options.data).first(options.seconds),
    }
    packages = ", ".join(f"{name} {version(name)}" for name in ("faster-whisper", "ctranslate2", "onnxruntime"))
    print(f"Cores: {threads()}. {packages}.\n")
    print("| model | material | system | times real time | times faster-whisper | WER |\n|---|---|---|---|---|---|")
    for model in options.models:
        recording_rows(model, kinds)
    print("\n| model | a spoken query, median | faster-whisper | share of its time |\n|---|---|---|---|")
    for model in options.models:
        query_row(model, sorted(clips, key=lambda clip: abs(clip.duration - 3))[: options.queries])


if __name__ == "__main__":
    main()
