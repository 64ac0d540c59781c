"""Turns a recording's view into story and paragraph rows, rewriting only the stories that changed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from django.db import transaction
from django.db.models import F

from analysis.stories.paragraphs import paragraphs
from analysis.summaries.describe import draft
from analysis.summaries.description import Description
from analysis.summaries.extracts.summary import plain, summary
from analysis.timeline import Entity, Evidence, Segment, join_words, overlap, starting_in
from analysis.vision.keyframes import icon
from library import overlay
from library.digests import digest
from library.models import DESCRIPTION, DETAILS, Name, Note, Outbox, Paragraph, Recording, Result, Story
from library.refs import story_ref
from library.view import View, shown_results

_FROM_METADATA = (*DETAILS, "extra")
_DESCRIPTIVE = ("published", "length", "language", "approximate", "notices", *_FROM_METADATA)


@dataclass(frozen=True)
class Refinement:
    """What the slower models add to a story."""

    description: Description
    entities: list[Entity]


def story_evidence(view: View, segment: Segment) -> Evidence:
    # The last word may start at the very end.
    story = view.evidence.during(segment.start, segment.end + (segment.end >= view.evidence.span.end))
    present = {turn.speaker for turn in story.voices.turns}
    speakers = [speaker for speaker in story.voices.speakers if speaker.number in present]
    span = story.span._replace(end=segment.end)
    return replace(story, span=span, voices=replace(story.voices, speakers=speakers))


def given_title(view: View) -> str:
    """A text's own title stands for its story, unless that has been split."""
    return view.metadata.title if not view.recording.timed and len(view.segments) == 1 else ""


def content_of(view: View, segment: Segment, story: Evidence) -> str:
    return digest(story, segment.kind, given_title(view))


def _state(rows: Iterable[tuple[str, Result]]) -> str:
    return digest(sorted((name, row.stamp, row.notices) for name, row in rows))


def publish_if_outdated(recording: Recording) -> None:
    recording.refresh_from_db(fields=["published"])
    if recording.published != _state((row.name, row) for row in shown_results(recording).defer("json")):
        publish(recording)


def publish(recording: Recording, refinements: Mapping[str, Refinement] | None = None) -> None:
    """`refinements` are keyed by the stories' content, so one that an edit has overtaken is not used."""
    while True:
        recording.refresh_from_db(fields=["revision"])
        revision = recording.revision
        # The work is done outside the transaction, which holds SQLite's only write lock.
        change = Publication(View(recording), list(recording.stories.all()), list(recording.notes.all()), refinements)
        with transaction.atomic():
            unchanged = Recording.objects.filter(id=recording.id, revision=revision)
            if unchanged.update(
                revision=F("revision") + 1, **{name: getattr(recording, name) for name in _DESCRIPTIVE}
            ):
                write([change])
                return


class Publication:
    """The rows that would bring one recording up to date. It also sets the recording's descriptive fields."""

    def __init__(
        self, view: View, stories: list[Story], notes: list[Note], refinements: Mapping[str, Refinement] | None = None
    ) -> None:
        self.stories: list[Story] = []
        self.paragraphs: list[Paragraph] = []
        self.names: list[Name] = []
        self.renamed: list[Story] = []
        self._view, self._notes, self._refinements = view, notes, refinements or {}
        self._describe_recording()
        before = {story.start: story for story in stories}
        edited_titles = overlay.titles(view.segments, view.edits) if view.segments else {}
        for number, segment in enumerate(view.segments):
            self._add(segment, before.pop(segment.start, None), edited_titles.get(number, ""))
        self.gone = [story.id for story in before.values()]

    def _describe_recording(self) -> None:
        recording, metadata, evidence = self._view.recording, self._view.metadata, self._view.evidence
        recording.published = _state(self._view.rows.items())
        recording.length = evidence.span.end
        recording.language = evidence.transcript.language
        recording.approximate = evidence.transcript.approximate
        recording.notices = list(
            dict.fromkeys(text for _, row in sorted(self._view.rows.items()) for text in row.notices)
        )
        for name in _FROM_METADATA:
            setattr(recording, name, getattr(metadata, name))

    def _add(self, segment: Segment, old: Story | None, edited_title: str) -> None:
        view, recording = self._view, self._view.recording
        evidence = story_evidence(view, segment)
        content = content_of(view, segment, evidence)
        story = old or Story(recording=recording, start=segment.start, ref=story_ref(recording, segment.start))
        if story.content != content or not story.fingerprint:
            self._add_paragraphs(story, evidence)
        if refinement := self._refinements.get(content):
            story.description, story.refined = refinement.description, True
            self.renamed.append(story)
            self.names += [Name(story=story, name=name, kind=kind) for name, kind in refinement.entities]
        elif story.content != content:
            story.description, story.refined = draft(evidence, title=given_title(view)), False
        if story.content != content:
            story.content, story.abstract = content, None
        story.description_json = DESCRIPTION.dump_json(story.description).decode()
        notes = [(note.id, note.text, note.tags) for note in self._notes if segment.start <= note.start <= segment.end]
        fingerprint = digest(content, story.description_json, edited_title, notes, view.metadata, recording.name)
        if fingerprint == story.fingerprint and not refinement:
            return
        story.fingerprint, story.end, story.kind = fingerprint, segment.end, segment.kind.value
        story.title = edited_title or story.description.title
        story.title_origin = "edited" if edited_title else story.description.title_origin
        story.summary = plain(summary(story.description))
        self.stories.append(story)

    def _add_paragraphs(self, story: Story, evidence: Evidence) -> None:
        """And all else that follows from the evidence alone, which a new title or note leaves as it is."""
        story.keyframes = _keyframes(evidence)
        story.icon = icon(evidence) if story.keyframes else None
        story.gaps = evidence.transcript.gaps
        spans = paragraphs(evidence) or [evidence.span]
        for span in spans:
            part = evidence.during(span.start, span.end + (span is spans[-1]))
            self.paragraphs.append(_paragraph(story, replace(part, span=span)))


def _keyframes(evidence: Evidence) -> list[float]:
    """Those of the shots that lie mostly here. A story inside one long shot takes that shot's keyframe."""
    shots = [shot for shot in evidence.pictures.shots if shot.keyframe is not None]
    own = [shot for shot in shots if overlap(shot, evidence.span) >= min(2.0, (shot.end - shot.start) / 2)]
    return [shot.keyframe for shot in own or shots if shot.keyframe is not None]


def _paragraph(story: Story, part: Evidence) -> Paragraph:
    transcript = part.transcript
    shots = [shot for shot in part.pictures.shots if shot.keyframe is not None]
    spoken = max(transcript.languages, key=lambda stretch: overlap(stretch, part.span), default=None)
    return Paragraph(
        story=story,
        start=part.span.start,
        end=part.span.end,
        text=join_words(transcript.words),
        language=spoken.text if spoken else transcript.language,
        keyframe=max(shots, key=lambda shot: overlap(shot, part.span)).keyframe if shots else None,
        word_rows=transcript.words,
        alternative_rows=transcript.alternatives,
        translation=transcript.translation,
        screen_text=[(text.text, text.start, text.end, text.role) for text in part.pictures.screen_text],
        speakers=_speakers(part),
    )


def _speakers(part: Evidence) -> list[tuple[str, float, float, str]]:
    """A captioner's `>>` that starts no known speaker's turn gets a row with no name, so that the change shows."""
    words, speakers = part.transcript.words, {speaker.number: speaker for speaker in part.voices.speakers}
    turns = [turn for turn in part.voices.turns if starting_in(words, turn.start, turn.end)]
    rows = [(overlay.speaker_label(speakers[who]), start, end, speakers[who].role) for who, start, end in turns]
    changes = {mark.at for mark in part.transcript.marks if mark.kind == "speaker"}
    edges = sorted({*changes, *(turn.start for turn in turns), part.span.end})
    unknown = [span for span in pairwise(edges) if not any(turn.start <= span[0] < turn.end for turn in turns)]
    return sorted([*rows, *(("", *span, "") for span in unknown)], key=lambda row: row[1])


def write(changes: list[Publication]) -> None:
    """Call inside a transaction, so that the outbox rows commit with the stories that they announce."""
    stories = [story for change in changes for story in change.stories]
    gone = [story_id for change in changes for story_id in change.gone]
    kept = [story for story in stories if story.pk]
    parts = [paragraph for change in changes for paragraph in change.paragraphs]
    Story.objects.filter(id__in=gone).delete()
    Paragraph.objects.filter(story__in={each.story.pk for each in parts if each.story.pk}).delete()
    Name.objects.filter(story__in=[story for change in changes for story in change.renamed if story.pk]).delete()
    # A summary may have been asked for since the story was read.
    fields = [field.name for field in Story._meta.concrete_fields if field.name not in ("id", "abstract_wanted")]
    for story in kept:
        story.save(update_fields=fields)
    Story.objects.bulk_create([story for story in stories if not story.pk])
    Paragraph.objects.bulk_create(parts)
    Name.objects.bulk_create([name for change in changes for name in change.names])
    Outbox.objects.bulk_create([Outbox(story_id=story_id) for story_id in gone + [story.id for story in stories]])
