"""Checks training data against sources.toml, and records the checksums of the weight files that ship.

After training, `python -m benchmarks.training.sources` writes those checksums to weights.sha256.
"""

import hashlib
import os
import sys
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

ROOT = Path(__file__).parents[2]
TABLE_FILE = Path(__file__).with_suffix(".toml")
RECORD_FILE = Path(__file__).with_name("weights.sha256")
LEARNT_PACKAGES = ("analysis", "search")  # in which every file that is not code is a weight file


class DataSet(BaseModel, extra="forbid"):
    files: list[str]  # patterns, under the data folder
    maker: str
    licence: str
    copied_from: list[str] = []
    sha256: str = ""
    non_commercial: bool = False

    def paths(self, data: Path) -> list[Path]:
        return sorted({path for pattern in self.files for path in data.glob(pattern)}, key=Path.as_posix)


class Script(BaseModel, extra="forbid"):
    reads: list[str]  # names of sets
    writes: list[str]  # paths in the repository


class Table(BaseModel, extra="forbid"):
    sets: dict[str, DataSet]
    scripts: dict[str, Script]


class UnfitDataError(SystemExit):
    """Ends a script with a message in place of a traceback."""


def table(file: Path = TABLE_FILE) -> Table:
    return Table.model_validate(tomllib.loads(file.read_text(encoding="utf-8")))


def listing(paths: Iterable[Path], folder: Path) -> str:
    """Returns what `sha256sum` prints for the files, when it is run in the folder."""
    return "".join(
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(folder).as_posix()}\n" for path in paths
    )


def verified_files(data: Path, script: str, sources: Table) -> list[Path]:
    """Returns the files that a script may learn from, if they are the recorded ones and their terms allow it."""
    if script not in sources.scripts:
        raise UnfitDataError(f"Name the sets that {script} reads in {TABLE_FILE.name}.")
    files = []
    for name in sources.scripts[script].reads:
        data_set = sources.sets[name]
        if data_set.non_commercial:
            raise UnfitDataError(f"The set {name} is for non-commercial use, so no weights may be learnt from it.")
        if not (paths := data_set.paths(data)):
            raise UnfitDataError(f"The set {name} is missing: {data} has no {' or '.join(data_set.files)}.")
        if (found := hashlib.sha256(listing(paths, data).encode()).hexdigest()) != data_set.sha256:
            raise UnfitDataError(f"The set {name} is not the one in {TABLE_FILE.name}: its checksum is {found}.")
        files += paths
    return files


def checked(data: Path | str, script: str, table_file: Path = TABLE_FILE) -> Path:
    """Verifies a script's sets, and from then on ends the process if it opens any other file of the data folder.

    The scripts share their loaders with the benchmarks, which may read what must not be learnt from.
    """
    folder = Path(data).absolute()
    allowed = set(verified_files(folder, script, table(table_file)))

    def refuse_others(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = Path(os.fsdecode(arguments[0])).absolute()
            if path.is_relative_to(folder) and path not in allowed:
                raise UnfitDataError(f"{path} is in none of the sets that {table_file.name} lists for {script}.")

    sys.addaudithook(refuse_others)
    return folder


def weight_files() -> list[Path]:
    found = (path for package in LEARNT_PACKAGES for path in (ROOT / package).rglob("[!.]*") if path.is_file())
    return sorted((path for path in found if path.suffix not in (".py", ".pyc")), key=Path.as_posix)


if __name__ == "__main__":
    RECORD_FILE.write_text(listing(weight_files(), ROOT), encoding="utf-8")
