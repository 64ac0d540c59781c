"""Times restoring and upgrading an archive of captions, beside the release that made it.

python -m benchmarks.upgrade DATA_FOLDER CHECKOUT_OF_THE_RELEASE [--keep FOLDER]

With --keep, the archives are made once and reused, and only the restoring is timed again.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.timing import command, seconds
from studio.processes import COMMAND, environment, newsreel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("release", type=Path)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()

    def released(home: Path, *words: object) -> None:
        options = {"cwd": arguments.release, "env": environment(home, PYTHONPATH=""), "capture_output": True}
        subprocess.run([*COMMAND, *map(str, words)], check=True, **options)

    with tempfile.TemporaryDirectory() as scratch:
        kept = arguments.keep or Path(scratch)
        old, new = kept / "released", kept / "upgraded"
        if not old.exists():
            released(old, "ingest", *sorted(arguments.data.absolute().glob("captions/news*/*.srt")))
        if not new.exists():
            shutil.copytree(old, new)
            print(f"Opening it for the first time: {command(new, 'status'):.1f} s")
            print(newsreel(new, "upgrade", "--dry-run").stdout, end="")
            print(f"Upgrading it: {command(new, 'upgrade'):.0f} s")
        print(newsreel(new, "status").stdout, end="")
        released(old, "backup", Path(scratch, "old backup"))
        command(new, "backup", Path(scratch, "new backup"))
        before = seconds(released, Path(scratch, "old home"), "restore", Path(scratch, "old backup"))
        after = command(Path(scratch, "new home"), "restore", Path(scratch, "new backup"))
        print(
            f"Restoring: {before:.1f} s with the release, and {after:.1f} s now, or {before / after:.1f} times as fast"
        )


if __name__ == "__main__":
    main()
