"""Learns analysis/text/casing.json.gz: `python -m benchmarks.training.casing DATA_FOLDER`.

The lexicon comes from how often each spelling occurs in web text, from RoBERTa's vocabulary and from counts in the
training texts. Those are cased transcripts of broadcasts, and news and encyclopaedia articles.
"""

import gzip
import json
import math
import random
import re
import sys
from array import array
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple
from warnings import catch_warnings

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from analysis.text.casing_model import WEIGHTS_FILE, CasingModel, Pieces, short_quotations, text_features, word_features
from analysis.text.sentences import sentences, transcript_of
from analysis.text.truecasing import PIECE, key_of, pieces_of
from benchmarks.casing import texts_of
from benchmarks.training.sources import checked

ARTICLES = ("cnndm/val", "cnndm/train", "wikinews/articles", "spoken-squad", "compression/google-train")
TRANSCRIPTS = ("cnn-tonight", "newshour", "podcasts")
AMERICAN_SETS = ("cnn-tonight", "newshour", "cnndm/val")  # the others may write Nato and Aids
LEXICON_WORDS = 130_000
CLUSTERED_WORDS = 60_000
FOLDS = 5
GRADES = (0.01, 0.03, 0.08, 0.17, 0.3, 0.5, 0.68, 0.82, 0.93)  # shares of a word's uses that have a capital
PASSAGE_SENTENCES = 40  # a programme is counted in passages of about an article's length
EASY_SHARE = 0.15  # of the lower-case words of grades 0 to 2, which are most of any text, to train on
SWAPPED_SHARE = 0.3  # of the passages with a recurring surname, which are also learnt with another
MIN_TEXTS = 3  # that a feature must occur in, or one article on "One Life to Live" would teach "One Life"
# The transcripts are of evening programmes, and know "Good Morning" only as a programme's name.
MORNING_GREETINGS = (
    "Good morning. Good morning, everyone. And good morning to you. Ann, good morning. A very good morning from London."
)

Spellings = dict[str, Counter[str]]


class Sentence(NamedTuple):
    pieces: Pieces
    spellings: dict[int, str]  # of the pieces whose case tells something, by place


Text = list[Sentence]


def lookup_table(data: Path, name: str) -> dict[str, Any]:
    return json.loads(gzip.decompress((data / "spacy-lookups-data" / f"en_lexeme_{name}.json.gz").read_bytes()))


def web_spellings(data: Path) -> Spellings:
    """Returns how often the commonest words have each spelling, from the commonest down."""
    spellings: Spellings = defaultdict(Counter)
    for spelling, log_probability in lookup_table(data, "prob").items():
        if len(spelling) < 20 and PIECE.fullmatch(spelling) and not spelling.isdigit():
            spellings[key_of(spelling)][spelling.replace("’", "'")] += math.exp(log_probability)
    return dict(sorted(spellings.items(), key=lambda item: -item[1].total())[:LEXICON_WORDS])


def clusters_of(data: Path, web: Spellings) -> dict[str, str]:
    """Returns the Brown cluster of each common word's usual spelling. They are numbered from the largest down."""
    paths = lookup_table(data, "cluster")
    found = {word: path for word in list(web)[:CLUSTERED_WORDS] if (path := paths.get(web[word].most_common(1)[0][0]))}
    numbers = {path: str(number) for number, (path, _) in enumerate(Counter(found.values()).most_common())}
    return {word: numbers[path] for word, path in found.items()}


def token_shares(data: Path) -> dict[str, float]:
    """Estimates each word's share of capitals from RoBERTa's vocabulary.

    That is in order of frequency in news, books and the web, so a rank stands for a count.
    """
    ranks = json.loads((data / "roberta-base/vocab.json").read_bytes())
    shares = {}
    for word in {token[1:].lower() for token in ranks if token.startswith("Ġ") and len(token) > 3}:
        lower, capital = (ranks.get(f"Ġ{form}", 3 * len(ranks)) ** -1.3 for form in (word, word.capitalize()))
        if f"Ġ{word.upper()}" not in ranks:
            shares[word] = capital / (lower + capital)
    return shares


def grade_of(word: str, web: Spellings, tokens: dict[str, float], news: tuple[int, int]) -> str:
    """Returns a digit for the share of capitals, and a letter for how many passages (in `news`) bear it out."""
    share = 1 - web[word][word] / web[word].total() if word in web else 0.7
    share = (share + tokens.get(word, share)) / 2
    capitals, uses = news
    return f"{bisect(GRADES, (capitals + 1.5 * share) / (uses + 1.5))}{'abc'[bisect((1, 8), uses)]}"


def labelled(text: str) -> Iterator[Sentence]:
    for sentence in sentences(transcript_of(text)):
        words = [word.text for word in sentence]
        written, pieces = PIECE.findall(" ".join(words)), pieces_of(words)
        if sum(piece.islower() for piece in written) >= len(written) / 3:  # not a headline or a list
            told = (at for at, piece in enumerate(written) if not (piece.isdigit() or (at == 0 and piece.istitle())))
            yield Sentence(pieces, {at: written[at].replace("’", "'") for at in told})


def folds_of(data: Path) -> tuple[list[list[Text]], Spellings]:
    """Deals out each set in runs, since neighbouring texts share their subjects, and counts the capital forms."""
    folds: list[list[Text]] = [[list(labelled(MORNING_GREETINGS))] * 2 for _ in range(FOLDS)]
    edited: Spellings = defaultdict(Counter)
    in_articles: Counter[str] = Counter()
    for name in (*ARTICLES, *TRANSCRIPTS):
        texts = [text for part, text in texts_of(data, name) if part == "training"]
        for number, text in enumerate(texts):
            # Captioners write U.S., where the recogniser of the podcasts writes US.
            found = list(labelled(re.sub(r"\bUS\b", "U.S.", text) if name == "podcasts" else text))
            if name in ARTICLES:
                in_articles.update(spellings_in(found))
            else:
                found = [without_slips(sentence, in_articles) for sentence in found]
            folds[number * FOLDS // len(texts)].append(found)
            for spelling in spellings_in(found):
                if spelling != key_of(spelling):
                    edited[key_of(spelling)][spelling] += 1 if name in AMERICAN_SETS else 0.3
    return folds, edited


def without_slips(sentence: Sentence, in_articles: Counter[str]) -> Sentence:
    """Drops the spellings that editors hardly ever use. Hurried transcribers write "republicans"."""
    spellings = {
        at: spelling
        for at, spelling in sentence.spellings.items()
        if max(in_articles[spelling.capitalize()], in_articles[spelling.upper()]) <= 10 * in_articles[spelling] + 5
    }
    return sentence._replace(spellings=spellings)


def spellings_in(text: Text) -> Iterator[str]:
    """Yields each spelling once for each passage that has it, but not from a title or after punctuation."""
    for first in range(0, len(text), PASSAGE_SENTENCES):
        found = set()
        for pieces, forms in text[first : first + PASSAGE_SENTENCES]:
            quoted = short_quotations(pieces)
            found.update(form for at, form in forms.items() if pieces[at][1] in ("", " ", "-") and at not in quoted)
        yield from sorted(found)


def forms_of(web: Spellings, edited: Spellings) -> list[str]:
    """Returns the irregular capital forms.

    Edited text settles a word's form where it has the word, since on the web capitals may be shouting.
    """
    forms = []
    for word in sorted(web.keys() | edited.keys()):
        if word in edited and (edited[word].total() > 0.5 or word not in web):
            form = edited[word].most_common(1)[0][0]
        else:
            counts = web[word]
            form = max(counts, key=lambda spelling: (spelling != word) * counts[spelling])
            form = form if counts[form] > 0.25 * counts.total() else word
        # A short word may be both common and an acronym, as "who" is.
        rivals = web[word][word.capitalize()] + 0.5 * web[word][word] * (len(word) > 3) if word in web else 0
        shouted = form.isupper() and word in web and web[word][form] < 0.1 * rivals  # "YEAH"
        if form not in (word, word.capitalize()) and not shouted:
            forms.append(form)
    return forms


def pairs_at(pieces: Pieces, at: int) -> list[tuple[int, str, str]]:
    return [(side, pieces[at][0], pieces[at + side][0]) for side in (-1, 1) if 0 <= at + side < len(pieces)]


def paired_forms(texts: list[Text], forms: list[str]) -> list[str]:
    """Returns the exceptions to those forms after a given word, as `jong/Un` is to `UN`."""
    usual = {form.lower(): form for form in forms}
    counts: Spellings = defaultdict(Counter)
    for text in texts:
        pairs = (
            f"{pieces[at - 1][0]}/{form}"
            for pieces, told in text
            for at, form in told.items()
            if at and key_of(form) in usual
        )
        for pair in sorted(set(pairs)):
            counts[pair.lower()][pair] += 1
    commonest = (each.most_common(1)[0] for _, each in sorted(counts.items()))
    return [
        pair
        for pair, count in commonest
        if count >= MIN_TEXTS and (form := pair.partition("/")[2]) not in (usual[key_of(form)], key_of(form))
    ]


class Examples:
    """The first pass's examples, as a sparse table."""

    def __init__(self, texts: list[Text]) -> None:
        # A word is not easy beside a neighbour with which it sometimes has a capital.
        self.disputed = {
            pair
            for text in texts
            for pieces, spellings in text
            for at, spelling in spellings.items()
            if spelling != pieces[at][0]
            for pair in pairs_at(pieces, at)
        }
        self.columns: dict[str, int] = {}
        self.cells, self.ends = array("i"), array("i", [0])
        self.texts: Counter[int] = Counter()  # how many have each column
        self.labels: list[bool] = []
        self.weights: list[float] = []
        self.chance = random.Random(0)

    def add(self, text: Text, model: CasingModel) -> None:
        """Adds a text's words. A word with the same neighbours counts once, however often the text repeats it."""
        first, seen = len(self.cells), set()
        for pieces, spellings in text:
            for at, names in enumerate(word_features(pieces, model)):
                word = pieces[at][0]
                easy = spellings.get(at) == word and model.grades.get(word, "9")[0] in "012"
                easy = easy and bool(names) and self.disputed.isdisjoint(pairs_at(pieces, at))
                if not names or at not in spellings or (easy and self.chance.random() > EASY_SHARE):
                    continue
                if (context := (*pieces[max(at - 1, 0) : at + 2], spellings[at])) not in seen:
                    seen.add(context)
                    self.cells.extend(self.columns.setdefault(name, len(self.columns)) for name in names)
                    self.ends.append(len(self.cells))
                    self.labels.append(spellings[at] != word)
                    self.weights.append(1 / EASY_SHARE if easy else 1.0)
        self.texts.update(set(self.cells[first:]))

    def fit(self) -> dict[str, float]:
        kept = {name: column for name, column in sorted(self.columns.items()) if self.texts[column] >= MIN_TEXTS}
        table = csr_array((np.ones(len(self.cells)), np.array(self.cells), np.array(self.ends)))
        model = LogisticRegression(l1_ratio=1, C=0.5, solver="liblinear", fit_intercept=False, tol=3e-3, random_state=0)
        model.fit(table[:, list(kept.values())], self.labels, self.weights)
        learnt = zip(kept, model.coef_[0].tolist(), strict=True)
        return {name: round(weight, 1) for name, weight in learnt if abs(weight) >= 0.05}


def with_common_surnames(texts: list[Text], model: CasingModel) -> Iterator[Text]:
    """Yields passages in which a recurring surname is swapped for a common noun, as few people are called Couch."""
    words = [(before, *piece) for text in texts for each in text for (before, _), piece in pairwise(each.pieces)]
    nouns = sorted({word for before, word, _ in words if before == "a" and model.grades.get(word, "9")[0] in "012345"})
    chance = random.Random(0)
    for passage in (
        text[at : at + PASSAGE_SENTENCES] for text in texts for at in range(0, len(text), PASSAGE_SENTENCES)
    ):
        if (surname := recurring_surname(passage)) and chance.random() < SWAPPED_SHARE:
            noun = chance.choice(nouns)
            yield [
                Sentence(
                    [(noun if word == surname else word, gap) for word, gap in pieces],
                    {at: noun.title() if pieces[at][0] == surname else form for at, form in spellings.items()},
                )
                for pieces, spellings in passage
            ]


def recurring_surname(passage: Text) -> str:
    """Returns the commonest word that ends a name of two words in one place, and is a name by itself in another."""
    runs = Counter(
        tuple(pieces[at][0] for at in run)
        for pieces, spellings in passage
        for capital, run in groupby(
            range(len(pieces)), {at for at, form in spellings.items() if form.istitle()}.__contains__
        )
        if capital
    )
    alone = {run[1]: runs[run[1:]] for run in runs if len(run) == 2 and runs[run[1:]]}
    return max(alone, key=alone.__getitem__, default="")


def second_pass(texts: list[Text], model: CasingModel) -> list[list[list[float]]]:
    """Fits the network on texts that the first pass has not seen: whole, and a sentence at a time like a banner."""
    tables, labels = [], []
    lone = [[sentence] for text in texts for sentence in text[::10]]
    for text in [*texts, *with_common_surnames(texts, model), *lone]:
        spelt = [(forms.get(at), word) for pieces, forms in text for at, (word, _) in enumerate(pieces)]
        told = [at for at, (form, _) in enumerate(spelt) if form]
        tables.append(text_features([sentence.pieces for sentence in text], model)[told])
        labels += [spelt[at][0] != spelt[at][1] for at in told]
    table = np.concatenate(tables)
    easy = (table[:, 0] == -1) & ~np.array(labels)
    kept = ~easy | (np.random.default_rng(0).random(len(easy)) < EASY_SHARE)
    network = MLPClassifier((24,), alpha=0.01, batch_size=512, max_iter=30, tol=0, random_state=0)
    with catch_warnings(action="ignore", category=ConvergenceWarning):  # the number of epochs is fixed
        network.fit(table[kept], np.array(labels)[kept], np.where(easy, 1 / EASY_SHARE, 1)[kept])
    return [np.vstack(layer).round(2).tolist() for layer in zip(network.coefs_, network.intercepts_, strict=True)]


def lexicon_of(model: CasingModel) -> dict[str, list[str]]:
    """Lists each grade's words and their clusters. The words that have a cluster come first."""
    by_grade = defaultdict(list)
    for word in sorted(model.grades, key=lambda word: (word not in model.clusters, word)):
        by_grade[model.grades[word]].append(word)
    return {
        grade: [" ".join(words), " ".join(filter(None, map(model.clusters.get, words)))]
        for grade, words in sorted(by_grade.items())
    }


def main(data: Path) -> None:
    web, tokens = web_spellings(data), token_shares(data)
    clusters = clusters_of(data, web)
    folds, edited = folds_of(data)
    counts = [Counter(spelling for text in fold for spelling in spellings_in(text)) for fold in folds]

    def graded(left_out: int | None) -> CasingModel:
        """Grades the words without one fold, so that training sees grades as new text will: from other texts."""
        uses, capitals = Counter[str](), Counter[str]()
        for spelling, count in (item for fold, each in enumerate(counts) if fold != left_out for item in each.items()):
            uses[key_of(spelling)] += count
            capitals[key_of(spelling)] += count * (spelling != key_of(spelling))
        known = web.keys() | {word for word, count in uses.items() if count > 1}
        grades = {word: grade_of(word, web, tokens, (capitals[word], uses[word])) for word in known}
        return CasingModel(grades, clusters, {}, {})

    texts, forms = [text for fold in folds for text in fold], forms_of(web, edited)
    examples, layers = Examples(texts), []
    for number, fold in enumerate(folds):
        model = graded(number)
        if number == FOLDS - 1:
            layers = second_pass(fold, replace(model, weights=examples.fit()))
        for text in fold:
            examples.add(text, model)
    table = {
        "lexicon": lexicon_of(graded(None)),
        "forms": " ".join(forms + paired_forms(texts, forms)),
        "weights": examples.fit(),
        "layers": layers,
    }
    WEIGHTS_FILE.write_bytes(
        gzip.compress(json.dumps(table, ensure_ascii=False, separators=(",", ":")).encode(), mtime=0)
    )
    print(
        f"{len(examples.labels):,} examples, {len(table['weights']):,} weights, {WEIGHTS_FILE.stat().st_size:,} bytes"
    )


if __name__ == "__main__":
    main(checked(sys.argv[1], "casing"))
