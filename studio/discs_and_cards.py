"""Makes recordings that lie in several files, as DVDs, P2 cards and Avid keep them."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
from numpy.typing import NDArray

from studio.synthetic_media import Audio, Video, write_media

_SECTOR_BYTES = 2048


def write_title(folder: Path, video: Video, sound: NDArray[Any], cuts: Sequence[float], title: int = 1) -> list[Path]:
    """Writes a DVD's title, and cuts it into parts at these shares of its size."""
    folder.mkdir(parents=True, exist_ok=True)
    whole = write_media(folder / "whole", video, Audio(sound, "ac3", 48_000), container="dvd")
    content = whole.read_bytes()
    whole.unlink()
    edges = [round(share * len(content) / _SECTOR_BYTES) * _SECTOR_BYTES for share in (0, *cuts, 1)]
    paths = [folder / f"VTS_{title:02}_{number}.VOB" for number in range(1, len(edges))]
    for path, (start, end) in zip(paths, pairwise(edges), strict=True):
        path.write_bytes(content[start:end])
    return paths


def write_atom(path: Path, track: Video | NDArray[Any], of_clip: Path | None = None) -> Path:
    """Writes one track as OP-Atom. FFmpeg gives each file a new material package, unless it is `of_clip`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_media(path, track if isinstance(track, Video) else Audio(track, "pcm_s16le", 48_000), container="mxf_opatom")
    if of_clip:
        path.write_bytes(path.read_bytes().replace(_material_package(path), _material_package(of_clip)))
    return path


def _material_package(path: Path) -> bytes:
    with av.open(f"file:{path}") as container:
        return bytes.fromhex(container.metadata["material_package_umid"].removeprefix("0x"))
