"""Converts a model's published files once, and keeps the result for all archives. The download is not kept."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from analysis.errors import NewsreelError
from analysis.pretrained.catalogue import Model
from analysis.pretrained.download import Download, DownloadFailed, download, download_in


class ModelUnavailable(NewsreelError):
    def __init__(self, model: Model, cause: object) -> None:
        super().__init__(
            f"The model {model.source} could not be fetched ({cause}). To supply it yourself, put its published "
            f"files in the folder {_supplied(model)}, or set NEWSREEL_MODELS to a copy of another machine's."
        )


def models_folder() -> Path:
    return Path(os.environ.get("NEWSREEL_MODELS") or user_cache_path("newsreel") / "models").expanduser()


def converted(model: Model, form: str, convert: Callable[[Path, Path], None]) -> Path:
    """The folder that `convert(published, target)` filled. Give a changed converter a new `form`."""
    name = _versioned_name(model)
    target = models_folder() / "converted" / f"{name}.{form}"
    if target.is_dir():
        return target
    with _workshop(name) as scratch:
        if not target.is_dir():
            published, new = _published(model, scratch), scratch / "converted"
            print(f"Converting {model.source}.", file=sys.stderr)
            new.mkdir()
            convert(published, new)
            target.parent.mkdir(exist_ok=True)
            new.rename(target)
    return target


def fetches_under_way() -> list[Download]:
    """In any process that shares the models. One that is being converted has all its megabytes done."""
    found = ((folder, download_in(folder)) for folder in sorted(models_folder().glob("unfinished/*/")))
    return [state for folder, state in found if state and not _is_free(_lock_of(folder))]


def _published(model: Model, scratch: Path) -> Path:
    for folder in (_as_folder(model), _supplied(model)):
        if folder.is_dir():
            return folder
    try:
        return download(model, scratch)
    except DownloadFailed as error:
        raise ModelUnavailable(model, error) from error


@contextmanager
def _workshop(name: str) -> Iterator[Path]:
    """An empty folder that one process has at a time, and that is gone afterwards."""
    folder = models_folder() / "unfinished" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = _lock_of(folder)
    if not _is_free(lock):
        print(f"Waiting for {name.replace('--', '/')}, which is being fetched.", file=sys.stderr)
    with lock:
        shutil.rmtree(folder, ignore_errors=True)  # a killed process leaves it behind
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _lock_of(folder: Path) -> FileLock:
    return FileLock(f"{folder}.lock")


def _is_free(lock: FileLock) -> bool:
    try:
        with lock.acquire(blocking=False):
            return True
    except Timeout:
        return False


def _versioned_name(model: Model) -> str:
    folder = _as_folder(model).resolve()
    if not folder.is_dir():
        return _supplied(model).name
    # A user's folder may be overwritten by the next fine-tune.
    stamp = [(str(file), file.stat().st_mtime_ns) for file in sorted(folder.iterdir())]
    return f"{folder.name}-{hashlib.sha256(repr(stamp).encode()).hexdigest()[:12]}"


def _as_folder(model: Model) -> Path:
    return Path(model.source).expanduser()


def _supplied(model: Model) -> Path:
    return models_folder() / model.source.replace("/", "--").replace("==", "-")
