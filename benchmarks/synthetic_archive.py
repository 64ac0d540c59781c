"""Builds an index of any size from real paragraphs recombined into stories, with vectors drawn like real ones."""

import random
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from analysis.text.embeddings import embed
from analysis.text.sentences import words_of
from analysis.timeline import Origin, Span
from benchmarks.search_data import bbc_stories, rows, sample
from search.index.records import IndexedParagraph, Record, SideField, paragraph_of
from search.index.store import Embed, Index

PARAGRAPH_WORDS = 90
PARAGRAPH_SECONDS = 36
STORY_PARAGRAPHS = 4
STORIES_AN_HOUR = 3600 // PARAGRAPH_SECONDS // STORY_PARAGRAPHS


@cache
def real_paragraphs(data: Path) -> list[IndexedParagraph]:
    texts = [row["body"] for row in bbc_stories(data)]
    texts += [row["article"] for file in sorted(data.glob("text/cnndm/*.jsonl")) for row in rows(file)]
    words = [word._replace(origin=Origin.RECOGNISED, confidence=0.9) for text in texts for word in words_of(text)]
    return [
        paragraph_of(words[start : start + PARAGRAPH_WORDS])
        for start in range(0, len(words) - PARAGRAPH_WORDS, PARAGRAPH_WORDS)
    ]


def stories(data: Path, count: int) -> Iterator[Record]:
    pool, chance = real_paragraphs(data), random.Random(0)
    for key in range(count):
        # Paragraphs with the same meaning would share one vector.
        paragraphs = [
            each._replace(embedded_text=f"{key} {n}") for n, each in enumerate(chance.sample(pool, STORY_PARAGRAPHS))
        ]
        words = paragraphs[0].text.split()
        names = [word for word in words if word.istitle() and word.isalpha()]
        yield Record(
            key,
            paragraphs,
            Span(0, PARAGRAPH_SECONDS * STORY_PARAGRAPHS),
            recording=str(key // STORIES_AN_HOUR),
            date=str(date(2010, 1, 1) + timedelta(key // 70)),
            labels={
                "source": [f"Channel {key // STORIES_AN_HOUR % 8}"],
                "programme": [f"Programme {key // STORIES_AN_HOUR % 40}"],
                "kind": [chance.choices(["news", "sport", "commercial"], [7, 1, 2])[0]],
                "person": names[:3],
                "place": names[3:5],
            },
            side_fields=[
                SideField("title", " ".join(words[:8]), 0, 0),
                SideField("screen", " ".join(words[20:26]).upper(), 5, 9),
            ],
        )


def drawn_vectors(data: Path) -> Embed:
    """Returns an embedder that draws from one Gaussian, which has no clusters to make an approximate search easy."""
    real = embed([paragraph.text for paragraph in sample(real_paragraphs(data), 1500)])
    spread = np.linalg.cholesky(np.cov(real.T) + 1e-8 * np.eye(real.shape[1])).T.astype(np.float32)
    chance = np.random.default_rng(0)

    def draw(texts: Sequence[str]) -> np.ndarray:
        vectors = real.mean(axis=0) + chance.standard_normal((len(texts), len(spread)), np.float32) @ spread
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return draw


def synthetic_index(data: Path, hours: int, work: Path) -> Index:
    folder = work / f"synthetic-{hours}-hours"
    if not (folder / "whole").exists():
        records, draw, index = stories(data, hours * STORIES_AN_HOUR), drawn_vectors(data), Index(folder)
        with index.writing() as writer:
            writer.postings.delete_all_documents()
            while batch := list(islice(records, 2000)):
                writer.replace([], batch, draw)
        (folder / "whole").touch()
    return Index(folder)
