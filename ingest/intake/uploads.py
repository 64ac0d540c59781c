"""Keeps uploaded files in the archive's home."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from django.conf import settings
from pathvalidate import sanitize_filename

from analysis.errors import NewsreelError
from ingest.disk import DiskFull, check_room, is_full_disk, scratch_folder
from ingest.intake.registration import Arrival, take_in
from library.models import Original

ABANDONED_AFTER = 600  # seconds


class TooLarge(NewsreelError):
    def __init__(self) -> None:
        super().__init__(
            f"Uploads are limited to {settings.MAX_UPLOAD_BYTES / 1e9:g} GB. Use `newsreel ingest` for a larger file."
        )


class BrokenUpload(NewsreelError):
    pass


def store_upload(name: str, chunks: Iterable[bytes], size: int, language: str = "") -> Arrival:
    """Streams `size` bytes to disk and queues them ahead of the backlog. Of `name`, only the last part is used."""
    if size > settings.MAX_UPLOAD_BYTES:
        raise TooLarge
    check_room(size)
    name = safe_name(name)
    with scratch_folder() as folder:
        received = folder / "upload"
        checksum = _receive(chunks, received, size)
        known = Original.objects.filter(checksum=checksum, deleted=False).first()
        path = (known.path() if known else None) or _keep(received, name)
    return take_in(path, asked_for=True, urgent=True, language=language)


def clear_abandoned_uploads() -> None:
    """What a killed server left behind. An upload that is under way keeps its file's date fresh."""
    for partial in settings.HOME.glob("tmp/*/upload"):
        if time.time() - partial.stat().st_mtime > ABANDONED_AFTER:
            shutil.rmtree(partial.parent, ignore_errors=True)


def safe_name(name: str) -> str:
    last = Path(name.replace("\\", "/").encode(errors="replace").decode()).name
    stem, suffix = Path(last).stem.lstrip("."), Path(last).suffix[:12]
    return sanitize_filename(
        f"{stem.encode()[:200].decode(errors='ignore') or 'upload'}{suffix}", "_", platform="posix"
    )


def _receive(chunks: Iterable[bytes], target: Path, size: int) -> str:
    digest = hashlib.sha256()
    try:
        with target.open("wb") as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
                if file.tell() > size:
                    break
            if not size or file.tell() != size:
                raise BrokenUpload("The upload was cut short. Send the file again." if size else "The file is empty.")
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise (
            DiskFull() if is_full_disk(error) else BrokenUpload("The upload broke off. Send the file again.")
        ) from error
    return digest.hexdigest()


def _keep(received: Path, name: str) -> Path:
    """Files whose names begin alike share a folder, so that `show.en.srt` lies beside `show.mp4`."""
    family = settings.HOME / "uploads" / hashlib.sha256(name.partition(".")[0].casefold().encode()).hexdigest()[:8]
    latest = max((int(folder.name) for folder in family.glob("[0-9]*")), default=1)
    for number in count(latest):
        target = family / str(number) / name
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            target.touch(exist_ok=False)  # claims the name against another upload
        except FileExistsError:
            continue
        break
    return received.replace(target)
