"""Builds and opens the archive of one labelled day of cable news."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchmarks.search_data import arguments
from newsreel.archive import open_archive
from studio.processes import start

DAYS = {"tune": "2015-01-01", "test": "2016-01-01"}


def captions_of(data: Path, split: str) -> list[Path]:
    return sorted((data / "captions/newscasts").glob(f"*_{DAYS[split].replace('-', '')}_*.srt"))


def day_arguments(description: str | None) -> ArgumentParser:
    parser = arguments(description)
    parser.add_argument("--split", choices=DAYS, default="test")
    parser.add_argument("--archive", type=Path, help="one that holds just that day's captions")
    return parser


def open_day(options: Namespace) -> None:
    home = options.archive or options.work / f"day-{options.split}"
    if not options.archive:
        assert start(home, "ingest", *captions_of(options.data, options.split)).wait() == 0
    os.environ["NEWSREEL_HOME"] = str(home)
    open_archive()
