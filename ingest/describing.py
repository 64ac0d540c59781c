"""Gives stories their titles, summaries and names. It works from the edited view, since corrections improve them."""

from collections.abc import Callable
from itertools import islice

from django.conf import settings

from analysis.timeline import Entity, Evidence, Segment
from ingest.leases import Lease
from library.models import Original, Recording, Story
from library.publish import Refinement, content_of, given_title, publish, story_evidence
from library.view import View

STORIES_A_BATCH = 8
MOST_BATCHES = 8  # for a recording, since publishing each one reads all of it


def refine_stories(original: Original, lease: Lease) -> None:
    from analysis.text.names.finder import NameFinder

    drafts = Story.objects.filter(recording__original=original, refined=False)
    total, done = drafts.count(), 0
    if total:
        lease.begin("Writing titles and summaries")
    for recording in Recording.objects.filter(id__in=drafts.values("recording")):
        view = View(recording)
        names = NameFinder(view.evidence).entities
        starts = set(recording.stories.filter(refined=False).values_list("start", flat=True))
        segments = (segment for segment in view.segments if segment.start in starts)
        size = max(STORIES_A_BATCH, len(starts) // MOST_BATCHES)
        while batch := list(islice(segments, size)):
            publish(recording, _refinements(view, batch, names))
            done += len(batch)
            with lease.saving():
                lease.progress(done / total)
            lease.make_way()


def _refinements(
    view: View, segments: list[Segment], names: Callable[[Evidence], list[Entity]]
) -> dict[str, Refinement]:
    from analysis.summaries.describe import describe, describe_all

    stories = [story_evidence(view, segment) for segment in segments]
    if title := given_title(view):
        descriptions = [describe(story, title) for story in stories]
    else:
        descriptions = describe_all(stories, [segment.kind for segment in segments])
    return {
        content_of(view, segment, story): Refinement(description, [] if segment.kind == "commercial" else names(story))
        for segment, story, description in zip(segments, stories, descriptions, strict=True)
    }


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
