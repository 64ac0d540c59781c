"""Search results as JSON, the same for `newsreel search --json` and the API."""

from typing_extensions import TypedDict  # pydantic, which documents the API from these, needs this one on Python 3.11

from analysis.timeline import Timed
from library.models import Story
from search.results import Match, Result, Results


class HitJson(TypedDict):
    start: float | None
    end: float | None
    text: str
    match: Match
    why: str


class StoryJson(TypedDict):
    ref: str
    recording_id: str
    recording: str
    title: str
    kind: str
    source: str | None
    programme: str | None
    date: str | None
    start: float | None
    end: float | None


class ResultJson(StoryJson):
    score: float
    snippet: str
    hits: list[HitJson]
    missing: list[str]
    repeats: list[str]


class ResultsJson(TypedDict):
    query: str
    total: int
    page: int
    pages: int
    results: list[ResultJson]
    near: list[ResultJson]
    hidden: int
    weak: bool
    absent: list[str]
    did_you_mean: str | None
    refinements: list[str]
    facets: dict[str, dict[str, int]]


def _seconds(span: Timed, story: Story) -> tuple[float | None, float | None]:
    return (round(span.start, 3), round(span.end, 3)) if story.recording.timed else (None, None)


def brief_json(story: Story) -> StoryJson:
    recording = story.recording
    start, end = _seconds(story, story)
    return StoryJson(
        ref=story.ref,
        recording_id=recording.id,
        recording=recording.name,
        title=story.title,
        kind=story.kind,
        source=recording.source or None,
        programme=recording.programme or None,
        date=recording.date or None,
        start=start,
        end=end,
    )


def result_json(result: Result[Story]) -> ResultJson:
    hits = []
    for hit in result.hits:
        start, end = _seconds(hit, result.story)
        hits.append(HitJson(start=start, end=end, text=hit.text, match=hit.match, why=hit.why))
    return ResultJson(
        **brief_json(result.story),
        score=round(float(result.score), 6),
        snippet=result.snippet_text,
        hits=hits,
        missing=result.missing,
        repeats=[story.ref for story in result.repeats],
    )


def results_json(results: Results[Story]) -> ResultsJson:
    return ResultsJson(
        query=results.request.query,
        total=results.total,
        page=results.request.page,
        pages=results.pages,
        results=[result_json(result) for result in results.results],
        near=[result_json(result) for result in results.near],
        hidden=results.hidden,
        weak=results.weak,
        absent=results.absent,
        did_you_mean=results.did_you_mean or None,
        refinements=results.refinements,
        facets={name: dict(counts) for name, counts in results.facets.items()},
    )
