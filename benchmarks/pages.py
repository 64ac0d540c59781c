"""Times the pages other than results on an archive of 1,000 hours.

python -m benchmarks.pages DATA_FOLDER [--archive FOLDER] [--hours N]

The archive is built once, untimed, and reused.
"""

import argparse
import gc
import os
import statistics
import tempfile
import time
from pathlib import Path

from newsreel.archive import open_archive

ROUNDS = 15
MIN_HOURS = 8  # the recordings that are published, and one copy to hold the events


def pages() -> dict[str, str]:
    from benchmarks.pages_archive import CLIP, LARGE_EVENT, LONG, SPEECH, person

    return {
        "Home, on a day of 72 hours": "/",
        "That day in five minutes": "/day/skim/",
        "Event of 2,000 stories": f"/events/{LARGE_EVENT}/",
        "Its timeline, which loads after it": f"/events/{LARGE_EVENT}/telling/",
        "Browse": "/browse/",
        "All people": "/browse/person/",
        "The person with the most stories": f"/person/?name={person(1)}",
        "A search of their soundbites": f"/person/{person(1)}/?view=said&q=bridges",
        "Recordings": "/recordings/",
        "Recordings by name, a later page": "/recordings/?sort=name&page=20",
        "Story in a one-minute clip": f"/r/{CLIP}/?t=30",
        "Story in a three-hour programme": f"/r/{LONG}/?t=9000",
        "Three-hour speech that is one story": f"/r/{SPEECH}/?t=9000",
        "Three-hour programme as a whole": f"/r/{LONG}/",
        "Its outline": f"/r/{LONG}/?view=outline",
        "Collections": "/collections/",
        "Collection of 50 clips": "/collections/1/",
        "Edit history": "/history/",
        "Backlog": "/activity/",
    }


def measure(path: str) -> tuple[list[float], int, int]:
    """Milliseconds for each round through all the middleware, then the SQL queries and bytes of one."""
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(SERVER_NAME="localhost")
    client.get(path)
    with CaptureQueriesContext(connection) as queries:
        response = client.get(path)
    assert response.status_code == 200, path
    gc.freeze()  # as `newsreel serve` does once it is warm
    count, times = len(queries), []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        client.get(path)
        times.append(1000 * (time.perf_counter() - began))
    return times, count, len(response.content)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--archive", type=Path, default=Path(tempfile.gettempdir(), "newsreel-pages"))
    parser.add_argument("--hours", type=int, default=1000)
    arguments = parser.parse_args()
    if arguments.hours < MIN_HOURS:
        parser.error(f"The smallest archive has {MIN_HOURS} hours.")
    os.environ["NEWSREEL_HOME"] = str(arguments.archive / f"{arguments.hours}-hours")
    for name in ("DATABASE_URL", "NEWSREEL_INDEX"):  # never a real archive
        os.environ.pop(name, None)
    open_archive()
    from benchmarks.pages_archive import build, size

    build(arguments.data, arguments.hours)
    print(f"{size()}\n\n| Page | Median, ms | Slowest, ms | SQL queries | HTML, kB |\n|---|--:|--:|--:|--:|")
    for name, path in pages().items():
        times, queries, length = measure(path)
        print(f"| {name} | {statistics.median(times):.0f} | {max(times):.0f} | {queries} | {length / 1000:.0f} |")


if __name__ == "__main__":
    main()
