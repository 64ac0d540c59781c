"""Takes in the files of a folder, once each has stopped growing. It polls, which also works on network drives."""

import logging
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from django.db.models import Q
from pydantic import TypeAdapter

from analysis.documents.manifests import is_manifest, manifest_notes, manifest_problems
from analysis.errors import NewsreelError
from ingest.intake.advice import skipped_files
from ingest.intake.files import files_in, kind_of, readable
from ingest.intake.provenance import copies_described_by
from ingest.intake.registration import take_in
from ingest.models import Phase
from ingest.queue import jobs
from library.models import Copy, Original, Preference

log = logging.getLogger(__name__)
SETTLE = 5.0  # seconds for which a file must stay as it is
RETRY = 60.0  # seconds until a file that could not be taken is tried again, since a drive may have been at fault
MOST_PROBLEMS = 100  # shown for one folder


class Watched(NamedTuple):
    folder: str
    problems: list[str]  # with files that have no job to fail in
    notes: tuple[str, ...] = ()  # on manifests' columns that were not used, which is no fault


_WATCHED = TypeAdapter(list[Watched])


class _Seen(NamedTuple):
    state: tuple[int, int, int]  # the time of the last change tells of mended permissions
    since: float
    problems: list[str] | None = None  # None until it has been handled
    skipped: bool = False
    refused: bool = False
    notes: tuple[str, ...] = ()


def watched_folders() -> list[Watched]:
    """Returns the folders as the site's latest scan left them."""
    return _WATCHED.validate_json(Preference.read("folders") or "[]")


def scan_all(watchers: Iterable["Watcher"]) -> None:
    if (scanned := [watcher.scan() for watcher in watchers]) != watched_folders():
        Preference.write("folders", _WATCHED.dump_json(scanned).decode())


class Watcher:
    def __init__(self, folder: Path, language: str = "", settle: float = SETTLE) -> None:
        self.folder, self._language, self._settle = folder, language, settle
        self._seen: dict[Path, _Seen] = {}

    def scan(self) -> Watched:
        seen: dict[Path, _Seen] = {}
        closed: list[OSError] = []
        for path in files_in(self.folder, closed.append):
            try:
                status = path.stat()
            except OSError:
                continue
            state, now = (status.st_size, status.st_mtime_ns, status.st_ctime_ns), time.monotonic()
            before = self._seen.get(path)
            seen[path] = before if before and before.state == state else _Seen(state, now)
            waited = now - seen[path].since
            if (seen[path].problems is None and waited >= self._settle) or (seen[path].refused and waited >= RETRY):
                seen[path] = self._handled(path, seen[path]._replace(since=now, refused=False))
        self._seen = seen
        problems = [f"{error.filename} cannot be read: {error.strerror}." for error in closed]
        problems += skipped_files([path for path, each in seen.items() if each.skipped])
        problems += [problem for each in seen.values() for problem in each.problems or ()]
        notes = [readable(note) for each in seen.values() for note in each.notes][:MOST_PROBLEMS]
        return Watched(readable(str(self.folder)), list(map(readable, problems[:MOST_PROBLEMS])), tuple(notes))

    def _handled(self, path: Path, seen: _Seen) -> _Seen:
        problems = []
        try:
            if kind_of(path):
                self._take(path)
            elif is_manifest(path):
                problems, seen = self._apply_manifest(path), seen._replace(notes=tuple(manifest_notes(path)))
            else:
                seen = seen._replace(skipped=True)
        except NewsreelError as error:
            problems, seen = [str(error)], seen._replace(refused=True)
        for problem in problems if problems != seen.problems else ():
            log.warning("%s", problem)
        return seen._replace(problems=problems)

    def _take(self, path: Path) -> None:
        copy = Copy.objects.filter(location=Copy.location_of(path), original__jobs__phase=Phase.READ).first()
        if not (copy and copy.is_intact() and self._language in ("", copy.original.language)):
            take_in(path, self.folder, language=self._language)

    def _apply_manifest(self, path: Path) -> list[str]:
        status = path.stat()
        written = datetime.fromtimestamp(max(status.st_mtime, status.st_ctime), UTC)
        below = Original.objects.filter(copies__in=copies_described_by(path), deleted=False)
        # A time in the future was written before the clock was set back.
        earlier = Q(jobs__updated_at__lt=written) | Q(jobs__updated_at__gt=datetime.now(UTC))
        for original in below.filter(earlier, jobs__phase=Phase.READ).distinct():
            jobs.enqueue(original, Phase.READ)
        return manifest_problems(path)
