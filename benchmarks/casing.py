"""Measures the truecasing of news that was put in capitals: python -m benchmarks.casing DATA_FOLDER [tuning]"""

import re
import sys
import zlib
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from analysis.captions.formats import read_cues
from analysis.text.sentences import sentences, transcript_of
from analysis.text.truecasing import truecase
from benchmarks.search_data import rows, squad_paragraphs

PARTS = ("tuning", "test", "training")
ARTICLE_FIELDS = {
    "cnndm/val": "article",
    "cnndm/train": "article",
    "wikinews/articles": "text",
    "compression/google-train": "sentence",
    "bbc/docs": "body",
}
FIRST_UNSEEN_PODCAST = "2024-05-01"
TITLES = {
    "cnn-tonight": "CNN Tonight, a year later",
    "newshour": "NewsHour",
    "broadcast": "Broadcast news of 1996",
    "cnndm/val": "CNN articles",
    "bbc/docs": "BBC articles",
}
_LABEL = re.compile(r"\b[A-Z][^a-z:?!]{2,100}:")  # a speaker's, left inside a turn


def _drawn(key: str, one_in: int) -> str:
    return PARTS[min(zlib.crc32(key.encode()) % one_in, 2)]


def texts_of(data: Path, name: str) -> Iterator[tuple[str, str]]:
    """Yields the part that each text of a set belongs to, and the text. Programmes come in order of date."""
    if name == "cnn-tonight":
        # The address holds the year and month. Later programmes have other people in the news.
        for number, row in enumerate(sorted(rows(data / "text/speakers/cnn-tonight.jsonl"), key=itemgetter("url"))):
            month = row["url"].split("/")[2]
            part = "training" if month < "1600" else "tuning" if month < "1611" else "test"
            if part == "training" or number % (10 if part == "tuning" else 4) == 0:
                yield part, "\n".join(_LABEL.sub("\n", turn["text"]) for turn in row["turns"])
    elif name == "newshour":
        for number, path in enumerate(sorted(data.glob("captions/newshour/*.srt"))):
            yield PARTS[min(number % 7, 2)], " ".join(" ".join(cue.text for cue in read_cues(path)).split())
    elif name == "podcasts":
        for row in sorted(rows(data / "text/podcasts/episodes.jsonl"), key=itemgetter("date")):
            if row["date"] < FIRST_UNSEEN_PODCAST:
                yield "training", " ".join(text for *_, text in row["cues"])
    elif name == "spoken-squad":
        for _, paragraphs in groupby(squad_paragraphs(data), itemgetter("number")):
            yield "training", "\n".join(row["clean"] for row in paragraphs)
    elif name == "broadcast":
        transcripts = groupby(rows(data / "text/compression/broadcast.jsonl"), itemgetter("doc"))
        for number, (_, lines) in enumerate(transcripts):
            yield PARTS[number % 2], re.sub(r" (?=[.,;:?!]|'\w|n't)", "", " ".join(row["sentence"] for row in lines))
    else:
        for row in rows(data / f"text/{name}.jsonl"):
            text = row[ARTICLE_FIELDS[name]].replace("(CNN)", "")
            yield _drawn(text[:80], 20) if name in TITLES else "training", text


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
    return f"{words:,} | {right / words:.2%} | {found / max(proposed, 1):.1%} | {found / wanted:.1%}"


def main(data: Path, part: str = "test") -> None:
    print("| text | method | words | words right | capitals: precision | recall |\n|---|---|---|---|---|---|")
    for name, title in TITLES.items():
        texts = [text for its_part, text in texts_of(data, name) if its_part == part]
        for method, restore in (("sentence case", sentence_case), ("Newsreel", newsreel_case)):
            print(f"| {title} | {method} | {scores(texts, restore)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
