"""Measures the truecasing of news that was put in capitals: python -m benchmarks.casing DATA_FOLDER [tuning]"""

import json
import re
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from analysis.text.sentences import sentences, transcript_of
from analysis.text.truecasing import truecase

SETS = {"cnndm/val": "article", "cnndm/train": "article", "bbc/docs": "body", "spoken-squad/docs": "clean"}
TITLES = {"cnndm/val": "CNN articles", "bbc": "BBC articles", "broadcast": "Broadcast news transcripts"}


def _records(data: Path, name: str) -> list[dict[str, Any]]:
    with (data / "text" / f"{name}.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def articles(data: Path, part: str) -> Iterator[tuple[str, str]]:
    """Yields a part's texts.

    One news article in twenty is for tuning and one for testing. No transcript is trained on.
    """
    for name, field in SETS.items():
        for record in _records(data, name):
            text = record[field].replace("(CNN)", "")
            drawn = (
                {0: "tuning", 1: "test"}.get(zlib.crc32(text[:80].encode()) % 20)
                if name != "spoken-squad/docs"
                else None
            )
            if (drawn or "training") == part:
                yield name.removesuffix("/docs"), text
    transcripts = defaultdict(list)
    for record in _records(data, "compression/broadcast"):
        transcripts[record["doc"]].append(re.sub(r" (?=[.,;:?!]|'\w|n't)", "", record["sentence"]))
    for number, lines in enumerate(transcripts.values()):
        if part == ("tuning", "test")[number % 2]:
            yield "broadcast", " ".join(lines)


def sentence_case(text: str) -> list[str]:
    found = ([word.text.lower() for word in sentence] for sentence in sentences(transcript_of(text)))
    return [word.capitalize() if at == 0 or word == "i" else word for words in found for at, word in enumerate(words)]


def newsreel_case(text: str) -> list[str]:
    return [word.text for word in truecase(transcript_of(text, "en")).words]


def scores(texts: list[str], restore: Callable[[str], list[str]]) -> str:
    words = right = found = wanted = proposed = 0
    for text in texts:
        truth = [(at, word.text) for sentence in sentences(transcript_of(text)) for at, word in enumerate(sentence)]
        for (at, written), restored in zip(truth, restore(text.upper()), strict=True):
            words += 1
            right += written == restored
            if at:
                wanted += written != written.lower()
                proposed += restored != restored.lower()
                found += written == restored != written.lower()
    return f"{words:,} | {right / words:.1%} | {found / max(proposed, 1):.1%} | {found / wanted:.1%}"


def main(data: Path, part: str = "test") -> None:
    texts = defaultdict(list)
    for name, text in articles(data, part):
        texts[name].append(text)
    print("| text | method | words | words right | capitals: precision | recall |\n|---|---|---|---|---|---|")
    for name, title in TITLES.items():
        for method, restore in (("sentence case", sentence_case), ("Newsreel", newsreel_case)):
            print(f"| {title} | {method} | {scores(texts[name], restore)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
