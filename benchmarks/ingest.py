"""Times `newsreel ingest`: on video against what a user would assemble instead, and on captions and texts."""

import json
import shutil
import tempfile
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from analysis.cores import threads
from analysis.media.probe import probe
from analysis.pretrained.catalogue import WHISPER
from analysis.pretrained.whisper.conversion import for_ctranslate
from benchmarks.timing import command, seconds


def assembled(videos: list[Path], model: Path) -> None:
    import scenedetect
    from faster_whisper import WhisperModel

    whisper = WhisperModel(str(model), device="cpu", compute_type="int8", cpu_threads=threads())
    for video in videos:
        list(whisper.transcribe(str(video), word_timestamps=True)[0])
        scenedetect.detect(str(video), scenedetect.AdaptiveDetector())


def video(data: Path, scratch: Path) -> None:
    videos = sorted(path for path in (data / "news").iterdir() if path.suffix != ".mp3")
    length = sum(probe(path).duration for path in videos)
    model = for_ctranslate(WHISPER["small"])
    with ProcessPoolExecutor(1, get_context("spawn")) as cold:
        peer = seconds(lambda: cold.submit(assembled, videos, model).result())
    quick = command(scratch / "quick", "ingest", "--quick", *videos)
    whole = command(scratch / "whole", "ingest", *videos)
    print(f"| {len(videos)} videos, {length:.0f} s | seconds | times real time | ratio |\n|---|---|---|---|")
    rows = {"faster-whisper, then PySceneDetect": peer, "`ingest --quick`": quick, "`ingest`, every stage": whole}
    for name, took in rows.items():
        print(f"| {name} | {took:.1f} | {length / took:.1f} | {peer / took:.2f} |")


def written(data: Path, scratch: Path) -> None:
    paragraphs = map(json.loads, (data / "text/spoken-squad/docs.jsonl").read_text().splitlines()[:2000])
    stories = scratch / "stories.jsonl"
    stories.write_text("".join(json.dumps({"id": row["id"], "text": row["clean"]}) + "\n" for row in paragraphs))
    hour = shutil.copy(max((data / "captions/newscasts").glob("*2016*Wolf*")), scratch)
    print("\n| into a new archive, from a cold start | seconds |\n|---|---|")
    rows = {
        "a captioned hour, `--quick`": partial(command, scratch / "hour", "ingest", "--quick", hour),
        "the rest of its analysis": partial(command, scratch / "hour", "ingest", hour),
        "2,000 short stories, `--quick`": partial(command, scratch / "stories", "ingest", "--quick", stories),
    }
    for name, run in rows.items():
        print(f"| {name} | {run():.1f} |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("video", "written"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in (video, written):
            if arguments.only in (None, part.__name__):
                part(arguments.data, Path(scratch))


if __name__ == "__main__":
    main()
