"""Takes in the files of a folder, once each has stopped growing. It polls, which also works on network drives."""

import logging
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from analysis.errors import NewsreelError
from analysis.text.manifests import MANIFEST_SUFFIXES, is_manifest, manifest_problems
from ingest import jobs
from ingest.files import files_in, kind_of
from ingest.intake import take_in
from ingest.models import Phase
from library.models import Copy, Original

log = logging.getLogger(__name__)
SETTLE = 5.0  # seconds for which a file must stay as it is


class _Seen(NamedTuple):
    state: tuple[int, int]
    since: float
    handled: bool = False


class Watcher:
    def __init__(self, folder: Path, language: str = "", settle: float = SETTLE) -> None:
        self.folder, self._language, self._settle = folder, language, settle
        self._seen: dict[Path, _Seen] = {}

    def scan(self) -> None:
        seen = {}
        for path in files_in(self.folder):
            if not (kind_of(path) or path.suffix.lower() in MANIFEST_SUFFIXES):
                continue
            try:
                status = path.stat()
            except OSError:
                continue
            state, now = (status.st_size, status.st_mtime_ns), time.monotonic()
            before = self._seen.get(path)
            seen[path] = before if before and before.state == state else _Seen(state, now)
            if status.st_size and not seen[path].handled and now - seen[path].since >= self._settle:
                self._take(path)
                seen[path] = seen[path]._replace(handled=True)
        self._seen = seen

    def _take(self, path: Path) -> None:
        try:
            if not kind_of(path):
                self._apply_manifest(path)
            elif not self._is_taken(path):
                take_in(path, self.folder, language=self._language)
        except NewsreelError as error:
            log.warning("%s", error)

    def _is_taken(self, path: Path) -> bool:
        copy = Copy.objects.filter(location=Copy.location_of(path), original__jobs__phase=Phase.READ).first()
        return bool(copy and copy.is_intact() and self._language in ("", copy.original.language))

    def _apply_manifest(self, path: Path) -> None:
        if not is_manifest(path):
            return
        for problem in manifest_problems(path):
            log.warning("%s", problem)
        status = path.stat()
        written = datetime.fromtimestamp(max(status.st_mtime, status.st_ctime), UTC)
        below = Original.objects.filter(copies__location__startswith=f"{Copy.location_of(path.parent)}/", deleted=False)
        for original in below.filter(jobs__phase=Phase.READ, jobs__updated_at__lt=written).distinct():
            jobs.enqueue(original, Phase.READ)
