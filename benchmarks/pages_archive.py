"""The archive of benchmarks/pages.py: a few recordings published from real captions, and many copies of one."""

import random
from collections import defaultdict
from datetime import date, timedelta
from itertools import accumulate, islice
from pathlib import Path
from uuid import uuid4

from django.db import transaction
from django.db.models import Sum

from analysis.captions.read import read_captions
from analysis.documents.broadcast_clock import BroadcastClock
from analysis.media.info import MediaInfo
from analysis.timeline import Pictures, ScreenText, Segment, Shot, Transcript, Turn, Word
from ingest.models import Job, Phase
from library import results
from library.models import (
    NAME_KINDS,
    Clip,
    Collection,
    Copy,
    Edit,
    Event,
    Membership,
    Mention,
    Name,
    Original,
    Paragraph,
    Recording,
    RecordingResult,
    Soundbite,
    Story,
    StoryResult,
)
from library.names import identities
from library.publish import publish

CLIP = "a" * 16
HOUR = "b" * 16
LONG = "c" * 16
SPEECH = "d" * 16
PACE = 2.7  # words a second
STORY = 120  # seconds
SHOT = 4  # seconds
TURN = 15  # seconds
BANNER = 20  # seconds
NAMES = 20_000
NAMES_A_STORY = 8
WAITING = 2000
BUSY_DAY = "2020-06-01"  # the latest, which the home page shows
BUSY_HOURS = 72  # three channels, round the clock
STORIES_AN_EVENT = 5
LARGE_EVENT = "e" * 12
LARGE_EVENT_STORIES = 2000


def person(rank: int) -> str:
    return f"person{rank}"


def size() -> str:
    hours = Recording.objects.aggregate(seconds=Sum("length"))["seconds"] / 3600
    counts = {"stories": Story, "paragraphs": Paragraph, "names": Name, "edits": Edit, "jobs": Job}
    return f"{hours:,.0f} hours: " + ", ".join(f"{model.objects.count():,} {name}" for name, model in counts.items())


def build(data: Path, hours: int) -> None:
    if Recording.objects.exists():
        return
    files = sorted((data / "captions" / "newscasts").glob("*.srt"))
    spoken = list(islice((word.text for file in files for word in read_captions(file).words), round(10_800 * PACE)))
    with transaction.atomic():
        for name, seconds, story in (
            (CLIP, 60, 60),
            (HOUR, 3600, STORY),
            (LONG, 10_800, STORY),
            (SPEECH, 10_800, 10_800),
        ):
            _publish(name, spoken, seconds, story)
        copies = _copy_the_hour(hours - 7)
        _add_names()
        _add_work(copies)
        _add_events(copies)


def _original(name: str) -> Original:
    return Original.objects.create(checksum=name, kind="media", name=f"{name}.mp4", size=0)


def _publish(name: str, spoken: list[str], seconds: int, story: int) -> None:
    recording = Recording.objects.create(id=name, original=_original(name), name=f"{name}.mp4", kind="video")
    words = [Word(text, n / PACE, (n + 0.9) / PACE, 0.9) for n, text in enumerate(spoken[: round(seconds * PACE)])]
    shots = [Shot(at, at + SHOT, at + 1.0) for at in range(0, seconds, SHOT)]
    banners = [ScreenText(f"BANNER NUMBER {at}", at, at + 10) for at in range(0, seconds, BANNER)]
    results.MEDIA.save(recording, MediaInfo("video", "mov", seconds))
    results.PLAYABLE.save(recording, "")
    results.TRANSCRIPT.save(recording, Transcript(words, "en"))
    results.PICTURES.save(recording, Pictures(shots, banners))
    results.TURNS.save(recording, [Turn(1 + at // TURN % 40, at, at + TURN) for at in range(0, seconds, TURN)])
    results.SEGMENTS.save(recording, [Segment(at, at + story) for at in range(0, seconds, story)])
    publish(recording)
    file = recording.folder / "empty.mp4"  # a page shows its player only when the file is there
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()
    Copy.objects.create(
        original=recording.original, location=Copy.location_of(file), modified_ns=file.stat().st_mtime_ns
    )


def _copy_the_hour(count: int) -> list[Recording]:
    """Without the stored transcript, which only edits and exports read."""
    stories = list(Story.objects.filter(recording=HOUR))
    paragraphs = [(row.story, row) for row in Paragraph.objects.filter(story__recording=HOUR).select_related("story")]
    places = [stories.index(story) for story, _ in paragraphs]
    rows = list(RecordingResult.objects.filter(recording=HOUR).exclude(name=results.TRANSCRIPT.name))
    copies = []
    for number in range(count):
        name = f"{number:016x}"
        about = {"source": f"Channel {number % 12}", "programme": f"Programme {number % 60}", "length": 3600}
        day = str(date(2015, 1, 1) + timedelta(number))
        copies.append(
            Recording.objects.create(id=name, original=_original(name), name=name, kind="video", date=day, **about)
        )
        for row in (*stories, *rows):
            row.pk, row.recording = None, copies[-1]
        Story.objects.bulk_create(stories)
        RecordingResult.objects.bulk_create(rows)
        for place, (_, paragraph) in zip(places, paragraphs, strict=True):
            paragraph.pk, paragraph.story = None, stories[place]
        Paragraph.objects.bulk_create(paragraph for _, paragraph in paragraphs)
    return copies


def _add_names() -> None:
    """A few names are in very many stories, and most in one or two. The first person speaks in every other story."""
    chance, ranks = random.Random(1), range(1, NAMES)
    weights = list(accumulate(1 / rank for rank in ranks))
    forms = {rank: (kind := NAME_KINDS[(rank - 1) % 3], f"{kind}{rank}") for rank in ranks}
    spellings = identities.spellings_for(forms.values())
    speaker, stems = spellings[forms[1]], " bridg close today " * 20
    for some in identities.in_batches(Story.objects.values_list("id", "start", "recording__date")):
        Mention.objects.bulk_create(
            Mention(story_id=story, spelling=spellings[forms[rank]], kind=forms[rank][0], text=forms[rank][1])
            for story, _, _ in some
            for rank in set(chance.choices(ranks, cum_weights=weights, k=NAMES_A_STORY))
        )
        identities.list_names([story for story, _, _ in some])
        who = {"spelling": speaker, "identity": speaker.identity, "label": speaker.text, "stems": stems}
        said = [Soundbite(story_id=story, start=at, end=at + TURN, date=day, **who) for story, at, day in some[::2]]
        identities.add_to_counts("soundbite_count", {speaker.identity_id: len(Soundbite.objects.bulk_create(said))})


def _add_work(copies: list[Recording]) -> None:
    Job.objects.bulk_create(
        Job(original=each.original, phase=phase, state=Job.State.DONE) for each in copies for phase in range(3)
    )
    Job.objects.bulk_create(Job(original=_original(f"waiting {n}"), phase=Phase.READ) for n in range(WAITING))
    Edit.objects.bulk_create(
        Edit(recording=each, kind="words", was="a", value="b", batch=uuid4()) for each in copies for _ in range(10)
    )
    for number in range(20):
        collection = Collection.objects.create(name=f"Collection {number}")
        Clip.objects.bulk_create(
            Clip(collection=collection, recording=each, start=3000, end=3010, text="Some words") for each in copies[:50]
        )


def _add_events(copies: list[Recording]) -> None:
    """Moves the last hours to one day. One event runs through the whole archive, and the others are small."""
    for hour, recording in enumerate(copies[-BUSY_HOURS:]):
        recording.date = f"{BUSY_DAY}T{hour % 24:02}:00:00"
        recording.save()
    stories = list(Story.objects.filter(recording__in=copies).select_related("recording").defer("keyframes"))
    large = {each.id for each in random.Random(1).sample(stories, min(LARGE_EVENT_STORIES, len(stories) // 2))}
    events: dict[str, list[Story]] = defaultdict(list)
    for place, story in enumerate(stories):
        events[LARGE_EVENT if story.id in large else f"{place // STORIES_AN_EVENT:012}"].append(story)
    Event.objects.bulk_create(
        Event(id=name, size=len(own), lead=own[0], title=own[0].title, summary=own[0].summary)
        for name, own in events.items()
    )
    Membership.objects.bulk_create(
        Membership(story=each, event_id=name, day=aired[:10], instant=BroadcastClock(aired).instant(each.start))
        for name, own in events.items()
        for each in own
        for aired in [each.recording.date]
    )
    summaries = StoryResult.objects.filter(story__recording=HOUR, name=results.SUMMARY.name)
    by_start = dict(summaries.values_list("story__start", "json"))
    StoryResult.objects.bulk_create(
        StoryResult(story=each, name=results.SUMMARY.name, json=by_start[each.start])
        for each in stories
        if each.id in large or each.recording.date.startswith(BUSY_DAY)
    )
