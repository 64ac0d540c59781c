"""Scores events by B-cubed, in several orders of arrival, and times the grouping of a story as the archive grows.

python -m benchmarks.events DATA_FOLDER [--split tune] [--orders 2]
python -m benchmarks.events DATA_FOLDER --sizes 1000 10000 100000
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from analysis.events.clustering import clusters
from analysis.events.same_event import Report, chances
from benchmarks.event_data import SETS, b_cubed, cnn, labels_of, reports_of, wikinews
from benchmarks.labelled import Split
from newsreel.archive import open_archive

SMALL = 10  # stories in a small archive
TIMED = 100  # stories at each size
FIRST_DAY = 150_000  # in 2010


def in_order(reports: Sequence[Report], order: Sequence[int]) -> list[str]:
    from benchmarks import event_archive

    event_archive.clear()
    return [event for _, event in sorted(zip(order, event_archive.grouped([reports[at] for at in order]), strict=True))]


def in_small_archives(reports: Sequence[Report], truth: Sequence[str]) -> tuple[float, float]:
    """Returns precision and F1 if each run of a few stories, in order of date, is an archive of its own."""
    order = sorted(range(len(reports)), key=lambda at: reports[at].day or 0)
    runs = [order[first : first + SMALL] for first in range(0, len(order), SMALL)]
    found = [(run[0], group) for run in runs for group in labels_of(clusters(chances([reports[at] for at in run])))]
    return b_cubed([(run[0], truth[at]) for run in runs for at in run], found)[::2]


def score(data: Path, split: Split, orders: int) -> None:
    print("| Set | Stories | Events | All alone | At once | In order: P | R | F1 | Shuffled: F1 | Agreement ", end="")
    print(f"| In tens: P | F1 |\n|---{'|--:' * 11}|")
    for name, load in (SETS | {"Wikinews alone": wikinews}).items():
        if not (stories := load(data, split)):
            continue
        reports, truth, rows = reports_of(stories), [story.event for story in stories], range(len(stories))
        first = in_order(reports, sorted(rows, key=lambda at: reports[at].day or 0))
        shuffled = [in_order(reports, random.Random(seed).sample(rows, len(rows))) for seed in range(orders)]
        figures = [b_cubed(truth, each)[2] for each in (rows, labels_of(clusters(chances(reports))))]
        spread = [b_cubed(truth, each)[2] for each in shuffled] or [0]
        agreement = min((b_cubed(first, each)[2] for each in shuffled), default=0)
        cells = " | ".join(f"{figure:.3f}" for figure in (*figures, *b_cubed(truth, first)))
        small = " | ".join(f"{figure:.3f}" for figure in in_small_archives(reports, truth))
        print(
            f"| {name} | {len(truth)} | {len(set(truth))} | {cells} "
            f"| {min(spread):.3f} to {max(spread):.3f} | {agreement:.3f} | {small} |",
            flush=True,
        )


def scale(data: Path, sizes: Sequence[int]) -> None:
    """The archive holds copies of CNN's articles, each copy with other names, so every story has many look-alikes."""
    from benchmarks import event_archive

    stories = cnn(data, "tune")
    reports, events = reports_of(stories), [story.event for story in stories]
    print(f"| CPU ms for a story, among | {' | '.join(f'{size:,}' for size in sizes)} |\n|---{'|--:' * len(sizes)}|")
    for name, days in (("A week for each copy", 7), ("All of one day", 0), ("Undated", None)):
        event_archive.clear()
        copies, cells = 0, []
        for size in sorted(sizes):
            while True:
                day = None if days is None else FIRST_DAY + days * copies
                copy = [event_archive.look_alike(report, copies, day) for report in reports]
                copies += 1
                if (copies - 1) * len(copy) >= size:
                    break
                event_archive.fill(copy, events)
            began = time.process_time()
            event_archive.grouped(copy[:TIMED])
            cells.append(f"{1000 * (time.process_time() - began) / TIMED:.0f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    parser.add_argument("--orders", type=int, default=3, help="how many shuffled orders to try")
    parser.add_argument("--sizes", type=int, nargs="+", help="time the grouping among this many stories")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["NEWSREEL_HOME"] = home
        os.environ.pop("DATABASE_URL", None)  # it empties the archive that it is given
        open_archive()
        if arguments.sizes:
            scale(arguments.data, arguments.sizes)
        else:
            score(arguments.data, arguments.split, arguments.orders)


if __name__ == "__main__":
    main()
