"""Keeps a feed's rows of episodes in step with its list, and decides which of them are to be fetched."""

from collections.abc import Sequence
from datetime import UTC, datetime

from django.utils import timezone

from ingest.feeds.identity import fingerprints, matched
from ingest.feeds.parsing import Item
from ingest.models import Episode, Feed

_LISTED_FIELDS = ("fingerprints", "title", "published", "item", "due_at", "failures", "error")
_UNDATED = datetime.min.replace(tzinfo=UTC)


def enter_items(feed: Feed, items: Sequence[Item], is_first: bool = False) -> list[Episode]:
    """Call inside a transaction. Returns the episodes of these items, the latest first."""
    items = _distinct(sorted(items, key=lambda item: item.published or _UNDATED, reverse=True))
    known = list(feed.episodes.order_by("id"))
    episodes, new = [], []
    for item, episode in zip(items, matched(items, known), strict=True):
        if episode is None:
            # A feed that begins to list its back catalogue has no news.
            is_past = is_first or bool(item.published and feed.since and item.published < feed.since)
            episode = Episode(feed=feed, past=is_past, due_at=None if is_past else timezone.now())
            new.append(episode)
        if (listed := item.model_dump(mode="json")) != episode.item:
            if episode.pk:
                _relist(episode, item)
            episode.fingerprints, episode.item = fingerprints(item), listed
            episode.title, episode.published = item.details.title, item.published
            if episode.pk:
                episode.save(update_fields=_LISTED_FIELDS)
        episodes.append(episode)
    Episode.objects.bulk_create(reversed(new), batch_size=200)
    # The file at such an address is now a later bulletin, which must not get this one's title and date.
    files = {item.enclosure for item in items}
    overwritten = [each.pk for each in set(known).difference(episodes) if each.item["enclosure"] in files]
    feed.episodes.filter(id__in=overwritten, original=None).delete()
    return episodes


def _distinct(items: Sequence[Item]) -> list[Item]:
    """Keeps the first listing of a file, and of an item that is repeated with another address."""
    seen: set[object] = set()
    kept = []
    for item in items:
        marks = {item.enclosure, (item.guid or item.enclosure, item.details.title, item.published)}
        if seen.isdisjoint(marks):
            kept.append(item)
        seen |= marks
    return kept


def _relist(episode: Episode, item: Item) -> None:
    """Publishers often add a transcript or chapters some hours after the episode."""
    before = Item.model_validate(episode.item)
    has_more = (
        (item.transcripts and not before.transcripts)
        or (item.chapters_link and not before.chapters_link)
        or item.chapters != before.chapters
    )
    if episode.original_id and has_more:
        episode.due_at, episode.failures = timezone.now(), 0


def choose_past(feed: Feed, listed: Sequence[Episode], past: int | None) -> None:
    """Wants the latest `past` of these episodes, or all for None, and no other from before the subscription."""
    wanted, now = listed[:past], timezone.now()
    unfetched, ids = feed.episodes.filter(original=None), [each.pk for each in wanted]
    unfetched.filter(past=True).exclude(id__in=ids).update(due_at=None, error="", failures=0)
    unfetched.filter(id__in=ids, due_at=None).update(due_at=now)
    dates = [each.published for each in wanted or listed[:1] if each.published]
    feed.since = None if past is None else min([now, *dates])
