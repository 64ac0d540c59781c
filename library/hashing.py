"""Canonical JSON, and hashes of it that stay the same when a type is renamed or gains a field with a default."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import MISSING, Field, fields, is_dataclass
from typing import Any

from analysis.pretrained.catalogue import Model
from analysis.pretrained.store import revision_of


def canonical_json(value: object) -> str:
    return json.dumps(_plain(value), sort_keys=True, separators=(",", ":"))


def content_hash(*parts: object) -> str:
    return checksum(canonical_json(parts))


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def recipe_of(version: int, models: Iterable[Model]) -> str:
    """Returns the part of a stamp that changes with Newsreel and its settings, whatever the recording."""
    return canonical_json({"version": version, "models": {model.source: revision_of(model) for model in models}})


def _plain(value: Any) -> object:
    """Returns lists and dictionaries, without the fields that hold their defaults. Named tuples must be flat."""
    if isinstance(value, tuple) and (defaults := getattr(value, "_field_defaults", None)) is not None:
        names, end = value._fields, len(value)  # type: ignore[attr-defined]
        while end and defaults.get(names[end - 1], MISSING) == value[end - 1]:
            end -= 1
        return value[:end]
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if is_dataclass(value):
        own = ((field, getattr(value, field.name)) for field in fields(value))
        return {field.name: _plain(item) for field, item in own if item != _default(field)}
    return value


def _default(field: Field[Any]) -> object:
    return field.default if field.default_factory is MISSING else field.default_factory()
