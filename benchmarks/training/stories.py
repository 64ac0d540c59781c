"""Learns what each sentence is: `python -m benchmarks.training.stories DATA_FOLDER`.

It reads the tuning half of the labels, the rest of text/tv-2006, text/ami, and newscasts made of text/wikinews,
text/cnndm and speech/radio-reports. The network learns from the probes' scores as they are out of fold.
"""

import argparse
import warnings
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from analysis.stories import cohesion, features, kinds, probes, roles
from analysis.stories.features import Matrix
from analysis.stories.sentence_table import Floats, SentenceTable
from analysis.timeline import EDITORIAL_KINDS, Evidence, Mark, StoryKind
from benchmarks import bulletins
from benchmarks.bulletins import Item
from benchmarks.labelled import Programme, programmes
from benchmarks.programmes import LabelledProgramme, tapes
from benchmarks.training.sources import checked

FOLDS = 4
# A channel's programmes of one day repeat each other, and a podcast's adverts run for weeks, so they share a fold.
FOLD_BY_PREFIX = {"CNNW": 0, "MSNBCW": 1, "FOXNEWSW": 1, "KABC": 2, "KTLA": 2, "cpb": 2, "KC": 3, "CNN_": 3}
PODCAST_FOLD_STARTS = ("2023-11-10", "2024-01-15", "2024-03-10")
C_BY_PROBE = {"sells": 2.0}  # scikit-learn's C is the inverse of the penalty
DEFAULT_C = 0.5
SUBJECT_C = 15.0
NEWS_WEIGHT = 0.6  # against weather and sport, which are rare
NETWORKS = 3  # whose log odds are averaged
HIDDEN_UNITS = 64
EPOCHS = 10
PENALTY = 0.4
WHOLE_ARTICLES = 40  # in each fold
SHOWS = 40  # of each sort, in each fold
MOST_ITEM_SENTENCES = 12
EXCERPT_PIECES = 5
Weights = dict[str, NDArray[Any]]


@dataclass
class Example:
    """An example has labels for its sentences: 1, 0, or NaN where that is not known."""

    sentences: SentenceTable
    labels: dict[str, Floats]
    fold: int
    programme: Programme | None = None  # without it, the labels are too few for the network
    for_probes: bool = True  # False where another example has the same sentences

    @cached_property
    def inputs(self) -> csr_matrix:
        phrases = csr_matrix(probes.hashed_ngrams(self.sentences), (len(self.sentences), probes.HASH_BUCKETS))
        return hstack([phrases, probes.EMBEDDING_WEIGHT * self.sentences.embeddings], "csr")


def example_of(programme: Programme, fold: int, written: bool = False, for_probes: bool = True) -> Example:
    sentences = SentenceTable(programme.evidence)
    found = programme.labels(sentences.words)
    true = np.array([label.piece.kind for label in found])
    story, advert = np.isin(true, EDITORIAL_KINDS), true == StoryKind.COMMERCIAL
    before_break = np.append(np.diff(advert * 1) > 0, False) | np.append(sentences.pauses[1:] > 45, False)
    labels = {
        "opens": [label.opens for label in found],
        "garbled": [label.garbled for label in found],
        **{role: [label.role == role for label in found] for role in roles.ROLES},
        "in story": story,
        "in teaser": true == StoryKind.TEASER,
        "in chat": true == StoryKind.CHAT,
        "leaves": before_break & ~advert,
    }
    columns = {name: np.array(column, float) for name, column in labels.items()}
    return Example(
        sentences, columns | _around_starts(sentences, columns["opens"], advert, written), fold, programme, for_probes
    )


def _around_starts(sentences: SentenceTable, opens: Floats, advert: NDArray[Any], written: bool) -> dict[str, Floats]:
    if written:
        return {"lead": opens}
    known = np.where(advert, np.nan, opens)
    labels = {
        name: np.roll(known, by) for name, by in (("starts", 0), ("closes", -1), ("second", 1), ("last but one", -2))
    }
    if sentences.marked("speaker").sum() > len(sentences) / features.MOST_SENTENCES_A_TURN:
        turns = np.where(advert, np.nan, sentences.marked("speaker", "story"))
        labels |= {"new speaker": turns, "ends turn": np.roll(turns, -1)}
    return labels


def example_of_tape(tape: LabelledProgramme, after: float) -> Example:
    """Labels what the model-made labels leave of a tape, by its captioner's marks and its tags of adverts."""
    sentences = SentenceTable(replace(tape.evidence, transcript=tape.as_broadcast).during(after, np.inf))
    advert = np.array([any(start <= at < end for start, end in tape.adverts or ()) for at in sentences.starts])
    opens = sentences.marked("story") * (1.0 if tape.starts else np.nan)
    labels = _around_starts(sentences, opens, advert, written=False)
    return Example(sentences, labels | ({"sells": advert * 1.0} if tape.adverts else {}), fold_of(tape.name))


def fold_of(name: str) -> int:
    if name.startswith("podcast"):
        return sum(name[-10:] >= start for start in PODCAST_FOLD_STARTS)
    return next(fold for prefix, fold in FOLD_BY_PREFIX.items() if name.startswith(prefix))


def pieces_of(example: Example) -> list[slice]:
    firsts = [0, *np.flatnonzero(example.labels["opens"][1:]) + 1]
    return [slice(*pair) for pair in pairwise([*firsts, len(example.sentences)])]


def items_of(example: Example) -> Iterator[Item]:
    """Yields the short pieces of a programme, and the first sentences of its stories."""
    assert example.programme
    labels, sentences = example.programme.labels(example.sentences.words), example.sentences
    for piece in pieces_of(example):
        kept = list(range(piece.start, piece.stop))
        if labels[piece.start].piece.is_story:
            kept = [at for at in kept if labels[at].role == "reports" and sentences.lengths[at] >= 5][:5]
        if 1 + labels[piece.start].piece.is_story <= len(kept) <= MOST_ITEM_SENTENCES and kept[0] <= piece.start + 1:
            yield Item([sentences.texts[at] for at in kept], labels[piece.start].piece.kind)


def examples_of(data: Path) -> list[Example]:
    labelled = list(programmes(data, "tune"))
    examples = [example_of(programme, fold_of(programme.name)) for programme in labelled]
    scripts = [example_of(programme, number % FOLDS) for number, programme in enumerate(bulletins.scripts("tune"))]
    for fold in range(FOLDS):
        spoken, scripted = (
            [item for example in source if example.fold == fold for item in items_of(example)]
            for source in (examples[: len(labelled)], scripts)
        )
        stories = [item for item in spoken if item.kind in EDITORIAL_KINDS]
        written = bulletins.articles(data, "tune")[fold::FOLDS]
        examples += [example_of(each, fold, written=True) for each in bulletins.newscasts_of(written, "written")]
        rearranged = (
            *(bulletins.read_aloud("article", [item]) for item in written[:WHOLE_ARTICLES]),
            *bulletins.newscasts_of(written, "written again", fewest=1, most=4),
            *bulletins.newscasts_of(stories, "spoken"),
            *bulletins.newscasts_of([each for each in (*written, *scripted) if each.kind == StoryKind.SPORT], "sport"),
            *bulletins.shows_of(spoken, "spoken show", SHOWS),
            *bulletins.shows_of(scripted, "scripted show", SHOWS),
        )
        examples += [example_of(each, fold, for_probes=False) for each in rearranged]
    examples += scripts
    examples += [example_of(each, number % FOLDS) for number, each in enumerate(bulletins.meetings(data, "tune"))]
    ends = {programme.name: programme.evidence.span.end for programme in labelled}
    for tape in tapes(data):
        if tape.evidence.span.end > ends.get(tape.name, 0) + 600:
            examples.append(example_of_tape(tape, ends.get(tape.name, 0)))
    return examples


def fit_probes(examples: Sequence[Example]) -> NDArray[np.float32]:
    examples = [example for example in examples if example.for_probes]
    inputs, columns = vstack([example.inputs for example in examples], "csr"), []
    for probe in probes.PROBES:
        labels = np.concatenate([each.labels.get(probe, np.full(len(each.sentences), np.nan)) for each in examples])
        known = ~np.isnan(labels)
        model = LogisticRegression(
            C=C_BY_PROBE.get(probe, DEFAULT_C),
            solver="liblinear",
            dual=True,
            tol=0.3,
            intercept_scaling=3,
            random_state=0,
        )
        model.fit(inputs[known], labels[known])
        columns.append(np.append(model.coef_, model.intercept_))
    # Rounding leaves most n-grams a few distinct weights, which makes the file a fifth of the size.
    return (np.round(np.array(columns).T * 64) / 64).astype(np.float32)


def views(example: Example) -> Iterator[tuple[SentenceTable, slice]]:
    """Yields an example in the forms in which the network may meet it, each with its part of the sentences."""
    sentences, whole = example.sentences, slice(None)
    yield sentences, whole
    assert example.programme
    pieces = pieces_of(example)
    parts = [
        piece for piece in pieces if example.labels["in story"][piece.start] or example.labels["sells"][piece.start]
    ]
    if example.programme.source != "read aloud":
        unmarked, spoken = copy(sentences), copy(sentences)
        unmarked.marks, spoken.marks, spoken.approximate = [], [], False
        yield from ((each, whole) for each in ([unmarked, spoken] if sentences.marks else [spoken]))
        runs = (pieces[first : first + EXCERPT_PIECES] for first in range(2, len(pieces), EXCERPT_PIECES))
        parts += [slice(run[0].start, run[-1].stop) for run in runs]
    elif example.programme.name.endswith("show") and len(sentences) % 2:
        captioned = copy(sentences)
        captioned.marks = [Mark("story", sentences.starts[piece.start]) for piece in pieces]
        captioned.approximate = True
        yield captioned, whole
        return
    elif not example.for_probes or len(pieces) == 1:
        return
    elif "lead" in example.labels:
        parts = parts[:1]
    for number, part in enumerate(parts):
        source = example.programme.evidence.during(sentences.starts[part.start], sentences.ends[part.stop - 1])
        heard = Evidence(replace(source.transcript, marks=[], approximate=False), source.span)
        excerpt = SentenceTable(heard if number % 2 else source, sentences.words[part])
        excerpt.embeddings = sentences.embeddings[part]
        yield excerpt, part


def network_rows(example: Example, probe_weights: NDArray[Any], mean: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """Returns the features for any language, those for English, and the labels."""
    probed, rows = probes.probe_scores(example.sentences, probe_weights), []
    topics = cohesion.topic_vectors(example.sentences, mean, features.probability(probed["chats"]))
    labels = np.array([example.labels[name] for name in roles.OUTPUTS], np.float32).T
    for sentences, part in views(example):
        own = {probe: scores[part] for probe, scores in probed.items()}
        rows.append(
            (features.in_any_language(sentences), features.in_english(sentences, own, topics[part]), labels[part])
        )
    shared, english, labels = map(np.vstack, zip(*rows, strict=True))
    return shared, english, labels


def fit_network(name: str, inputs: Matrix, labels: Matrix, networks: int = NETWORKS) -> Weights:
    """Fits several small networks, and lays them side by side as one that gives the mean of their log odds."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.05
    scaled, hidden, output, bias = (inputs - mean) / spread, [], [], 0
    for seed in range(networks):
        model = MLPClassifier((HIDDEN_UNITS,), alpha=PENALTY, batch_size=256, max_iter=EPOCHS, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(scaled, labels.squeeze())
        slopes = model.coefs_[0] / spread[:, None]
        hidden.append(np.vstack([slopes, model.intercepts_[0] - mean @ slopes]))
        output.append(model.coefs_[1])
        bias += model.intercepts_[1]
    return {f"{name}, hidden": np.hstack(hidden), f"{name}, output": np.vstack([*output, bias]) / networks}


def fit_subjects(examples: Sequence[Example]) -> NDArray[Any]:
    """Returns weights on a story's meaning, with a column for each editorial kind and the biases in the last row."""
    meanings, labels = [], []
    for example in examples:
        if example.programme and example.for_probes:
            found = example.programme.labels(example.sentences.words)
            for piece in pieces_of(example):
                if (true := found[piece.start].piece).is_story:
                    meanings.append(kinds.meaning_of(example.sentences, piece))
                    labels.append(EDITORIAL_KINDS.index(true.kind))
    model = LogisticRegression(C=SUBJECT_C, class_weight={0: NEWS_WEIGHT}, max_iter=300).fit(meanings, labels)
    return np.vstack([model.coef_.T, model.intercept_])


def train(examples: Sequence[Example], held_out: Iterable[int | None] = (None,)) -> list[Weights]:
    """Returns weights that were learnt without each of these folds, or from all of them."""
    mean = np.concatenate([example.sentences.embeddings for example in examples if example.for_probes]).mean(axis=0)
    probes_without = cache(lambda fold: fit_probes([each for each in examples if each.fold != fold]))
    rows = [(each.fold, network_rows(each, probes_without(each.fold), mean)) for each in examples if each.programme]

    def without(fold: int | None) -> Weights:
        shared, english, labels = map(np.vstack, zip(*(row for own, row in rows if own != fold), strict=True))
        return {
            "mean embedding": mean,
            "probes": probes_without(fold),
            "subjects": fit_subjects([each for each in examples if each.fold != fold]),
            **fit_network("English", np.hstack([shared, english]), labels),
            **fit_network("any language", shared, labels[:, :1]),
        }

    return list(map(without, held_out))


def save(weights: Weights, path: Path) -> None:
    arrays: dict[str, Any] = {name: values.astype(np.float16) for name, values in weights.items()}
    np.savez_compressed(path, **arrays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    save(train(examples_of(checked(parser.parse_args().data, "stories")))[0], roles.WEIGHTS_FILE)
