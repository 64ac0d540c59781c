"""A story as the index holds it: Tantivy's fields, how a record fills them, and how they are read back."""

import hashlib
import json
import re
from bisect import bisect_left
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tantivy import Document, Schema, SchemaBuilder

from analysis.text.forms import terms_in
from analysis.text.terms import stem
from analysis.timeline import Passage, Span
from search.query import CONTENT_FIELDS, LABEL_FIELDS
from search.records import PLACE, SKETCH_BYTES, Aside, Record
from search.results import FACETS, HIDDEN_KINDS

GRAM = 4  # phonemes in an indexed substring; 3 to 6 together ranked no better, at four times the size
SKETCH_FIELDS = [f"sketch{part}" for part in range(SKETCH_BYTES // 8)]
FEWEST_FOR_SKETCH = 40  # terms; shorter stories are repeats only when they are the same word for word
RAW_TERMS, RAW_DOUBT = 80, 0.2  # so long a text without a comma came from a recogniser, whose confidence is lost
_BETWEEN_ASIDES = "|"
_COMMA = re.compile("[,，、،]")
_EDGE_PUNCTUATION = re.compile(r"^[^\w$£€]+|[^\w%]+$")


def schema() -> Schema:
    builder = SchemaBuilder()
    for name in ("forms", "stems", *CONTENT_FIELDS, *LABEL_FIELDS):
        builder.add_text_field(name, tokenizer_name="whitespace")
    builder.add_text_field("alternative", tokenizer_name="whitespace")
    builder.add_text_field("grams", tokenizer_name="grams", index_option="freq")
    for name in ("recording", *map(facet_field, FACETS)):
        builder.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
    for name in ("key", "hidden", "date"):
        builder.add_integer_field(name, indexed=True, fast=True)
    for name in ("newest", "oldest", "version", "day", "terms", "first_row", "rows", *SKETCH_FIELDS):
        builder.add_integer_field(name, fast=True)
    builder.add_float_field("seconds", fast=True)
    for name in ("about", "text", "said", "sounds", "asides", "beside", "places"):
        builder.add_bytes_field(name, stored=True)
    return builder.build()


def facet_field(facet: str) -> str:
    return f"{facet}_value"


def date_number(date: str, filler: str = "0") -> int:
    """`2016-01` is 20160100000000, so that dates of any precision sort and compare as numbers."""
    parts = re.findall(r"\d+", date)[:6]
    return int("".join(part.zfill(2) for part in parts).ljust(14, filler)[:14]) if parts else 0


def _minute(date: str) -> int:
    """Rises with the date, and takes 33 bits."""
    number, minutes = date_number(date), 0
    for unit, size in ((10**10, 10**4), (10**8, 13), (10**6, 32), (10**4, 24), (100, 60)):
        part, number = divmod(number, unit)
        minutes = minutes * size + min(part, size - 1)
    return minutes


def digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest())


class Layers(NamedTuple):
    """Terms with a space on each side of each, so that a substring search finds whole terms."""

    forms: str
    stems: str


def layers_of(text: str, language: str) -> Layers:
    forms = [term.form for term in terms_in(text, language)]
    return Layers(f" {' '.join(forms)} ", f" {' '.join(stem(form, language) for form in forms)} ")


def document_of(record: Record, first_row: int, first_picture: int) -> Document:
    paragraphs = record.paragraphs
    languages = [paragraph.language for paragraph in paragraphs]
    language = max(languages, key=languages.count, default="en")
    said = Layers(*(" " + "".join(getattr(each, layer) for each in paragraphs) for layer in Layers._fields))
    sounds = "".join(paragraph.sounds for paragraph in paragraphs)
    beside = [layers_of(aside.text, "en" if aside.kind == "translation" else language) for aside in record.asides]
    places = _places(record)

    document = Document()
    document.add_text("recording", record.recording)
    document.add_text("grams", sounds.replace(" ", ""))
    _add_layers(document, said)
    for aside, layers in zip(record.asides, beside, strict=True):
        if aside.kind not in ("alternative", "lead"):
            _add_layers(document, layers)
        if aside.kind != "translation":
            _add_layers(document, layers, aside.field)
    labels = {**record.labels, "language": list(dict.fromkeys(languages)), "year": [record.date[:4]]}
    for facet, values in labels.items():
        for value in filter(None, values):
            document.add_text(facet_field(facet), value[:500])
            if facet in LABEL_FIELDS:
                _add_layers(document, layers_of(value, language), facet)
    for name, number in (_numbers(record, said, len(places)) | {"first_row": first_row}).items():
        document.add_integer(name, number)
    document.add_float("seconds", float(record.span.end - record.span.start) if record.timed else 0.0)

    text = " ".join(paragraph.text for paragraph in paragraphs)
    stored = {
        "about": json.dumps(
            _about(record, text, len(places)) | {"language": language, "rows": [first_row, first_picture]}
        ),
        "text": text,
        "said": "\n".join(said),
        "sounds": sounds,
        "asides": json.dumps(list(record.asides), ensure_ascii=False),
        "beside": "\n".join(_BETWEEN_ASIDES.join(getattr(each, layer) for each in beside) for layer in Layers._fields),
    }
    for name, value in stored.items():
        document.add_bytes(name, value.encode())
    document.add_bytes("places", places.tobytes())
    return document


def _is_hidden(record: Record) -> bool:
    return any(kind in HIDDEN_KINDS for kind in record.labels.get("kind", ()))


def _numbers(record: Record, said: Layers, terms: int) -> dict[str, int]:
    return {
        "key": record.key,
        "hidden": int(_is_hidden(record)),
        "date": date_number(record.date),
        # To sort by, from the highest down: undated stories come last, and keys settle ties.
        "newest": _minute(record.date or "0001") << 30 | record.key % 2**30,
        "oldest": -(_minute(record.date or "9999") << 30 | record.key % 2**30),
        "day": date_number(record.date) // 10**6,
        "version": digest(record.version),
        "terms": terms,
        "rows": len(record.paragraphs),
        **dict(zip(SKETCH_FIELDS, _sketch(record, said.forms, terms), strict=True)),
    }


def _about(record: Record, text: str, terms: int) -> dict[str, object]:
    punctuated = bool(_COMMA.search(text))
    doubt = sum(paragraph.doubt for paragraph in record.paragraphs) / max(terms, 1)
    return {
        "key": record.key,
        "hidden": _is_hidden(record),
        "span": record.span,
        "punctuated": punctuated,
        "doubt": doubt or (RAW_DOUBT if not punctuated and terms >= RAW_TERMS else 0),
        "breaks": list(accumulate((len(paragraph.places) for paragraph in record.paragraphs), initial=0)),
        "meanings": [digest(paragraph.meaning) for paragraph in record.paragraphs],
        "keyframes": list(record.keyframes),
    }


def _add_layers(document: Document, layers: Layers, field: str = "") -> None:
    for name, terms in layers._asdict().items():
        document.add_text(field or name, terms)


def _places(record: Record) -> NDArray[np.void]:
    places = np.frombuffer(bytearray().join(paragraph.places.tobytes() for paragraph in record.paragraphs), PLACE)
    term = offset = 0
    for paragraph in record.paragraphs:
        places["offset"][term : term + len(paragraph.places)] += offset
        term, offset = term + len(paragraph.places), offset + len(paragraph.text) + 1
    return places


def _sketch(record: Record, forms: str, terms: int) -> list[int]:
    """Two stories agree in about as many of these bytes as they share pairs of words."""
    if terms >= FEWEST_FOR_SKETCH:
        sketch = np.min([paragraph.sketch for paragraph in record.paragraphs], axis=0).astype(np.uint8).tobytes()
    else:
        sketch = hashlib.blake2b((forms.strip() or str(record.key)).encode(), digest_size=SKETCH_BYTES).digest()
    return np.frombuffer(sketch, np.int64).tolist()


def sounds_of(document: Document) -> str:
    return document["sounds"][0].decode()


class Entry:
    """Each part is decoded when it is first asked for. A position counts the terms of the transcript."""

    def __init__(self, document: Document) -> None:
        self._document = document
        about = json.loads(document["about"][0])
        self.key: int = about["key"]
        self.hidden: bool = about["hidden"]  # an advert or a teaser
        self.span = Span(*about["span"])
        self.language: str = about["language"]
        self.doubt: float = about["doubt"]  # the share of its words that were probably misheard
        self.punctuated: bool = about["punctuated"]
        self.breaks: list[int] = about["breaks"]  # the position of each paragraph, and the number of terms
        self.meanings: list[int] = about["meanings"]
        self.keyframes: list[float] = about["keyframes"]
        first_row, first_picture = about["rows"]
        self.rows = range(first_row, first_row + len(self.meanings))
        self.picture_rows = range(first_picture, first_picture + len(self.keyframes))

    @cached_property
    def said(self) -> Layers:
        return Layers(*self._document["said"][0].decode().split("\n"))

    @cached_property
    def asides(self) -> list[Aside]:
        return [Aside(*row) for row in json.loads(self._document["asides"][0])]

    @cached_property
    def beside(self) -> Layers:
        """The terms of all its asides, with a mark between one and the next."""
        return Layers(*self._document["beside"][0].decode().split("\n"))

    def aside_at(self, position: int) -> Aside:
        return self.asides[bisect_left(self._aside_ends, position)]

    @cached_property
    def _aside_ends(self) -> list[int]:
        return [position for position, form in enumerate(self.beside.forms.split(" ")[1:]) if form == _BETWEEN_ASIDES]

    @cached_property
    def forms(self) -> list[str]:
        return self.said.forms.split(" ")[1:-1]

    @cached_property
    def sounds(self) -> str:
        return sounds_of(self._document)

    @cached_property
    def text(self) -> str:
        return self._document["text"][0].decode()

    @cached_property
    def places(self) -> NDArray[np.void]:
        return np.frombuffer(self._document["places"][0], PLACE)

    def extent(self, first: int, last: int) -> tuple[int, int]:
        """The characters of `text` that these terms take up."""
        return int(self.places["offset"][first]), int(self.places["offset"][last]) + int(self.places["length"][last])

    def wording(self, first: int, last: int) -> str:
        return self.text[slice(*self.extent(first, last))]

    def passage(self, first: int, last: int) -> Passage:
        start, end = float(self.places["start"][first]), float(self.places["end"][last])
        return Passage(_EDGE_PUNCTUATION.sub("", self.wording(first, last)), round(start, 3), round(end, 3))
