"""What the pages, the API and the commands call: search of this archive, with stories as database rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.text import meaning
from library.models import Preference, Recording, Story
from library.refs import story_at
from search import engine, evaluation, guidance, related, synonyms
from search.index import term
from search.indexer import snapshot
from search.mentions import chart
from search.results import EVIDENCE, Chart, Filters, Located, Period, Picture, Request, Result, Results


def search(request: Request) -> Results[Story]:
    found: Results[Any] = engine.search(snapshot(), request, Preference.read(synonyms.KEY))
    # Near matches come only when there are no results, so this is one query of the database.
    return replace(found, results=_with_stories(found.results), near=_with_stories(found.near))


def hits_in_story(query: str, story: Story) -> Located:
    return engine.locate(snapshot(), query, term("key", story.id), Preference.read(synonyms.KEY))


def hits_in_recording(query: str, recording: Recording) -> Located:
    return engine.locate(snapshot(), query, term("recording", recording.id), Preference.read(synonyms.KEY))


def complete(text: str, limit: int = 8) -> list[str]:
    return guidance.completions(text, snapshot(), limit)


def more_like_this(story: Story, limit: int = 6) -> list[Result[Story]]:
    return _with_stories(related.stories_like(snapshot(), story.id, limit))


def similar_pictures(recording: Recording, at: float, limit: int = 12) -> list[Picture[Story]]:
    """Keyframes of other stories that look like the one at this time."""
    story = story_at(recording, at)
    signature = related.keyframe_signature(snapshot(), story.id, at) if story else None
    return [] if story is None or signature is None else _pictures(signature, limit, besides=story.id)


def pictures_like(image: bytes, limit: int = 12) -> list[Picture[Story]]:
    from analysis.vision.similar import signature_of_image  # brings OpenCV, which a typed query does not need

    return _pictures(signature_of_image(image), limit)


def mentions(
    queries: Sequence[str], filters: Filters | None = None, period: Period | None = None, by_source: bool = False
) -> Chart:
    return chart(snapshot(), queries, filters or Filters(), period, by_source)


def run(topics: Mapping[str, str], limit: int = 1000, evidence: frozenset[str] = EVIDENCE) -> evaluation.Run:
    """The ranking of `search` for each topic. The scores only give the order."""
    index, listed = snapshot(), Preference.read(synonyms.KEY)
    ranked = {}
    for topic, query in topics.items():
        keys = engine.run(index, Request(query, limit=limit, evidence=evidence), listed)
        stories = Story.objects.only("ref").in_bulk(keys)
        refs = dict.fromkeys(stories[key].ref for key in keys if key in stories)
        ranked[topic] = [(ref, float(len(refs) - place)) for place, ref in enumerate(refs)]
    return ranked


def evaluate(topics: Mapping[str, str], qrels: evaluation.Qrels) -> dict[str, dict[str, float]]:
    """The measures of each kind of evidence alone, and of all together."""
    judged = evaluation.judged(topics, qrels)
    return {
        name: evaluation.mean_measures(run(judged, evidence=evidence), qrels)
        for name, evidence in evaluation.SYSTEMS.items()
    }


def warm_up() -> None:
    """Loads the models, so that the first query is as quick as the rest."""
    meaning.relevance("news", ["news"])
    search(Request("news"))


def _stories(keys: Iterable[int]) -> dict[int, Story]:
    """A story that was deleted a moment ago may still be in the index."""
    return Story.objects.select_related("recording").in_bulk(list(keys))


def _with_stories(results: Sequence[Result[Any]]) -> list[Result[Story]]:
    stories = _stories(key for result in results for key in (result.story, *result.repeats))
    return [
        replace(result, story=stories[result.story], repeats=[stories[key] for key in result.repeats if key in stories])
        for result in results
        if result.story in stories
    ]


def _pictures(signature: NDArray[np.float32], limit: int, besides: int = -1) -> list[Picture[Story]]:
    pictures: list[Picture[Any]] = related.pictures_like(snapshot(), signature, limit, besides)
    stories = _stories(picture.story for picture in pictures)
    return [replace(picture, story=stories[picture.story]) for picture in pictures if picture.story in stories]
