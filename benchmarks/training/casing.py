"""Learns analysis/text/casing.json.gz.

    python -m benchmarks.training.casing DATA_FOLDER WORD_PROBABILITIES

WORD_PROBABILITIES is `en_lexeme_prob.json.gz` from the package spacy-lookups-data (MIT): how often each spelling
occurs in a large body of web text. It grades the words. The weights are learnt on news and encyclopaedia articles.
"""

import gzip
import json
import math
import random
import sys
from bisect import bisect
from collections import Counter, defaultdict
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from analysis.text.casing import PIECE, WEIGHTS, features, key_of, pieces_of
from analysis.text.sentences import sentences, transcript_of
from benchmarks.casing import articles

WORDS = 130_000
GRADES = (0.01, 0.03, 0.07, 0.15, 0.3, 0.45, 0.6, 0.75, 0.88)  # shares of a word's uses that have a capital
EASY_SHARE = 0.2  # of the lower-case words of grades 0 and 1, which are most of any text, to train on


def web_spellings(path: Path) -> dict[str, Counter[str]]:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling, log_probability in json.loads(gzip.decompress(path.read_bytes())).items():
        if len(spelling) < 20 and PIECE.fullmatch(spelling) and not spelling.isdigit():
            spellings[key_of(spelling)][spelling.replace("’", "'")] += math.exp(log_probability)
    return dict(sorted(spellings.items(), key=lambda item: -item[1].total())[:WORDS])


def grades_of(spellings: dict[str, Counter[str]]) -> dict[str, str]:
    """A digit for the share of capitals, and a letter for a common or a rare word."""
    return {
        word: f"{bisect(GRADES, 1 - counts[word] / counts.total())}{'c' if rank < 25_000 else 'r'}"
        for rank, (word, counts) in enumerate(spellings.items())
    }


def forms_of(web: dict[str, Counter[str]], edited: dict[str, Counter[str]]) -> list[str]:
    """Edited text settles a word's form where it has the word. On the web, capitals may be shouting."""
    forms = []
    for word in sorted(web.keys() | edited.keys()):
        if word in edited and (edited[word].total() > 1 or word not in web):
            form = edited[word].most_common(1)[0][0]
        else:
            counts = web[word]
            form = max(counts, key=lambda spelling: (spelling != word) * counts[spelling])
            form = form if counts[form] > 0.25 * counts.total() else word
        if form not in (word, word.capitalize()):
            forms.append(form)
    return forms


def main(data: Path, word_probabilities: Path) -> None:
    web = web_spellings(word_probabilities)
    grades = grades_of(web)
    edited: dict[str, Counter[str]] = defaultdict(Counter)
    examples, labels, weights = [], [], []
    chance = random.Random(0)
    for name, text in articles(data, "training"):
        for sentence in sentences(transcript_of(text)):
            words = [word.text for word in sentence]
            written = PIECE.findall(" ".join(words))
            if sum(piece.islower() for piece in written) < len(written) / 3:
                continue  # a headline or a list
            pieces = pieces_of(words)
            for at, (piece, (word, gap), names) in enumerate(
                zip(written, pieces, features(pieces, grades), strict=True)
            ):
                capital = piece != piece.lower()
                if piece.isdigit() or (capital and piece.istitle() and (at == 0 or gap in (' "', " '", ": "))):
                    continue  # the capital may be the sentence's
                if (capital and name != "bbc") or (capital and word in edited):  # the BBC writes Nato and Aids
                    edited[word][piece.replace("’", "'")] += 1
                easy = not capital and grades.get(word, "9")[0] in "012"
                if not easy or chance.random() < EASY_SHARE:
                    examples.append("\t".join(names))
                    labels.append(capital)
                    weights.append(1 / EASY_SHARE if easy else 1.0)
    vectoriser = CountVectorizer(analyzer=lambda line: line.split("\t"), min_df=2)
    model = LogisticRegression(l1_ratio=1, C=1.5, solver="liblinear", fit_intercept=False, tol=0.003, random_state=0)
    model.fit(vectoriser.fit_transform(examples), labels, weights)
    learnt = zip(vectoriser.get_feature_names_out(), model.coef_[0], strict=True)
    by_grade = defaultdict(list)
    for word, grade in sorted(grades.items()):
        by_grade[grade].append(word)
    table = {
        "grades": {grade: " ".join(words) for grade, words in sorted(by_grade.items())},
        "forms": " ".join(forms_of(web, edited)),
        "weights": {name: round(float(weight), 1) for name, weight in learnt if abs(weight) >= 0.05},
    }
    WEIGHTS.write_bytes(gzip.compress(json.dumps(table, ensure_ascii=False, separators=(",", ":")).encode(), mtime=0))
    print(f"{len(labels):,} examples, {len(table['weights']):,} weights, {WEIGHTS.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
