"""Collections of clips."""

from typing import Annotated

from django.db import transaction
from django.db.models import Max
from django.http import HttpRequest
from ninja import Router, Status
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from analysis.timeline import Span, join_words
from library.edl import MAX_EVENTS
from library.models import Clip, Collection
from library.quotations import paragraphs_in, words_in
from newsreel.web.errors import BadRequest, NotFound
from newsreel.web.parameters import RowId, Stretch, Text, author_of, find_recording
from newsreel.web.playlists import find_collection

KEPT_WORDS = 200  # of a clip, to know it by
router = Router(tags=["Collections"])


def _tidy_name(name: str) -> str:
    if not 0 < len(name.strip()) <= 200:
        raise ValueError("a collection's name has between 1 and 200 characters")
    return " ".join(name.split())


Name = Annotated[Text, AfterValidator(_tidy_name)]


class NewClip(Stretch):
    recording_id: Text
    collection: Name = Field(description="Its name. A new one is made if need be")


class KeptClip(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    collection_id: int
    recording_id: str
    start: float
    end: float
    text: str
    author: str


class Kept(BaseModel):
    id: int
    name: str
    clips: list[KeptClip]


class Renaming(BaseModel):
    name: Name


class Move(BaseModel):
    position: int = Field(ge=0, le=MAX_EVENTS, description="From 0")


def _kept(collection: Collection) -> Kept:
    clips = [KeptClip.model_validate(clip) for clip in collection.clips.all()]
    return Kept(id=collection.id, name=collection.name, clips=clips)


def _find_clip(clip_id: int) -> Clip:
    if clip := Clip.objects.filter(id=clip_id).first():
        return clip
    raise NotFound("There is no such clip. It may have been removed.")


@router.get("/collections", response=list[Kept])
def list_collections(request: HttpRequest) -> list[Kept]:
    return [_kept(collection) for collection in Collection.objects.prefetch_related("clips").order_by("id")]


@router.patch("/collections/{collection_id}", response=Kept)
def rename_collection(request: HttpRequest, collection_id: RowId, change: Renaming) -> Kept:
    collection = find_collection(collection_id)
    if Collection.objects.filter(name__iexact=change.name).exclude(id=collection.id).exists():
        raise BadRequest(f"Another collection is already named “{change.name}”.")
    collection.name = change.name
    collection.save(update_fields=["name"])
    return _kept(collection)


@router.delete("/collections/{collection_id}", response={204: None})
def delete_collection(request: HttpRequest, collection_id: RowId) -> Status[None]:
    find_collection(collection_id).delete()
    return Status(204, None)


@router.post("/clips", response={201: KeptClip})
def keep_clip(request: HttpRequest, new: NewClip) -> Status[KeptClip]:
    recording, author = find_recording(new.recording_id), author_of(request)
    span = Span(new.start, min(new.end, recording.length))
    if span.end <= span.start:
        raise BadRequest("That stretch is empty, or lies outside the recording.")
    words = words_in(paragraphs_in(recording, span), span)
    text = join_words(words[:KEPT_WORDS]) + (" …" if len(words) > KEPT_WORDS else "")
    with transaction.atomic():
        collection = Collection.objects.filter(name__iexact=new.collection).first()
        collection = collection or Collection.objects.create(name=new.collection, author=author)
        if collection.clips.count() >= MAX_EVENTS:
            raise BadRequest(f"A collection holds {MAX_EVENTS} clips at most.")
        position = collection.clips.aggregate(last=Max("position", default=-1))["last"] + 1
        clip = collection.clips.create(
            recording=recording, **span._asdict(), text=text, position=position, author=author
        )
    return Status(201, KeptClip.model_validate(clip))


@router.patch("/clips/{clip_id}", response=Kept)
def move_clip(request: HttpRequest, clip_id: RowId, move: Move) -> Kept:
    with transaction.atomic():
        moved = _find_clip(clip_id)
        clips = list(moved.collection.clips.exclude(id=moved.id))
        clips.insert(move.position, moved)
        for position, clip in enumerate(clips):
            clip.position = position
        Clip.objects.bulk_update(clips, ["position"])
    return _kept(moved.collection)


@router.delete("/clips/{clip_id}", response={204: None})
def remove_clip(request: HttpRequest, clip_id: RowId) -> Status[None]:
    _find_clip(clip_id).delete()
    return Status(204, None)
