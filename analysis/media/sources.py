"""Says where a recording's media lies: in one file, or in several that are read as one."""

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

_BUFFER_BYTES = 1 << 18


@dataclass(frozen=True)
class _Parts:
    files: tuple[Path, ...]

    @property
    def name(self) -> str:
        return self.files[0].name


class Concatenation(_Parts):
    """These files are one stream that was cut at any byte, as a DVD's title is."""


class Atoms(_Parts):
    """Each of these files holds one track, the pictures first. A sound track's index is the place of its file."""


Source = Path | Concatenation | Atoms


def first_file(source: Source) -> Path:
    return source if isinstance(source, Path) else source.files[0]


def size_of(source: Source) -> int:
    files = source.files if isinstance(source, Concatenation) else [first_file(source)]
    return sum(file.stat().st_size for file in files)


def open_bytes(source: Source) -> BinaryIO:
    if isinstance(source, Concatenation):
        return io.BufferedReader(_EndToEnd(source.files), _BUFFER_BYTES)
    return first_file(source).open("rb")


class _EndToEnd(io.RawIOBase):
    """It keeps no file open between reads, since PyAV does not close what it is given."""

    def __init__(self, files: tuple[Path, ...]) -> None:
        self.name = str(files[0])
        self._sizes = [(file, file.stat().st_size) for file in files]
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        bases = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: sum(size for _, size in self._sizes)}
        self._position = max(0, bases[whence] + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        offset = self._position
        for path, size in self._sizes:
            if offset < size:
                with path.open("rb", buffering=0) as file:
                    file.seek(offset)
                    count = file.readinto(memoryview(buffer)[: size - offset])
                self._position += count
                return count
            offset -= size
        return 0
