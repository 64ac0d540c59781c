"""Reads a recording's metadata from a row of fields, from its file's name and from its container's tags."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from analysis.documents.broadcast_clock import ZONE_FIELD, zone_among
from analysis.documents.dates import BadDate, is_vague, parse_date, zone_in
from analysis.text.language import language_code

_NAMES_OF_FIELD = {
    "source": ("source", "channel", "network", "station", "broadcaster", "publisher", "publication"),
    "programme": ("programme", "program", "show", "series", "programmename", "programname"),
    "title": ("title", "headline"),
    "date": ("date", "broadcastdate", "airdate", "dateaired", "aired", "txdate", "published", "datepublished", "year"),
    "time": ("time", "broadcasttime", "airtime"),
    "language": ("language", "lang"),
}
_TAGS_OF_FIELD = {
    "source": ("network", "tv_network", "wm/mediastationname", "service_name", "publisher", "organization"),
    "programme": ("show", "album"),
    "title": ("title",),
    "date": ("wm/mediaoriginalbroadcastdatetime", "date_released", "tdrl", "date", "year", "wm/year"),
}
_PLACEHOLDER = re.compile(r"service ?\d*|untitled.*|unknown.*|track ?\d+|\d{9,}|.*\.\w{3}", re.IGNORECASE)
_SUFFIXES = re.compile(r"(?:\.(?:cc\d|[a-z]{2}(?:-[A-Za-z]{2})?))*\.[A-Za-z]\w{1,4}$")
_TIMESTAMP = re.compile(
    r"(?<![\dA-Za-z])(?P<year>(?:19|20)\d\d)(?P<dash>[-_.]?)(?P<month>[01]\d)(?P=dash)(?P<day>[0-3]\d)"
    r"(?:(?! \d{4}\b)[-_ T]?(?P<hour>[01]\d|2[0-3])[-_.:h]?(?P<minute>[0-5]\d)"
    r"(?:[-_.:]?(?P<second>[0-5]\d))?(?P<utc>Z|[-_ ]?UTC(?![-+]\d))?)?(?![\dA-Za-z])"
)
_WORDED_DATE = re.compile(
    r"(?<![^\W_])(?:(?:\d\d?(?:st|nd|rd|th)?[ _-])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ _-]"
    r"(?:\d\d?(?:st|nd|rd|th)?,?[ _-])?|\d\d?[-.]\d\d?[-.])(?:19|20)\d\d(?![^\W_])",
    re.IGNORECASE,
)
_LEADING_YEAR = re.compile(r"^(?:19|20)\d\d(?:-(?:0[1-9]|1[0-2]))?(?=[ _]+\D|$)|(?<=\()(?:19|20)\d\d(?=\))")
_TIME_RANGE = re.compile(r"[T ]\d\d?:\d\d ?-\d\d?:\d\d$")  # such as 06:00-07:00, whose end would pass for an offset
_DEVICE = re.compile(r"(?:vid|img|pxl|dsc|mov|rec|aud|screen.?recording|recording|whatsapp \w+)", re.IGNORECASE)
_CALL_SIGN = re.compile(r"[A-Z][A-Z\d]{1,15}")


@dataclass(frozen=True)
class Metadata:
    source: str = ""
    programme: str = ""
    title: str = ""
    date: str = ""  # "2016", "2016-01", "2016-01-01" or "2016-01-01T18:00:00"; empty when unknown
    language: str = ""
    extra: dict[str, str] = field(default_factory=dict)


def merge_metadata(*candidates: Metadata) -> Metadata:
    """Takes each field from the first candidate that has it."""

    def first(name: str) -> str:
        return next(filter(None, (getattr(candidate, name) for candidate in candidates)), "")

    extra = {
        name: value
        for candidate in reversed(candidates)
        for name, value in candidate.extra.items()
        # The zone of a time that was overruled says nothing about the one that overruled it.
        if name != ZONE_FIELD or candidate.date in ("", first("date"))
    }
    return Metadata(first("source"), first("programme"), first("title"), first("date"), first("language"), extra)


def plain_name(column: str) -> str:
    """Normalises a column's name: `Air_Date (dd/mm/yyyy)` becomes `airdate`."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", column).casefold()


def column_of(field_name: str, fields: Mapping[str, str]) -> str:
    """Returns the filled column of a row that holds one of our fields, or an empty string if none does."""
    filled = {plain_name(column): column for column, value in fields.items() if value}
    return next((filled[name] for name in _NAMES_OF_FIELD[field_name] if name in filled), "")


def from_fields(fields: Mapping[str, str], problems: list[str], day_first: bool | None = None) -> Metadata:
    """Reads a manifest's row or a story's fields. A date or language that cannot be read is kept as an extra field."""
    extra = {column: value for column, value in fields.items() if value}
    columns = {name: column_of(name, extra) for name in _NAMES_OF_FIELD}
    source, programme, title = (extra.pop(columns[name], "") for name in ("source", "programme", "title"))
    date = language = ""
    if column := columns["date"]:
        if order := re.search(r"\b(d)d?\W?mm?\W?y|\bmm?\W?dd?\W?y", column, re.IGNORECASE):
            day_first = bool(order[1])
        try:
            date = parse_date(extra[column], day_first)
            if is_vague(written := extra.pop(column)):
                extra[f"{column} as written"] = written
            if len(date) == 10 and re.match(r"\d\d?:\d\d", extra.get(columns["time"], "")):
                date = parse_date(written := f"{date}T{extra.pop(columns['time'])}")
            if not zone_among(extra) and not _TIME_RANGE.search(written):
                extra |= _zone_field(zone_in(written))
        except BadDate as error:
            problems.append(str(error))
    if column := columns["language"]:
        if language := language_code(extra[column]):
            del extra[column]
        else:
            problems.append(f'"{extra[column]}" is not a language. Write a name or a code, such as Spanish or es.')
    return Metadata(source, programme, title, date, language, extra)


def from_name(name: str) -> Metadata:
    """Reads `CNNW_20160101_180000_Wolf.mp4`, `2016-01-01 Flood warning.mp3` and their relatives."""
    stem = _SUFFIXES.sub("", name)
    if stamp := _TIMESTAMP.search(stem):
        time = f"T{stamp['hour']}:{stamp['minute']}:{stamp['second'] or '00'}" if stamp["hour"] else ""
        found, written = stamp, f"{stamp['year']}-{stamp['month']}-{stamp['day']}{time}"
    elif other := _WORDED_DATE.search(stem) or _LEADING_YEAR.search(stem):
        found, written = other, other[0].replace("_", " ")
    else:
        return Metadata()
    before, after = (_as_words(part) for part in (stem[: found.start()], stem[found.end() :]))
    date = _date_if_any(written)
    if not date or _DEVICE.fullmatch(before):  # a camera names its files by when it made them
        return Metadata()
    extra = _zone_field("UTC" if stamp and stamp["utc"] else "")
    if _CALL_SIGN.fullmatch(before):
        return Metadata(source=before, programme=after, date=date, extra=extra)
    if len(date) > 10 and (channel := re.fullmatch(r"[A-Z]{2} ([A-Z][\w-]+) (.+)", after)):  # ..._US_CNN_Newsroom
        return Metadata(source=channel[1], programme=channel[2], date=date, extra=extra)
    return Metadata(title=f"{before} {after}".strip(), date=date, extra=extra)


def from_tags(tags: Mapping[str, str]) -> Metadata:
    """Reads a container's tags. Its language tag is left out: most tools write "eng" whatever is spoken."""
    stated = {name.casefold(): " ".join(value.split()) for name, value in tags.items()}
    source, programme, title, written = (
        next((stated[tag] for tag in names if stated.get(tag) and not _PLACEHOLDER.fullmatch(stated[tag])), "")
        for names in _TAGS_OF_FIELD.values()
    )
    date = _date_if_any(written)
    copied_from_creation = len(date) > 10 and stated.get("creation_time", "")[:10] == date[:10]
    if copied_from_creation or not date:
        return Metadata(source, programme, title)
    return Metadata(source, programme, title, date, extra=_zone_field(zone_in(written)))


def _zone_field(zone: str) -> dict[str, str]:
    return {ZONE_FIELD: zone} if zone else {}


def _as_words(part: str) -> str:
    return " ".join(part.replace("_", " ").split()).lstrip(" -–.,)").rstrip(" -–.,(")


def _date_if_any(written: str) -> str:
    try:
        return parse_date(written)
    except BadDate:
        return ""
