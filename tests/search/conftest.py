import hashlib
from dataclasses import replace

import pytest

from analysis.documents.metadata import Metadata
from analysis.timeline import Origin, Span, Transcript, Word
from library import results
from library.models import Original, Recording
from library.publish import publish
from search import indexer
from search.index.records import Record, paragraph_of
from search.index.store import Index
from tests.bulletins import embedded


def spoken(text, start=0.0, confidence=0.9):
    """Two words a second."""
    return [
        Word(word, start + place / 2, start + place / 2 + 0.4, confidence, Origin.RECOGNISED)
        for place, word in enumerate(text.split())
    ]


def record(key, text, language="en", kind="news", date="", side_fields=(), confidence=0.9, more=None, **labels):
    """A line of the text is a paragraph. `more` has further fields of the record."""
    paragraphs, start = [], 0.0
    for line in text.split("\n"):
        paragraphs.append(paragraph_of(spoken(line, start, confidence), language))
        start += len(line.split()) / 2
    labels = {"kind": [kind], **{facet: [each] if isinstance(each, str) else each for facet, each in labels.items()}}
    plain = Record(
        key, paragraphs, Span(0, start), recording=f"r{key}", date=date, labels=labels, side_fields=side_fields
    )
    return replace(plain, **(more or {}))


@pytest.fixture(scope="session")
def indexed(tmp_path_factory):
    """Makes an index of stories, each a text or the arguments of `record`, whose keys count from 1."""

    def make(*stories):
        stories = [{"text": story} if isinstance(story, str) else story for story in stories]
        index = Index(tmp_path_factory.mktemp("index"))
        with index.writing() as writer:
            writer.replace([], [record(key, **story) for key, story in enumerate(stories, 1)])
        return index.snapshot()

    return make


@pytest.fixture
def add(archive):
    """Publishes a recording of one story, and indexes it unless told not to."""

    def add_recording(text, drain=True, **metadata):
        checksum = hashlib.sha256(text.encode()).hexdigest()
        original = Original.objects.create(checksum=checksum, kind="media", name="news.mp3", size=1)
        recording = Recording.objects.create(id=checksum[:12], original=original, name="news.mp3", kind="audio")
        results.TRANSCRIPT.save(recording, Transcript(spoken(text), "en"))
        results.METADATA.save(recording, Metadata(**metadata))
        publish(recording)
        embedded(recording)
        if drain:
            indexer.drain(wait=True)
        return recording

    return add_recording
