"""One folder that holds everything a query reads: Tantivy's postings, and vectors for paragraphs and keyframes."""

import json
import threading
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from math import log
from pathlib import Path

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import DocAddress, Occur, Query

from analysis.errors import NewsreelError
from analysis.text import meaning
from search.entries import GRAM, Entry, digest, document_of, facet_field, schema
from search.records import Record
from search.vectors import VectorTable

SCHEMA = schema()
PICTURE_DIMENSIONS = 448  # a test holds this equal to analysis.vision.similar's, which is slow to import
MOST_LANGUAGES = 4  # in which one query is read
Embed = Callable[[Sequence[str]], NDArray[np.float32]]


class IndexUnwritable(NewsreelError):
    pass


def term(field: str, value: str | int) -> Query:
    return Query.term_query(SCHEMA, field, value, "freq")


def one_of(field: str, values: Iterable[str | int]) -> Query:
    return Query.term_set_query(SCHEMA, field, list(values))


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def all_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries] or [(Occur.Must, Query.all_query())])


def without(query: Query, unwanted: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query), (Occur.MustNot, unwanted)])


def within(query: Query, filters: Sequence[Query]) -> Query:
    """Scored as the query alone."""
    return all_of([query, *(Query.const_score_query(each, 0.0) for each in filters)]) if filters else query


class Snapshot:
    """The index as it was at one commit."""

    def __init__(self, searcher: tantivy.Searcher, meanings: VectorTable, pictures: VectorTable) -> None:
        self.searcher, self.meanings, self.pictures = searcher, meanings, pictures
        self.size = searcher.num_docs

    @cached_property
    def languages(self) -> list[str]:
        """The commonest first."""
        counts = self.searcher.terms_with_prefix(facet_field("language"), "", limit=MOST_LANGUAGES)
        return [language for language, _ in counts] or ["en"]

    @cached_property
    def length(self) -> int:
        """In terms."""
        return int(
            self.searcher.aggregate(Query.all_query(), {"all": {"sum": {"field": "terms"}}})["all"]["value"] or 0
        )

    @cached_property
    def has_its_vectors(self) -> bool:
        last = [self.entry(address) for _, address in self.top(Query.all_query(), 1, "first_row")]
        return all(
            each.rows.stop <= self.meanings.size and each.picture_rows.stop <= self.pictures.size for each in last
        )

    def count(self, query: Query) -> int:
        return self.searcher.search(query, 1).count  # type: ignore[attr-defined]

    def weight(self, stories: int) -> float:
        """BM25's inverse document frequency."""
        return log(1 + (max(self.size - stories, 0) + 0.5) / (stories + 0.5))

    def top(self, query: Query, limit: int, order: str | None = None) -> list[tuple[float, DocAddress]]:
        limit = min(limit, self.size)
        return self.searcher.search(query, limit, count=False, order_by_field=order).hits if limit > 0 else []

    def numbers(self, field: str, addresses: Sequence[DocAddress]) -> list[int]:
        return self.searcher.fast_field_values(field, list(addresses))  # type: ignore[return-value]

    def scores(self, query: Query, limit: int) -> dict[int, float]:
        """By key, best first."""
        hits = self.top(query, limit)
        keys = self.numbers("key", [address for _, address in hits])
        return {key: score for key, (score, _) in zip(keys, hits, strict=True)}

    def addresses(self, query: Query, limit: int | None = None) -> list[DocAddress]:
        return [address for _, address in self.top(query, self.count(query) if limit is None else limit)]

    def entry(self, address: DocAddress) -> Entry:
        return Entry(self.searcher.doc(address))

    def entries(self, keys: Collection[int]) -> dict[int, Entry]:
        return {entry.key: entry for entry in map(self.entry, self.addresses(one_of("key", keys), len(keys)))}

    def versions(self) -> dict[int, int]:
        """For each story's key, the digest of its record's version."""
        addresses = self.addresses(Query.all_query())
        return dict(zip(self.numbers("key", addresses), self.numbers("version", addresses), strict=True))


class Index:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self._postings = tantivy.Index(SCHEMA, str(folder))
        self._postings.config_reader("manual")
        grams = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.ngram(GRAM, GRAM)).build()
        self._postings.register_tokenizer("grams", grams)
        self._reloading = threading.Lock()
        self._commit: object = None
        self._snapshot: Snapshot | None = None

    def snapshot(self) -> Snapshot:
        """The latest commit, by this process or any other."""
        with self._reloading:
            commit, old = (self.folder / "meta.json").read_bytes(), self._snapshot
            if old is not None and commit == self._commit:
                return old
            self._postings.reload()
            # The searcher comes first: vectors are written before the commit that points at them.
            self._snapshot = Snapshot(self._postings.searcher(), *self._tables(old))
            self._commit = commit
            return self._snapshot

    def is_readable(self) -> bool:
        """Reads every file of the postings, against the checksum at its end."""
        for segment in json.loads((self.folder / "meta.json").read_bytes())["segments"]:
            for file in self.folder.glob(f"{segment['segment_id'].replace('-', '')}.*"):
                with suppress(FileNotFoundError):  # a merge may have replaced it meanwhile
                    if not _matches_checksum(file):
                        return False
        return True

    def _tables(self, old: Snapshot | None = None) -> tuple[VectorTable, VectorTable]:
        return (
            VectorTable(self.folder / "meanings", meaning.DIMENSIONS, old.meanings if old else None),
            VectorTable(self.folder / "pictures", PICTURE_DIMENSIONS, old.pictures if old else None),
        )

    @contextmanager
    def writing(self) -> Iterator["Writer"]:
        """One process at a time may write. Nothing shows until the block ends, and then all of it does."""
        writer = Writer(self, self._postings.writer(200_000_000, 1))
        try:
            yield writer
            writer.commit()
        finally:
            writer.postings.wait_merging_threads()


class Writer:
    def __init__(self, index: Index, postings: tantivy.IndexWriter) -> None:
        self.postings = postings
        self._index = index
        self._replaced: list[Entry] = []
        self._changed = False

    def replace(self, keys: Collection[int], records: Sequence[Record], embed: Embed = meaning.embed) -> None:
        """Takes out the stories with these keys, and puts these in. Only new wording is embedded."""
        old = list(self._index.snapshot().entries(keys).values())
        self._replaced += old
        self._changed = True
        meanings, pictures = self._index._tables()
        for key in keys:
            self.postings.delete_documents_by_term("key", key)
        row, picture = meanings.size, pictures.size
        for record in records:
            self.postings.add_document(document_of(record, row, picture))
            row, picture = row + len(record.paragraphs), picture + len(record.keyframes)
        texts = [paragraph.meaning for record in records for paragraph in record.paragraphs]
        vectors = _vectors(texts, old, meanings, embed)
        meanings.append((record.key for record in records for _ in record.paragraphs), vectors)
        if signatures := [record.signatures for record in records if record.signatures is not None]:
            pictures.append((record.key for record in records for _ in record.keyframes), np.vstack(signatures))

    def commit(self) -> None:
        if not self._changed:
            return
        try:
            self.postings.commit()
        except ValueError as error:
            raise IndexUnwritable(f"The search index could not be written. Is its disk full? ({error})") from error
        meanings, pictures = self._index._tables()
        meanings.retire(row for entry in self._replaced for row in entry.rows)
        pictures.retire(row for entry in self._replaced for row in entry.picture_rows)
        self._replaced, self._changed = [], False


def _matches_checksum(file: Path) -> bool:
    """Tantivy ends a file with a footer in JSON, the footer's length in four bytes, and four more."""
    try:
        content = np.memmap(file, np.uint8, "r")
        footer = len(content) - 8 - int.from_bytes(content[-8:-4].tobytes(), "little")
        return footer >= 0 and json.loads(content[footer:-8].tobytes())["crc"] == zlib.crc32(content[:footer].data)
    except ValueError:
        return False


def _vectors(texts: list[str], old: list[Entry], table: VectorTable, embed: Embed) -> NDArray[np.float32]:
    rows = {
        text: row for entry in old for text, row in zip(entry.meanings, entry.rows, strict=True) if row < table.size
    }
    known = np.array([rows.get(digest(text), -1) for text in texts], np.intp)
    vectors = np.empty((len(texts), meaning.DIMENSIONS), np.float32)
    vectors[known >= 0] = table.vectors(known[known >= 0])
    if new := [text for text, row in zip(texts, known, strict=True) if row < 0]:
        vectors[known < 0] = embed(new)
    vectors[[not text for text in texts]] = 0  # or a silent story would be a little like every query
    return vectors
