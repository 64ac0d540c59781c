"""Truecases text in capitals: sentences and names begin with a capital, and acronyms keep theirs.

A logistic regression decides which words take a capital, from the word, its neighbours and a table of how often
each word is written with one. `python -m benchmarks.training.casing` makes both.
"""

import gzip
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from analysis.text.sentences import sentences, transcript_of
from analysis.timeline import Transcript, Word

WEIGHTS_FILE = Path(__file__).with_name("casing.json.gz")
PIECE = re.compile(r"[^\W\d_](?:\.[^\W\d_](?![^\W_]))+|[^\W_]+(?:(?:&|(?<=\b[ODod])['’])[^\W_]+)*")
"""A piece takes a case of its own: `anti-Trump's` has three pieces; `U.S`, `AT&T` and `O'Reilly` have one."""

NAME_GRADE = 8  # the lowest grade, of 0 to 9, at which a word is nearly always written with a capital
MIN_UPPER_CASE_WORDS = 4  # in mixed-case text, a sentence with fewer capitalised words may be all acronyms
# A word that surely has a capital is cached, and speaks for its next uses. Tuned with benchmarks/casing.py.
CACHE_SENTENCES = 40  # sentences for which it stays in the cache
CACHE_LOG_ODDS = 1.0  # the score above which it enters the cache
CACHE_BONUS = 1.0  # log odds that a cached word gains
UNKNOWN_GRADE = "?"
SENTENCE_EDGE = "|"
_INITIALS = re.compile(r"\w\.\w\.$")
_CONTRACTION = re.compile(r"\w['’]\w\w?$")
_OPENERS = frozenset({"THE", "HE", "SHE", "IT", "IT'S", "THEY", "WE", "I", "BUT", "THERE", "THAT'S"})


@dataclass(frozen=True)
class CasingModel:
    grades: dict[str, str]  # by lower-case word
    forms: dict[str, str]  # of the words whose capital form is not the plain one: NATO, McCain, iPhone
    weights: dict[str, float]


@cache
def _model() -> CasingModel:
    stored = json.loads(gzip.decompress(WEIGHTS_FILE.read_bytes()))
    grades = {word: grade for grade, words in stored["grades"].items() for word in words.split()}
    return CasingModel(grades, {form.lower(): form for form in stored["forms"].split()}, stored["weights"])


def is_name(word: str) -> bool:
    """Returns whether a word usually has a capital, or is not in the lexicon."""
    grade = _model().grades.get(key_of(word).strip("."), UNKNOWN_GRADE)
    return grade == UNKNOWN_GRADE or int(grade[0]) >= NAME_GRADE - 2


def in_lexicon(word: str) -> bool:
    """Returns whether every piece of a word, numbers aside, is in the lexicon."""
    return all(key_of(piece) in _model().grades for piece in PIECE.findall(word) if not piece.isdigit())


def truecase_text(text: str, language: str = "") -> str:
    """Truecases a text in which each line is a paragraph. Only sentences in capitals change."""
    if not text.isupper() and not re.search(r"(?:\b[^\Wa-z\d]{2,}\b[^\w\n]{1,3}){3}", text):
        return text
    if text.isupper():
        text = re.sub(r" ([.,;:?!])(?=\s|$)", r"\1", text)  # as teleprinters spaced them
    parts, done = [], 0
    for word in truecase(transcript_of(text, language)).words:
        parts += [text[done : int(word.start)], word.text]
        done = int(word.end)
    return "".join(parts) + text[done:]


def truecase(transcript: Transcript) -> Transcript:
    """Truecases a transcript. Sentences in mixed case, such as the adverts among live captions, stay as they are."""
    texts = [[word.text for word in sentence] for sentence in _sentences(transcript)]
    mostly = 2 * sum(_is_upper_case(word.text) for word in transcript.words) > sum(
        _has_case(word.text) for word in transcript.words
    )
    upper_case = [sentence for sentence in texts if _is_upper_case_sentence(sentence, mostly)]
    if not upper_case:
        return transcript
    pieces = [pieces_of(sentence) for sentence in upper_case]
    capitals = _capitals(pieces) if transcript.language in ("en", "") else list(map(_foreign_capitals, pieces))
    for sentence, decided in zip(upper_case, capitals, strict=True):
        sentence[:] = _recased(sentence, iter(decided), transcript.language)
    recased = (text for sentence in texts for text in sentence)
    return replace(transcript, words=[word._replace(text=next(recased)) for word in transcript.words])


def _sentences(transcript: Transcript) -> list[list[Word]]:
    """Splits words in capitals into sentences.

    `sentences` alone will not do: it goes by case after an abbreviation, and cuts a long run in which no capital
    belongs.
    """
    hinted = transcript.words[:1]
    for before, word in pairwise(transcript.words):
        runs_on = _INITIALS.search(before.text) and word.text not in _OPENERS
        hint = word.text.lower() if runs_on else word.text.title()
        hinted.append(word._replace(text=hint) if word.text.isupper() else word)
    found: list[list[Word]] = []
    marked = {mark.at for mark in transcript.marks}
    words = iter(transcript.words)
    for sentence in sentences(replace(transcript, words=hinted)):
        if not found or sentence[0].start in marked or not found[-1][-1].text.rstrip(",;:—")[-1:].isalnum():
            found.append([])
        found[-1] += [next(words) for _ in sentence]
    return found


def key_of(piece: str) -> str:
    return piece.lower().replace("’", "'")


def pieces_of(sentence: Sequence[str]) -> list[tuple[str, str]]:
    """Returns each piece in lower case, with the spaces and punctuation before it."""
    text, found, done = " ".join(sentence), [], 0
    for piece in PIECE.finditer(text):
        gap = text[done : piece.start()].replace("’", "'").replace("“", '"').replace("”", '"')
        found.append((key_of(piece[0]), gap[-3:]))
        done = piece.end()
    return found


def features(pieces: Sequence[tuple[str, str]], grades: dict[str, str]) -> Iterator[list[str]]:
    """Yields the names of each piece's features. They are keys of the weights file."""
    words = [
        SENTENCE_EDGE,
        SENTENCE_EDGE,
        *("0" * min(len(word), 4) if word.isdigit() else word for word, _ in pieces),
        SENTENCE_EDGE,
        SENTENCE_EDGE,
    ]
    gaps = ["", "", *(gap for _, gap in pieces), SENTENCE_EDGE, SENTENCE_EDGE]
    graded = [word if word[0] in "0|" else grades.get(word, UNKNOWN_GRADE) for word in words]
    for at in range(2, len(words) - 2):
        word, grade = words[at], graded[at]
        before, after = f"{words[at - 1]}{gaps[at]}", f"{gaps[at + 1]}{words[at + 1]}"
        grade_before, grade_after = f"{graded[at - 1][0]}{gaps[at]}", f"{gaps[at + 1]}{graded[at + 1][0]}"
        yield [
            f"g{grade}",
            f"w{word}",
            f"b{before}",
            f"a{after}",
            f"B{before}{word}",
            f"A{word}{after}",
            f"c{grade_before}{grade[0]}",
            f"d{grade[0]}{grade_after}",
            f"C{grade_before}{word}",
            f"D{word}{grade_after}",
            f"e{graded[at - 2][0]}{gaps[at - 1]}{before}",
            f"f{after}{gaps[at + 2]}{graded[at + 2][0]}",
            f"n{grade_before}{grade[0]}{grade_after}",
            f"p{words[at - 2]} {grade_before}",
            f"q{grade_after} {words[at + 2]}",
            f"s{word[-3:]}{grade == UNKNOWN_GRADE:d}",
        ]


def _capitals(all_pieces: Sequence[Sequence[tuple[str, str]]]) -> list[list[bool]]:
    model = _model()
    scores = [
        [sum(model.weights.get(name, 0.0) for name in names) for names in features(pieces, model.grades)]
        for pieces in all_pieces
    ]
    # "Bush" after "President" speaks for a "Bush" on its own nearby.
    latest: dict[str, int] = {}
    decided = []
    for number, (pieces, of_sentence) in enumerate(zip(all_pieces, scores, strict=True)):
        capitals = []
        for (word, _), score in zip(pieces, of_sentence, strict=True):
            capitals.append(score + CACHE_BONUS * (number - latest.get(word, -CACHE_SENTENCES) < CACHE_SENTENCES) > 0)
            if score > CACHE_LOG_ODDS and model.grades.get(word, UNKNOWN_GRADE)[0] not in "01":
                latest[word] = number
        decided.append(capitals)
    return decided


def _foreign_capitals(pieces: Sequence[tuple[str, str]]) -> list[bool]:
    """Gives capitals only to the names that English knows well.

    Short ones, such as "El" and "Los", are other languages' articles.
    """
    grades = (_model().grades.get(word, "0") if len(word) > 4 else "0" for word, _ in pieces)
    return [int(grade[0]) >= NAME_GRADE and grade[1:] != "a" for grade in grades]


def _recased(sentence: Sequence[str], capitals: Iterator[bool], language: str) -> list[str]:
    first = True

    def piece(found: re.Match[str]) -> str:
        nonlocal first
        written, opens, capital = found[0], first, next(capitals)
        first = False
        if not _is_upper_case(written):
            return written
        if written == "I" and language in ("en", ""):
            return written
        lower = written.replace("İ", "i").replace("I", "ı").lower() if language == "tr" else written.lower()
        if capital and not _CONTRACTION.search(found.string[: found.end()]):
            return _capital_form(written, lower)
        return written[0] + lower[1:] if opens else lower

    return [PIECE.sub(piece, word) for word in sentence]


def _capital_form(written: str, lower: str) -> str:
    key = key_of(written)
    if form := _model().forms.get(key):
        return form.replace("'", "’") if "’" in written else form
    is_acronym = key not in _model().grades and (len(key) <= 3 or not re.search("[aeiouy]", key))
    if not written.isupper():  # captioners write "LaQUAN"
        return re.sub(r"[A-Z]{2,}$", lambda end: end[0].capitalize(), written)
    if is_acronym or re.search(r"[\d.&]", key):
        return written
    return re.sub(r"^(mc|[od]['’])?(.)", lambda start: (start[1] or "").title() + start[2].upper(), lower)


def _has_case(word: str) -> bool:
    return word.lower() != word.upper()


def _is_upper_case(word: str) -> bool:
    """Returns whether a word is in capitals, or nearly so, as `McCAIN` is."""
    return word.isupper() or sum(map(str.isupper, word)) > sum(map(str.islower, word)) + 1


def _is_upper_case_sentence(sentence: Sequence[str], mostly_upper_case: bool) -> bool:
    upper_case = sum(map(_is_upper_case, sentence))
    if mostly_upper_case:
        return upper_case >= MIN_UPPER_CASE_WORDS or 2 * upper_case > sum(map(_has_case, sentence))
    return upper_case >= max(MIN_UPPER_CASE_WORDS, 0.8 * sum(map(_has_case, sentence)))
