"""Counts the corrections and notes that land on their own words after a programme is timed and heard anew.

python -m benchmarks.anchors DATA_FOLDER

Each programme's captions are made late, and are edited at random. The new transcript has other times, and some words
replaced, dropped or added at random.
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from pathlib import Path

import django

from analysis.captions.read import read_captions
from analysis.timeline import Word

ERROR_RATES = (0.0, 0.1, 0.25, 0.4)
EDITS = 100  # of each kind, in each programme
MAX_LAG = 30.0  # seconds


def misheard(words: list[Word], rate: float, chance: random.Random) -> tuple[list[Word], list[int]]:
    """Returns the new words, and for each the number of the old word in whose place it stands."""
    heard, numbers = [], []
    for number, word in enumerate(words):
        fate, other = chance.random() / rate if rate else 1, chance.choice(words).text
        texts = [] if fate < 0.2 else [word.text, other] if fate < 0.35 else [other] if fate < 1 else [word.text]
        step = (word.end - word.start) / max(1, len(texts))
        heard += [Word(text, word.start + n * step, word.start + (n + 1) * step) for n, text in enumerate(texts)]
        numbers += [number] * len(texts)
    return heard, numbers


def outcomes(words: list[Word], rate: float, chance: random.Random) -> Counter[tuple[str, str]]:
    from library.edits.anchors import index_at
    from library.edits.placement import anchor, place
    from library.models import Edit, Note

    lag = chance.uniform(2, MAX_LAG)
    late = [word._replace(start=word.start + lag, end=word.end + lag) for word in words]
    heard, numbers = misheard(words, rate, chance)
    counts: Counter[tuple[str, str]] = Counter()
    for number in chance.sample(range(len(words)), EDITS):
        word = late[number]
        correction = Edit(kind="words", start=word.start, end=word.end, was=word.text, value="x", approximate=True)
        for name, made in (("Corrections", correction), ("Notes", Note(start=word.start, approximate=True))):
            anchor(made, late)
            place([made], heard, heard[-1].end, "new")
            first = min(index_at(heard, made.start), len(heard) - 1)
            covered = numbers[first : first + len(made.context["covers"])] if made is correction else [numbers[first]]
            # Where the word was dropped, the gap that it left is its place.
            gap = next((at for at in range(first - 1, first + 3) if numbers[at : at + 1] >= [number]), None)
            is_right = set(covered) == {number} or (
                number not in numbers[max(0, first - 9) : first + 9] and gap == first
            )
            is_right &= made is not correction or set(covered) <= {number}
            is_near = abs(numbers[first] - number) <= 2
            counts[name, "waiting" if made.orphaned else "right" if is_right else "beside" if is_near else "wrong"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("tuning", "test"), default="test")
    arguments = parser.parse_args()
    files = sorted(
        (arguments.data / "captions" / "newscasts").glob("*_2015*" if arguments.split == "tuning" else "*_2016*")
    )
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"NEWSREEL_HOME": home, "DJANGO_SETTINGS_MODULE": "newsreel.settings"}
        django.setup()
        programmes = [read_captions(file).words for file in files]
        print(f"{len(files)} programmes\n\n| Word errors | | On their word | Within two words | Elsewhere | Left out |")
        print("|--:|---|--:|--:|--:|--:|")
        for rate in ERROR_RATES:
            counts = sum((outcomes(words, rate, random.Random(n)) for n, words in enumerate(programmes)), Counter())
            for name in ("Corrections", "Notes"):
                shares = (counts[name, each] / EDITS / len(files) for each in ("right", "beside", "wrong", "waiting"))
                print(f"| {rate:.0%} | {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main()
