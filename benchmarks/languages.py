"""Measures how well the language of a short text is identified, against CLD2 where pycld2 is installed."""

import gettext
import random
import re
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import django

from analysis.text.language import language_code, language_of

Cases = list[tuple[str, str]]  # texts with their languages
DRAWS = 20  # from each programme or language
MIN_MESSAGES = 20  # of a language, for it to be measured


def stretches(text: str, words: int, count: int) -> list[str]:
    every = text.split()
    return [" ".join(every[at : at + words]) for at in random.choices(range(max(1, len(every) - words)), k=count)]


def translated_messages() -> dict[str, list[str]]:
    """Returns the plain sentences of Django's own translations, by locale."""
    found: dict[str, list[str]] = {}
    for file in sorted(Path(django.__file__).parent.rglob("django.mo")):
        with file.open("rb") as opened:
            catalogue = vars(gettext.GNUTranslations(opened))["_catalog"]
        plain = [english for english in catalogue if re.fullmatch(r"(\w+[ ,.]+){6,}", str(english))]
        found.setdefault(file.parents[1].name, []).extend(catalogue[key] for key in plain if catalogue[key] != key)
    return {locale: texts for locale, texts in found.items() if len(texts) >= MIN_MESSAGES and language_code(locale)}


def cases(data: Path) -> dict[str, Cases]:
    files = sorted(data.glob("captions/newscasts/*.srt"))
    captions = [re.sub(r"(?m)^\d+$|^.*-->.*$", "", file.read_text(errors="ignore")) for file in files]
    spoken = [line.split("\t") for line in (data / "speech/languages/refs.tsv").read_text().splitlines()]
    messages, found = translated_messages(), {}
    for words in (3, 6, 12, 100):
        found[f"US captions, {words} words"] = [
            (cut, "en") for text in captions for cut in stretches(text, words, DRAWS)
        ]
    for words in (3, 6, 12):
        found[f"FLEURS, 5 languages, {words} words"] = [
            (cut, name.split("-")[1]) for name, text in spoken for cut in stretches(text, words, 4)
        ]
    for count in (1, 10):
        found[f"Django's messages, {len(messages)} locales, {count} at a time"] = [
            (" ".join(random.sample(texts, count)), language_code(locale))
            for locale, texts in messages.items()
            for _ in range(DRAWS)
        ]
    return found


def cld2(text: str) -> str:
    import pycld2

    reliable, _, ranked = pycld2.detect("".join(filter(str.isprintable, text)), isPlainText=True)
    return language_code(ranked[0][1]) if reliable else ""


def scores(identify: Callable[[str], str], texts: Cases) -> str:
    answers = [(identify(text), code) for text, code in texts]
    right, wrong = sum(said == code for said, code in answers), sum(said not in ("", code) for said, code in answers)
    return f"{right / len(texts):.1%} | {wrong / len(texts):.1%}"


def main(data: Path) -> None:
    random.seed(2)
    began = time.process_time()
    language_of("The first text loads the model.")
    print(f"The first text of a process takes {time.process_time() - began:.2f} s.\n")
    systems = {"Newsreel": language_of} | ({"CLD2": cld2} if find_spec("pycld2") else {})
    print("| text | cases |", " | ".join(f"{name}: right | wrong" for name in systems), "|")
    print("|---" * (2 + 2 * len(systems)) + "|")
    for name, texts in cases(data).items():
        print(f"| {name} | {len(texts):,} |", " | ".join(scores(each, texts) for each in systems.values()), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
