"""Keeps slow results, such as recognised speech, between runs of a benchmark."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


def kept(form: type[T], file: Path, make: Callable[[], T]) -> T:
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(TypeAdapter(form).dump_json(make()))
    return TypeAdapter(form).validate_json(file.read_bytes())
