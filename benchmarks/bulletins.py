"""Makes labelled programmes from texts: radio newscasts of short items, single reports, and meetings."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from analysis.stories.sentence_table import CHARACTERS_A_SECOND
from analysis.text.sentences import sentences, transcript_of, words_of
from analysis.timeline import Evidence, Span, StoryKind, Transcript, Word, join_words
from benchmarks.labelled import LABELS, Piece, Programme, Split

TEST_EVERY = 4  # of the articles and meetings, each so many is kept for the test
MOST_SENTENCES = 24  # of an article
MOST_UTTERANCES = 250  # of a meeting
_DATELINE = re.compile(r"^(?:.{0,60}\(CNN\) ?(?:-- )?|\w+day, \w+ \d+, \d+\s+)")
_SOCIAL_ACTS = ("bck", "stl", "be.pos")  # in the AMI corpus: a backchannel, a stall and a courtesy
_TAG = re.compile(r"\[(intro|chat|tease)\] ")


class Item(NamedTuple):
    sentences: Sequence[str]  # each may start with the name of a list of the labels, such as "[chat] "
    kind: StoryKind = StoryKind.NEWS


def read_aloud(name: str, items: Sequence[Item]) -> Programme:
    """Times the items as if they were spoken at an even pace, with no pauses and no marks."""
    words: list[Word] = []
    pieces, now = [], 0.0
    for item in items:
        start, listed = now, dict[str, list[Span]]()
        for sentence in item.sentences:
            first = now
            for word in words_of(_TAG.sub("", sentence)):
                words.append(Word(word.text, now, now := now + (len(word.text) + 1) / CHARACTERS_A_SECOND))
            if tag := _TAG.match(sentence):
                listed.setdefault(tag[1], []).append(Span(first, now))
        pieces.append(Piece(start, now, item.kind, "", listed))
    return Programme(name, "read aloud", Evidence(Transcript(words, "en"), Span(0.0, now)), pieces)


def sentences_of(text: str) -> list[str]:
    return [join_words(sentence) for sentence in sentences(transcript_of(text))]


@cache
def articles(data: Path, split: Split) -> list[list[str]]:
    """Returns the sentences of Wikinews and CNN articles, and of the scripts of radio reports, shuffled."""
    texts = [row["text"] for row in _rows(data / "text/wikinews/articles.jsonl")]
    for part in ("train", "val"):
        texts += [row["article"] for row in _rows(data / f"text/cnndm/{part}.jsonl") if _DATELINE.match(row["article"])]
    texts += [path.read_text() for path in sorted(data.glob("speech/radio-reports/*-script.txt"))]
    kept = [sentences_of(_DATELINE.sub("", text)[:4000])[:MOST_SENTENCES] for text in _of_split(texts, split)]
    random.Random(0).shuffle(kept)
    return [each for each in kept if len(each) >= 5]


def newscasts_of(stories: Sequence[Item], name: str, fewest: int = 2, most: int = 5) -> Iterator[Programme]:
    """Yields newscasts of 3 to 8 items, each the opening sentences of a story, until every story has been used."""
    chance = random.Random(name)
    waiting = chance.sample(stories, len(stories))
    while len(waiting) >= (count := chance.randint(3, 8)):
        chosen, waiting = waiting[:count], waiting[count:]
        yield read_aloud(name, [Item(each.sentences[: chance.randint(fewest, most)], each.kind) for each in chosen])


def scripts(split: Split) -> Iterator[Programme]:
    """Yields the model-written programmes. A line is a piece, and an empty line starts another programme."""
    for number, script in enumerate((LABELS / f"scripts-{split}.txt").read_text().split("\n\n")):
        pieces = (line.split(": ", 1) for line in script.splitlines())
        items = [Item(_tagged_sentences(text), StoryKind(kind)) for kind, text in pieces]
        yield read_aloud(f"script-{number}", items)


def _tagged_sentences(text: str) -> list[str]:
    return [
        sentence
        for part in re.split(rf" (?={_TAG.pattern.replace('(', '(?:')})", text)
        for sentence in sentences_of(part)
    ]


def meetings(data: Path, split: Split, most: int = MOST_UTTERANCES) -> Iterator[Programme]:
    """Yields AMI meetings, each as one story, since none of it should be hidden."""
    for meeting in _of_split(_rows(data / "text/ami/meetings.jsonl"), split):
        said = []
        for utterance in meeting["utterances"][:most]:
            if text := re.sub(r" (?=[.,?!])|^\W+", "", utterance["manual"]):
                said.append("[chat] " * (utterance["act"] in _SOCIAL_ACTS) + text)
        yield read_aloud(meeting["id"], [Item(said)])


def _of_split(rows: Sequence, split: Split) -> list:
    return [row for number, row in enumerate(rows) if (number % TEST_EVERY == 0) == (split == "test")]


def _rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()]
