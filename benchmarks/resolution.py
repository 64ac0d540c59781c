"""Measures whom surnames and spellings are taken for: `python -m benchmarks.resolution DATA_FOLDER`.

It reads an archive of one day's captions, against the labels in labels/names/.
"""

from collections import Counter

from analysis.text.entities.spellings import is_lone, key_of, surname_of
from benchmarks.cable_days import day_arguments, open_day
from benchmarks.labelled import LABELS

OUTCOMES = ("right", "wrong", "left open", "not listed")


def labelled(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (LABELS / "names" / name).read_text().splitlines()]


def outcome(programme: str, at: float, surname: str, meant: list[str]) -> str:
    """`meant` has the spellings of the one who is meant, and is empty if the word is not a person's surname there."""
    from library.models import Recording
    from library.refs import story_at

    story = story_at(Recording.objects.get(name__startswith=programme), at)
    listed = [name.name for name in story.names.filter(kind="person")] if story else []
    keys = {key_of(name, "person") for name in meant}
    bearers = [name for name in listed if surname_of(name) == surname_of(surname)]
    if any(key_of(name, "person") in keys for name in listed):
        return "right"
    return "not listed" if not bearers else "left open" if all(map(is_lone, bearers)) else "wrong"


def surnames(split: str) -> None:
    counts: dict[str, Counter[str]] = {"a person": Counter(), "something else": Counter()}
    for programme, at, surname, *meant in labelled(f"surnames-{split}.tsv"):
        counts["a person" if meant else "something else"][outcome(programme, float(at), surname, meant)] += 1
    print(f"| the word means | uses | {' | '.join(OUTCOMES)} |\n|---|{'--:|' * 5}")
    for title, own in counts.items():
        print(f"| {title} | {own.total()} | {' | '.join(str(own[each]) for each in OUTCOMES)} |")


def spellings(split: str) -> None:
    from library.names.lookup import spelt

    counts: Counter[tuple[str, bool]] = Counter()
    for label, kind, *names in labelled(f"pairs-{split}.tsv"):
        one, other = (spelt(kind, name) for name in names)
        if one and other:
            counts[label, one == other] += 1
    print("\n| near names, both in the archive | pairs | one identity |\n|---|--:|--:|")
    for label, title in (("same", "one name"), ("other", "two names")):
        print(f"| {title} | {counts[label, True] + counts[label, False]} | {counts[label, True]} |")


def main() -> None:
    options = day_arguments(__doc__).parse_args()
    open_day(options)
    surnames(options.split)
    spellings(options.split)


if __name__ == "__main__":
    main()
