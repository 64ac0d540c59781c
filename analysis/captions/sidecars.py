"""Pairs media with the captions and scripts that lie beside them under the same name."""

import re
from pathlib import Path

from analysis.captions.formats import is_captions
from analysis.documents.listings import folded, listing_of
from analysis.media.probe import MEDIA_SUFFIXES
from analysis.text.language import language_code

SCRIPT_SUFFIX = ".txt"
_QUALIFIER = re.compile(
    r"cc\d*|sdh|hi|forced|default|auto|orig|live|align|captions?|subs?|subtitles?|script|transcript"
)


def sidecars_of(media_path: Path) -> list[Path]:
    """`name.srt`, `name.en.vtt`, `name.cc5.srt`, `name.mp4.srt` and `name.txt`, the likeliest transcript first."""
    found = [path for path in _namesakes(media_path) if _is_written(path) and media_path.name in _owners(path)]

    def rank(path: Path) -> tuple[bool, bool, bool, str]:
        qualifiers = folded(path.stem).removeprefix(folded(media_path.stem)).split(".")
        foreign = any(language_code(part) not in ("", "en") for part in qualifiers)
        return path.suffix.lower() == SCRIPT_SUFFIX, "forced" in qualifiers, foreign, path.name

    return sorted(found, key=rank)


def media_of(caption_path: Path) -> Path | None:
    """The recording that a caption file or script belongs to. Of several formats of it, the first by name."""
    owners = _owners(caption_path) if _is_written(caption_path) else []
    return caption_path.with_name(owners[0]) if owners else None


def _is_written(path: Path) -> bool:
    return path.suffix.lower() == SCRIPT_SUFFIX or is_captions(path)


def _owners(written: Path) -> list[str]:
    """The media with the longest name that leaves only qualifiers: `a.part2.srt` is not for `a.mp4`."""
    media = [path for path in _namesakes(written) if path.suffix.lower() in MEDIA_SUFFIXES]
    name = folded(written.stem)
    while True:
        if owners := [path.name for path in media if name in (folded(path.stem), folded(path.name))]:
            return owners
        name, _, qualifier = name.rpartition(".")
        if not name or not (_QUALIFIER.fullmatch(qualifier) or language_code(qualifier.removesuffix("-orig"))):
            return []


def _namesakes(path: Path) -> list[Path]:
    return [path.with_name(name) for name in listing_of(path.parent).namesakes(path.name)]
