"""Learns analysis/text/casing.json.gz.

    python -m benchmarks.training.casing DATA_FOLDER WORD_PROBABILITIES

WORD_PROBABILITIES is `en_lexeme_prob.json.gz` from the package spacy-lookups-data (MIT): how often each spelling
occurs in a large body of web text. With RoBERTa's vocabulary and counts from the articles, it grades the words.
The weights are learnt on news and encyclopaedia articles.
"""

import gzip
import json
import math
import random
import re
import sys
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from huggingface_hub import hf_hub_download
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from analysis.text.sentences import sentences, transcript_of
from analysis.text.truecasing import PIECE, WEIGHTS_FILE, features, key_of, pieces_of
from benchmarks.casing import articles

LEXICON_WORDS = 130_000
FOLDS = 5
GRADES = (0.01, 0.03, 0.08, 0.17, 0.3, 0.5, 0.68, 0.82, 0.93)  # shares of a word's uses that have a capital
EASY_SHARE = 0.2  # of the lower-case words of grades 0 to 2, which are most of any text, to train on
# Articles seldom quote what presenters say all day, and know "Good Morning" only as a programme's name.
PRESENTERS = (
    "Good morning. Good morning, everyone. And good morning to you. Good morning from London. Good morning and welcome."
    " Good evening. Good evening, I'm Ann Hall. Good afternoon. Good night. Ann, good morning. Ann, thank you."
    " Ann Hall is joining us live from Boston. Ann Hall joins us now. Stay with us. Ann, tell us more. Welcome back."
    " We begin this morning in London. We have more for you tonight. Joining us this morning is Ann Hall. Thanks, Ann."
    " We start tonight with Kim Jong-un. More on that this morning. Happy New Year, and thank you for watching tonight."
)


def web_spellings(path: Path) -> dict[str, Counter[str]]:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling, log_probability in json.loads(gzip.decompress(path.read_bytes())).items():
        if len(spelling) < 20 and PIECE.fullmatch(spelling) and not spelling.isdigit():
            spellings[key_of(spelling)][spelling.replace("’", "'")] += math.exp(log_probability)
    return dict(sorted(spellings.items(), key=lambda item: -item[1].total())[:LEXICON_WORDS])


def token_shares() -> dict[str, float]:
    """Estimates each word's share of capitals from RoBERTa's vocabulary.

    That is in order of frequency in news, books and the web, so a rank stands for a count.
    """
    ranks = json.loads(Path(hf_hub_download("FacebookAI/roberta-base", "vocab.json")).read_bytes())
    shares = {}
    for word in {token[1:].lower() for token in ranks if token.startswith("Ġ") and len(token) > 3}:
        lower, capital = (ranks.get(f"Ġ{form}", 3 * len(ranks)) ** -1.3 for form in (word, word.capitalize()))
        if f"Ġ{word.upper()}" not in ranks:
            shares[word] = capital / (lower + capital)
    return shares


def grade_of(word: str, web: dict[str, Counter[str]], tokens: dict[str, float], news: tuple[int, int]) -> str:
    """Returns a digit for the share of capitals, and a letter for how many articles (in `news`) bear it out."""
    share = 1 - web[word][word] / web[word].total() if word in web else 0.7
    share = (share + tokens.get(word, share)) / 2
    capitals, uses = news
    return f"{bisect(GRADES, (capitals + 1.5 * share) / (uses + 1.5))}{'abc'[bisect((1, 8), uses)]}"


def labelled(text: str) -> Iterator[tuple[list[tuple[str, str]], dict[int, str]]]:
    """Yields each sentence's pieces, and the spelling of those whose capital is not the sentence's."""
    for sentence in sentences(transcript_of(text)):
        words = [word.text for word in sentence]
        written, pieces = PIECE.findall(" ".join(words)), pieces_of(words)
        if sum(piece.islower() for piece in written) >= len(written) / 3:  # not a headline or a list
            told = (at for at, piece in enumerate(written) if not (piece.isdigit() or (at == 0 and piece.istitle())))
            yield pieces, {at: written[at].replace("’", "'") for at in told}


def forms_of(web: dict[str, Counter[str]], edited: dict[str, Counter[str]]) -> list[str]:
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
        shouted = form.isupper() and word in web and web[word][form] < 0.1 * web[word][word.capitalize()]  # "YEAH"
        if form not in (word, word.capitalize()) and not shouted:
            forms.append(form)
    return forms


def main(data: Path, word_probabilities: Path) -> None:
    web, tokens = web_spellings(word_probabilities), token_shares()
    folds: list[list[tuple[list[tuple[str, str]], dict[int, str]]]] = [[] for _ in range(FOLDS)]
    uses: list[Counter[str]] = [Counter() for _ in range(FOLDS)]
    capitals: list[Counter[str]] = [Counter() for _ in range(FOLDS)]
    edited: dict[str, Counter[str]] = defaultdict(Counter)
    for number, (name, text) in enumerate([*articles(data, "training"), *[("", PRESENTERS)] * 8]):
        fold = number // 50 % FOLDS  # neighbouring articles share their subjects
        article = list(labelled(re.sub(r"\bUS\b", "U.S.", text) if name == "bbc" else text))  # as captioners write it
        folds[fold] += article
        plain = {form for pieces, forms in article for at, form in forms.items() if pieces[at][1] in ("", " ", "-")}
        for spelling in sorted(plain):
            word = key_of(spelling)
            uses[fold][word] += 1
            capitals[fold][word] += spelling != word
            if spelling != word:
                edited[word][spelling] += 1 if name == "cnndm/val" else 0.3  # British papers write Nato and Aids
    all_uses, all_capitals = sum(uses, Counter()), sum(capitals, Counter())

    def graded(left_out: int | None) -> dict[str, str]:
        """Grades the words without one fold, so that training sees grades as new text will: from other articles."""
        used = all_uses if left_out is None else all_uses - uses[left_out]
        capital = all_capitals if left_out is None else all_capitals - capitals[left_out]
        known = web.keys() | {word for word, count in used.items() if count > 1}
        return {word: grade_of(word, web, tokens, (capital[word], used[word])) for word in known}

    examples, labels, weights = [], [], []
    chance = random.Random(0)
    for number, fold_sentences in enumerate(folds):
        grades = graded(number)
        for pieces, spellings in fold_sentences:
            for at, names in enumerate(features(pieces, grades)):
                word = pieces[at][0]
                easy = spellings.get(at) == word and grades.get(word, "9")[0] in "012"
                if at in spellings and (not easy or chance.random() < EASY_SHARE):
                    examples.append("\t".join(names))
                    labels.append(spellings[at] != word)
                    weights.append(1 / EASY_SHARE if easy else 1.0)
    grades = graded(None)
    vectoriser = CountVectorizer(analyzer=lambda line: line.split("\t"), min_df=2)
    model = LogisticRegression(l1_ratio=1, C=0.7, solver="liblinear", fit_intercept=False, tol=0.003, random_state=0)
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
    WEIGHTS_FILE.write_bytes(
        gzip.compress(json.dumps(table, ensure_ascii=False, separators=(",", ":")).encode(), mtime=0)
    )
    print(f"{len(labels):,} examples, {len(table['weights']):,} weights, {WEIGHTS_FILE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
