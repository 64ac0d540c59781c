"""Gives stories their titles, summaries and names. It works from the edited view, since corrections improve them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from django.conf import settings
from django.db.models import QuerySet

from analysis.summaries.describe import STORIES_A_BATCH, describe_all
from analysis.timeline import Entity, Evidence, Segment, StoryKind
from ingest.leases import Lease
from library.models import Original, Recording, Story
from library.publish import Refinement, content_of, given_title, publish, story_evidence
from library.view import View


class _Draft(NamedTuple):
    view: View
    segment: Segment
    names: Callable[[Evidence], list[Entity]]


def refine_stories(original: Original, lease: Lease) -> None:
    stories = Story.objects.filter(recording__original=original, refined=False)
    total, done, drafts = stories.count(), 0, _drafts(stories)
    if total:
        lease.begin("Writing titles and summaries")
    while batch := list(islice(drafts, STORIES_A_BATCH)):
        for recording, refinements in _refinements(batch).items():
            publish(recording, refinements)
        done += len(batch)
        with lease.saving():
            lease.progress(done / total)
        lease.make_way()


def _drafts(stories: QuerySet[Story]) -> Iterator[_Draft]:
    """A batch may span recordings, since each story of a list is one."""
    from analysis.text.names.finder import NameFinder

    for recording in Recording.objects.filter(id__in=stories.values("recording")):
        view = View(recording)
        names = NameFinder(view.evidence).entities
        starts = set(recording.stories.filter(refined=False).values_list("start", flat=True))
        yield from (_Draft(view, segment, names) for segment in view.segments if segment.start in starts)


def _refinements(batch: list[_Draft]) -> dict[Recording, dict[str, Refinement]]:
    stories = [story_evidence(view, segment) for view, segment, _ in batch]
    kinds, titles = [each.segment.kind for each in batch], [given_title(each.view) for each in batch]
    found: dict[Recording, dict[str, Refinement]] = defaultdict(dict)
    for (view, segment, names), story, described in zip(
        batch, stories, describe_all(stories, kinds, titles), strict=True
    ):
        entities = [] if segment.kind == StoryKind.COMMERCIAL else names(story)
        found[view.recording][content_of(view, segment, story)] = Refinement(described, entities)
    return found


def write_abstracts(original: Original, lease: Lease) -> None:
    from analysis.summaries.generated.abstract import abstract

    lease.begin("Writing a summary")
    wanted = Story.objects.filter(recording__original=original, abstract_wanted=True)
    for story in wanted.select_related("recording"):
        try:
            evidence = View(story.recording).evidence.during(story.start, story.end)
            written = abstract(evidence, settings.ABSTRACT_MODEL)
            wanted.filter(id=story.id, content=story.content).update(abstract=written.lines)
        finally:
            wanted.filter(id=story.id).update(abstract_wanted=False)
