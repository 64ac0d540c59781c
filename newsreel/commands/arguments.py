"""Checks arguments that several commands take."""

from argparse import Namespace
from pathlib import Path

from analysis.errors import NewsreelError


def language_in(arguments: Namespace) -> str:
    return language_named(arguments.language) if arguments.language else ""


def language_named(name: str) -> str:
    from analysis.text.language import language_code

    if code := language_code(name):
        return code
    raise NewsreelError(f"{name!r} is not a language. Give a name or a code, such as Spanish or es.")


def existing(path: Path) -> Path:
    if not path.is_file():
        raise NewsreelError(f"{path} is {'not a file' if path.exists() else 'not there'}.")
    return path
