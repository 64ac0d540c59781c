"""What the archive holds, in three groups: the sources, what people add, and the stories published from both."""

import os
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from django.conf import settings
from django.db import models
from django.utils import timezone
from pydantic import TypeAdapter

from analysis.summaries.description import Description
from analysis.timeline import Origin, StoryKind, Word

ID_LENGTH = 16
DETAILS = ("title", "source", "programme", "date")  # of a recording, besides those of a user's own catalogue
DESCRIPTION = TypeAdapter(Description)


class Original(models.Model):
    """The content of a file that was taken in, wherever its copies lie."""

    class Kind(models.TextChoices):
        MEDIA = "media"
        CAPTIONS = "captions"
        DOCUMENTS = "documents"

    checksum = models.CharField(max_length=64, primary_key=True)  # SHA-256
    kind = models.CharField(max_length=12, choices=Kind)
    name = models.TextField()
    size = models.BigIntegerField()
    added_at = models.DateTimeField(default=timezone.now)
    language = models.CharField(max_length=12, blank=True)  # fixed by a person; empty means detect it
    sound_track = models.IntegerField(null=True)  # chosen by a person
    deleted = models.BooleanField(default=False)  # kept so that a watched folder does not bring it back
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # an earlier state of the file
    catalogued = models.JSONField(default=dict)  # all that manifests have said of it, as `Metadata`

    def __str__(self) -> str:
        return self.name

    @property
    def recording_id(self) -> str:
        return self.checksum[:ID_LENGTH]

    def is_in_use(self) -> bool:
        return self.recordings.exists() or self.aliases.exists()

    @property
    def last_seen(self) -> Path | None:
        """Where it is or, if it is offline, where it was."""
        return self.path() or next((copy.path for copy in self.copies.all()), None)

    def path(self) -> Path | None:
        """A copy that is there and unchanged, or None when the original is offline."""
        return next((copy.path for copy in self.copies.all() if copy.is_intact()), None)


class Copy(models.Model):
    """A place where an original was seen."""

    original = models.ForeignKey(Original, models.CASCADE, related_name="copies")
    location = models.TextField(unique=True)
    modified_ns = models.BigIntegerField()
    root = models.TextField(blank=True)  # the location of the folder that was ingested, where manifests may lie

    def __str__(self) -> str:
        return self.location

    @staticmethod
    def location_of(path: Path) -> str:
        """Quoted, because a file's name need not be valid Unicode. Relative inside the archive, which may move."""
        inside = path.is_relative_to(settings.HOME)
        return quote(os.fsencode(path.relative_to(settings.HOME) if inside else path), safe="/ ")

    @staticmethod
    def path_of(location: str) -> Path:
        return settings.HOME / os.fsdecode(unquote_to_bytes(location))

    @property
    def path(self) -> Path:
        return self.path_of(self.location)

    @property
    def uploaded(self) -> bool:
        return self.location.startswith("uploads/")

    def is_intact(self) -> bool:
        try:
            status = self.path.stat()
        except OSError:
            return False
        # Nobody changes an upload, while copying the archive to another disk may change its date.
        return status.st_size == self.original.size and (self.uploaded or status.st_mtime_ns == self.modified_ns)


class Recording(models.Model):
    """One source item. The descriptive fields are published: computed, with people's edits laid over them."""

    class Kind(models.TextChoices):
        VIDEO = "video"
        AUDIO = "audio"
        CAPTIONS = "captions"  # timed words with no media
        TEXT = "text"

    id = models.CharField(max_length=ID_LENGTH, primary_key=True)  # from the content, so the same in every archive
    original = models.ForeignKey(Original, models.CASCADE, related_name="recordings")
    name = models.TextField()
    kind = models.CharField(max_length=12, choices=Kind)
    given_ref = models.TextField(blank=True, db_index=True)  # a ready-made story's own id
    added_at = models.DateTimeField(default=timezone.now, db_index=True)
    revision = models.IntegerField(default=0)  # counts publications
    published = models.CharField(max_length=32, blank=True)  # a hash of the results that its stories were made from

    length = models.FloatField(default=0)  # seconds, or a text's characters
    language = models.CharField(max_length=12, blank=True)
    approximate = models.BooleanField(default=False)  # times are from captions that have not been aligned
    title = models.TextField(blank=True)
    source = models.TextField(blank=True, db_index=True)
    programme = models.TextField(blank=True, db_index=True)
    date = models.CharField(max_length=32, blank=True, db_index=True)  # ISO 8601, as far as it is known
    extra = models.JSONField(default=dict)  # a manifest's other columns
    notices = models.JSONField(default=list)  # sentences on what could not be read or used

    def __str__(self) -> str:
        aired = self.programme and self.date and f"{self.programme}, {self.date[:16].replace('T', ' ')}"
        return self.title or aired or self.name

    @property
    def timed(self) -> bool:
        return self.kind != self.Kind.TEXT

    @property
    def has_media(self) -> bool:
        return self.kind in (self.Kind.VIDEO, self.Kind.AUDIO)

    def sidecars(self) -> "models.QuerySet[Alias]":
        """The files of captions and scripts that belong to its media."""
        found = self.aliases.exclude(original__kind=Original.Kind.MEDIA).select_related("original")
        return found if self.has_media else found.none()

    @property
    def folder(self) -> Path:
        """Where its derived files are: keyframes and the playable copy."""
        return settings.HOME / "derived" / self.id[:2] / self.id


class Alias(models.Model):
    """Captions that are part of a media's recording, or an earlier state of its file, under the id they have alone."""

    id = models.CharField(max_length=ID_LENGTH, primary_key=True)
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="aliases")
    original = models.ForeignKey(Original, models.CASCADE, related_name="aliases")

    def __str__(self) -> str:
        return self.id


class Tombstone(models.Model):
    """The id of what a file must not bring back: one of its many stories, or captions that lie beside it."""

    id = models.CharField(max_length=ID_LENGTH, primary_key=True)
    original = models.ForeignKey(Original, models.CASCADE, related_name="tombstones")

    def __str__(self) -> str:
        return self.id


class Result(models.Model):
    """What one stage computed for a recording. `library.results` reads and writes these."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="results")
    name = models.CharField(max_length=32)
    stamp = models.CharField(max_length=64)  # of the stage's version and its inputs
    json = models.TextField()
    notices = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["recording", "name"], name="one_result_a_stage")]

    def __str__(self) -> str:
        return self.name


class Contribution(models.Model):
    """Something that a person added. It is anchored on the recording's axis, so it outlives any analysis."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="%(class)ss")
    start = models.FloatField(default=0)
    author = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Edit(Contribution):
    class Kind(models.TextChoices):
        WORDS = "words"
        TITLE = "title"
        KIND = "kind"
        SPLIT = "split"
        MERGE = "merge"
        SPEAKER = "speaker"  # names a voice wherever it speaks
        TURN = "turn"  # says who speaks in one stretch
        METADATA = "metadata"

    kind = models.CharField(max_length=12, choices=Kind)
    end = models.FloatField(default=0)
    field = models.TextField(blank=True)  # which metadata: one of our own, or a catalogue's column
    was = models.TextField(blank=True)
    value = models.TextField(blank=True)
    context = models.JSONField(default=dict)  # what else finds its place again, such as the neighbouring words
    approximate = models.BooleanField(default=False)  # made while the times were approximate
    batch = models.UUIDField(db_index=True)  # edits made by one action are undone together
    undone = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.kind}: {self.value}"


class Note(Contribution):
    text = models.TextField(blank=True)
    tags = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.text


class Collection(models.Model):
    name = models.TextField()
    author = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Clip(Contribution):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="clips")
    end = models.FloatField()
    text = models.TextField(blank=True)  # the words that were selected
    position = models.IntegerField(default=0)

    class Meta:
        ordering = ["position", "id"]

    def __str__(self) -> str:
        return self.text


class Preference(models.Model):
    """A value for the whole archive: "synonyms", "terms", "paused", "folders"."""

    name = models.CharField(max_length=32, primary_key=True)
    value = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def read(cls, name: str) -> str:
        return cls.objects.filter(name=name).values_list("value", flat=True).first() or ""

    @classmethod
    def write(cls, name: str, value: str) -> None:
        cls.objects.update_or_create(name=name, defaults={"value": value})


class Story(models.Model):
    """Written only by `library.publish`. A changed story keeps its id for as long as its start stays."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="stories")
    ref = models.TextField()
    start = models.FloatField()
    end = models.FloatField()
    kind = models.CharField(max_length=12, choices=[(kind.value, kind.value) for kind in StoryKind])
    title = models.TextField(blank=True)
    title_origin = models.CharField(max_length=12)  # banner, generated, lead, given or edited
    summary = models.TextField(blank=True)
    icon = models.FloatField(null=True)  # the time of the keyframe that stands for it
    keyframes = models.JSONField(default=list)  # the times of its filmstrip
    gaps = models.JSONField(default=list)  # [start, end] of speech that was not recognised
    description_json = models.TextField()
    refined = models.BooleanField(default=False)  # False while its description is a draft
    abstract = models.JSONField(null=True)  # [text, start, end] of a generated summary, once asked for and made
    abstract_wanted = models.BooleanField(default=False)
    content = models.CharField(max_length=32)  # a hash of what its description depends on
    fingerprint = models.CharField(max_length=32)  # a hash of all that is shown or indexed

    class Meta:
        ordering = ["recording_id", "start"]
        indexes = [models.Index(fields=["recording", "start"])]

    def __str__(self) -> str:
        return self.title

    @cached_property
    def description(self) -> Description:
        return DESCRIPTION.validate_json(self.description_json)


class Paragraph(models.Model):
    """Replaced whenever its story's words or pictures change. Lists hold rows of the `analysis.timeline` types."""

    story = models.ForeignKey(Story, models.CASCADE, related_name="paragraphs")
    start = models.FloatField()
    end = models.FloatField()
    text = models.TextField()
    language = models.CharField(max_length=12, blank=True)
    keyframe = models.FloatField(null=True)
    word_rows = models.JSONField(default=list)
    alternative_rows = models.JSONField(default=list)
    translation = models.JSONField(default=list)  # [text, start, end]
    screen_text = models.JSONField(default=list)  # [text, start, end, role]
    speakers = models.JSONField(default=list)  # [name as shown or "", start, end, role]

    class Meta:
        ordering = ["story_id", "start"]

    def __str__(self) -> str:
        return self.text

    @cached_property
    def words(self) -> list[Word]:
        return _words(self.word_rows)

    @cached_property
    def alternatives(self) -> list[Word]:
        return _words(self.alternative_rows)


def _words(rows: list[list]) -> list[Word]:
    return [Word(text, start, end, confidence, Origin(origin)) for text, start, end, confidence, origin in rows]


class Name(models.Model):
    """A person, place or organisation in a story."""

    story = models.ForeignKey(Story, models.CASCADE, related_name="names")
    name = models.TextField()
    kind = models.CharField(max_length=12)

    class Meta:
        indexes = [models.Index(fields=["kind", "name"])]

    def __str__(self) -> str:
        return self.name


class Outbox(models.Model):
    """Says that a story was added, changed or deleted, and that the index has yet to follow."""

    story_id = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.story_id)
