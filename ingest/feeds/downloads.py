"""Downloads a large file, going on from where an earlier try ended."""

import os
import re
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

from django.conf import settings
from urllib3.util import Url

from ingest.disk import check_room
from ingest.feeds.addresses import FeedError
from ingest.feeds.client import Answer, Refused, TooBig, get

MAX_EPISODE_BYTES = 4_000_000_000
TURN_SECONDS = 3600.0  # after this long a download makes way for others, and goes on later
Report = Callable[[int, int | None], None]
"""Takes the bytes that have arrived, and how many there will be if that is known. It may raise, to stop."""


class _CannotResume(FeedError):
    def __init__(self) -> None:
        super().__init__("The server sent another part of the file than was asked for.")


def download(url: Url, may_be_private: bool, file: Path, report: Report) -> None:
    """What `file` holds already is kept if the server shows that it still has the same version."""
    try:
        _download(url, may_be_private, file, report)
    except _CannotResume:
        file.unlink(missing_ok=True)
        _download(url, may_be_private, file, report)
    except TooBig:
        file.unlink(missing_ok=True)
        raise


def _download(url: Url, may_be_private: bool, file: Path, report: Report) -> None:
    note = file.with_name("version")  # it holds the size of the whole and its validator
    size, _, validator = (note.read_text(errors="replace") if note.exists() else "").partition(" ")
    held = file.stat().st_size if file.exists() and validator else 0
    if held and str(held) == size:
        return
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={held}-", "If-Range": validator} if held else {})
    try:
        with get(url, may_be_private, headers, TURN_SECONDS) as answer:
            if answer.response.status == HTTPStatus.OK:
                held, total = 0, None if answer.is_compressed else answer.response.length_remaining
            else:
                total = _size_of_whole(answer, held)
                # Some servers send the range whatever If-Range says, and adverts differ between downloads.
                if held and (size not in ("", str(total)) or _validator(answer) not in ("", validator)):
                    raise _CannotResume
            if not held:
                file.unlink(missing_ok=True)
                note.write_text(f"{total or ''} {_validator(answer)}")
            _append(answer, file, total, report)
    except Refused as error:
        if held and error.status in (HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, HTTPStatus.PRECONDITION_FAILED):
            raise _CannotResume from error
        raise


def _size_of_whole(answer: Answer, held: int) -> int:
    part = re.fullmatch(r"bytes (\d{1,18})-\d+/(\d{1,18})", answer.header("Content-Range"))
    if not part or int(part[1]) != held or answer.is_compressed:
        raise _CannotResume
    return int(part[2])


def _validator(answer: Answer) -> str:
    """Returns what names this version byte for byte, which a weak ETag does not."""
    etag = answer.header("ETag")
    return "" if answer.is_compressed or etag.startswith("W/") else etag or answer.header("Last-Modified")


def _append(answer: Answer, file: Path, total: int | None, report: Report) -> None:
    limit = min(MAX_EPISODE_BYTES, settings.MAX_UPLOAD_BYTES)
    with file.open("ab") as output:
        for chunk in answer.chunks(limit, output.tell()):
            check_room(max(len(chunk), (total or 0) - output.tell()))
            output.write(chunk)
            output.flush()
            report(output.tell(), total)
        os.fsync(output.fileno())
        if total is not None and output.tell() != total:
            raise FeedError(f"The answer from {answer.route.end.host} broke off, or was damaged.")
