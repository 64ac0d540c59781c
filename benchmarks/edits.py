"""Times each kind of edit through the API, on 2 and on 24 hours of captions.

python -m benchmarks.edits DATA_FOLDER
"""

import argparse
import json
import random
import statistics
import tempfile
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen

from analysis.captions.read import read_captions
from analysis.captions.write import to_srt
from analysis.timeline import Passage, join_words
from benchmarks.timing import command, seconds
from studio.processes import serving

HOURS = (2, 24)
ROUNDS = 9
CUE_WORDS = 8
Call = Callable[..., Any]


def long_captions(data: Path, hours: int) -> str:
    """Joins real programmes end to end."""
    cues, reached = [], 0.0
    for file in cycle(sorted((data / "captions" / "newscasts").glob("*.srt"))):
        transcript = read_captions(file)
        changes, words = {mark.at: mark.kind for mark in transcript.marks}, transcript.words
        signs = {"story": ">>> ", "speaker": ">> "}
        words = [word._replace(text=signs.get(changes.get(word.start, ""), "") + word.text) for word in words]
        for first in range(0, len(words), CUE_WORDS):
            cue = words[first : first + CUE_WORDS]
            if reached + cue[-1].end > hours * 3600:
                return to_srt(cues)
            cues.append(Passage(join_words(cue), reached + cue[0].start, reached + cue[-1].end))
        reached = cues[-1].end + 1
    raise AssertionError


def edits(call: Call, recording: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """Yields the time of each edit, on stories that are chosen at random."""
    at, chance = f"/api/recordings/{recording['id']}", random.Random(1)
    long_enough = [story for story in recording["stories"][1:] if len(story["paragraphs"]) > 2]
    for story in chance.sample(long_enough, ROUNDS):
        own = [word for word in recording["words"] if story["start"] <= word["start"] < story["end"]]
        word = own[len(own) // 2]
        span, start = {"start": word["start"], "end": word["end"]}, story["start"]
        answers: list[Any] = []
        for name, path, body in (
            ("A note", f"{at}/notes", {"at": word["start"], "text": "Check this"}),
            ("A corrected word", f"{at}/words", {**span, "was": word["text"], "value": "Zibberly"}),
            ("A clip", "/api/clips", {"recording_id": recording["id"], "collection": "Reel", **span}),
            ("A speaker for some words", f"{at}/turns", {**span, "value": "Ida Lund"}),
            ("A title", f"{at}/title", {"start": start, "was": "", "value": "Storm"}),
            ("A kind", f"{at}/kind", {"start": start, "was": story["kind"], "value": "other"}),
            ("A split", f"{at}/split", {"start": word["start"]}),
            ("A merge", f"{at}/merge", {"start": word["start"]}),
        ):
            yield name, seconds(lambda path=path, body=body, answers=answers: answers.append(call(path, body)))
        yield "Undoing a correction", seconds(call, f"/api/edits/{answers[1]['batch']}/undo", {})
        for script, name in (("Latin", "Zibberly"), ("Cyrillic", "Зеленский")):
            yield f"Listing a name to replace, {script}", seconds(call, f"/replace/?phrase={quote(name)}")
    # These come last, since each has the server index the whole recording again.
    for number in range(ROUNDS):
        detail = {"field": f"shelf {number}", "was": "", "value": "T/17"}
        yield "A detail of the recording", seconds(call, f"{at}/details", detail)


def measure(data: Path, hours: int) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        home, captions = Path(folder, "home"), Path(folder, "captions.srt")
        captions.write_text(long_captions(data, hours))
        command(home, "ingest", "--quick", captions)
        with serving(home, "--no-worker") as site:

            def call(path: str, body: object = None) -> Any:
                sent = None if body is None else json.dumps(body).encode()
                with urlopen(Request(site + path, sent, {"Content-Type": "application/json"})) as answer:
                    return json.loads(answer.read() or "null") if path.startswith("/api/") else answer.read()

            (listed,) = call("/api/recordings")["recordings"]
            call("/api/search?q=news")  # the server loads its models first
            times: dict[str, list[float]] = {}
            for name, took in edits(call, call(f"/api/recordings/{listed['id']}")):
                times.setdefault(name, []).append(took)
            return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    measured = [measure(parser.parse_args().data, hours) for hours in HOURS]
    print(f"| Median and slowest of {ROUNDS}, ms | {' | '.join(f'{hours} hours' for hours in HOURS)} |\n|---|--:|--:|")
    for name in measured[0]:
        cells = (f"{1000 * statistics.median(each[name]):.0f} ({1000 * max(each[name]):.0f})" for each in measured)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
