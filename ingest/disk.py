"""Room on the archive's disk. A full one is noticed, if possible, before the database runs out of room too."""

import errno
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from analysis.errors import NewsreelError

RESERVE = 100_000_000  # bytes left for the database and the index


class DiskFull(NewsreelError):
    def __init__(self) -> None:
        super().__init__("The archive's disk is full. Nothing is lost: free some space, and the work can go on.")


def check_room(needed: int = 0) -> None:
    if not settings.READ_ONLY and shutil.disk_usage(settings.HOME).free < needed + RESERVE:
        raise DiskFull


def is_full_disk(error: BaseException | None) -> bool:
    """SQLite, Tantivy and FFmpeg each report it in their own way."""
    if error is None:
        return False
    return (
        isinstance(error, DiskFull)
        or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or any(sign in str(error) for sign in ("disk is full", "No space left"))
        or is_full_disk(error.__cause__)
    )


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yields a folder on the archive's own disk, so that a file moves into the archive without being copied."""
    parent = Path(tempfile.gettempdir()) if settings.READ_ONLY else settings.HOME / "tmp"
    parent.mkdir(exist_ok=True)
    # NFS refuses to remove a folder while a file in it is open, which must not fail work that is done.
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)
