"""Tells a model's files from those that a full disk or a broken copy has cut short."""

import json
import os
import struct
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_SIZES = ".sizes.json"


def seal(folder: Path) -> None:
    """Notes the size of each file, once it is safely on the disk."""
    sizes = {}
    for file in _files_in(folder):
        with file.open("rb") as opened:
            os.fsync(opened.fileno())
        sizes[str(file.relative_to(folder))] = file.stat().st_size
    (folder / _SIZES).write_text(json.dumps(sizes))


def is_whole(folder: Path) -> bool:
    """A folder with no note of its sizes, as earlier versions made them, is examined and then given one."""
    try:
        sizes = json.loads((folder / _SIZES).read_bytes())
    except (OSError, ValueError):
        if not (files := _files_in(folder)) or not all(map(reads_to_its_end, files)):
            return False
        with suppress(OSError):  # the models may be another user's
            seal(folder)
        return True
    return all((folder / name).is_file() and (folder / name).stat().st_size == size for name, size in sizes.items())


def reads_to_its_end(file: Path) -> bool:
    """Says whether a file holds all that its own format announces."""
    try:
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        elif file.suffix == ".onnx":
            return _onnx_is_whole(file)
        elif file.suffix == ".safetensors":
            from safetensors import safe_open

            safe_open(file, "numpy")
        elif file.name == "model.bin":
            with file.open("rb") as opened:
                _walk_ctranslate(opened)
    except (MemoryError, ImportError, PermissionError):
        raise
    except Exception:  # each library has its own
        return False
    return True


def _files_in(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*") if file.is_file() and file.name != _SIZES]


def _onnx_is_whole(file: Path) -> bool:
    import onnx

    model = onnx.load(file, load_external_data=False)
    places = ({entry.key: entry.value for entry in tensor.external_data} for tensor in model.graph.initializer)
    return bool(model.opset_import) and all(
        int(place["offset"]) + int(place["length"]) <= file.with_name(place["location"]).stat().st_size
        for place in places
        if place
    )


def _walk_ctranslate(file: BinaryIO) -> None:
    """Passes over each variable and alias of a CTranslate2 model, and raises if the file ends first."""

    def number(code: str) -> int:
        return int(struct.unpack(code, file.read(struct.calcsize(code)))[0])

    def skip(length: int) -> None:
        if file.seek(length, os.SEEK_CUR) > os.fstat(file.fileno()).st_size:
            raise EOFError

    skip(4)  # the format's version
    skip(number("H") + 4)  # the model's name and revision
    for _ in range(number("I")):
        skip(number("H"))  # the variable's name
        skip(4 * number("B") + 1)  # its shape and type
        skip(number("I"))
    for _ in range(2 * number("I")):
        skip(number("H"))
