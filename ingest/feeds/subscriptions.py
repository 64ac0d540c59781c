"""Subscribes to feeds, checks them for new episodes, and lets people steer them."""

from collections.abc import Container
from http import HTTPStatus
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from filelock import FileLock
from urllib3.util import Url

from ingest.feeds import schedule
from ingest.feeds.addresses import FeedError, web_address
from ingest.feeds.catalogue import choose_past, enter_items
from ingest.feeds.client import Refused
from ingest.feeds.listing import Listing, after_move, read_listing, with_older_pages
from ingest.models import Episode, Feed
from ingest.pipeline import explained
from library.hashing import content_hash

DEFAULT_PAST = 1  # episodes


class Subscription(NamedTuple):
    feed: Feed
    is_new: bool


def _key(url: Url) -> str:
    return content_hash(url.netloc, url.request_uri)


def feed_at(*urls: Url) -> Feed | None:
    """Finds a subscription by any address that has led to it, over HTTP or HTTPS and with any password."""
    keys = set(map(_key, urls))
    return next((feed for feed in Feed.objects.order_by("id") if keys.intersection(feed.known_as)), None)


def subscribe(address: str, past: int | str | None = None, language: str = "") -> Subscription:
    """`past` is a number of episodes, or "all". Subscribing again resumes a feed, and changes only what is given."""
    url = web_address(address)
    if known := feed_at(url):
        _check_welcome(known)
        _retry_episodes(known)
    count = DEFAULT_PAST if past is None else None if past == "all" else int(past)
    # Only the first look-up of a name may make a feed private, or its owner could point it inward later.
    may_be_private = known.private if known else True
    conditions = _conditions(known) if known and past is None and known.address == url.url else {}
    try:
        listing = with_older_pages(after_move(first := read_listing(url, may_be_private, conditions)), count)
    except FeedError as error:
        if known:
            schedule.heed(known.pk, error)
        raise
    if listing.channel and listing.channel.articles and not listing.channel.items:
        raise FeedError("None of that feed's items has a sound or video file, so it is not a podcast.")
    with FileLock(settings.HOME / "subscribe.lock"), transaction.atomic():
        found = feed_at(url, first.route.home, listing.route.home)
        if not (found or listing.channel):
            raise FeedError("Somebody has just unsubscribed from this feed. Subscribe again if you want it.")
        feed = Feed.objects.select_for_update().get(id=found.pk) if found else Feed.objects.create()
        feed.known_as = sorted({*feed.known_as, _key(url), _key(first.route.home)})
        feed.language, feed.paused = language or feed.language, False
        episodes = _enter(feed, listing, is_first=not found)
        if past is not None or not found:
            choose_past(feed, episodes, count)
        feed.save()
    return Subscription(feed, not found)


def _check_welcome(feed: Feed) -> None:
    if feed.busy_until > timezone.now():
        raise FeedError(f"The server asked to be left alone until {feed.busy_until:%Y-%m-%d %H:%M} UTC.")


def _enter(feed: Feed, listing: Listing, is_first: bool = False) -> list[Episode]:
    """Notes a reading that went well. The caller saves the feed."""
    route, channel = listing.route, listing.channel
    feed.address, feed.private = route.home.url, route.is_home_private
    feed.known_as = sorted({*feed.known_as, _key(route.home)})
    if channel:
        feed.title, feed.ttl = channel.title or feed.title or str(route.home.host), channel.ttl
        feed.etag, feed.last_modified = listing.etag, listing.last_modified
        is_moving = channel.new_address not in ("", route.home.url, route.end.url)
        feed.reread_at = timezone.now() + schedule.LONGEST_BETWEEN_CHECKS if is_moving else None
    feed.checked_at, feed.failures, feed.error = timezone.now(), 0, ""
    feed.due_at = schedule.next_check(feed)
    return enter_items(feed, channel.items, is_first) if channel else []


def _conditions(feed: Feed) -> dict[str, str]:
    conditions = {"If-None-Match": feed.etag, "If-Modified-Since": feed.last_modified}
    is_wanted_whole = feed.reread_at and feed.reread_at <= timezone.now()
    return {name: value for name, value in conditions.items() if value and not is_wanted_whole}


def _retry_episodes(feed: Feed) -> None:
    feed.episodes.filter(due_at__gt=timezone.now()).update(due_at=timezone.now())


def check(feed: Feed) -> None:
    """Reads the feed if it has changed. Whatever goes wrong ends up in its `error`."""
    try:
        listing = after_move(read_listing(web_address(feed.address), feed.private, _conditions(feed)))
        with transaction.atomic():
            # Somebody may have unsubscribed, or given another address, meanwhile.
            if current := Feed.objects.select_for_update().filter(id=feed.pk, address=feed.address).first():
                _enter(current, listing)
                current.save()
    except Exception as error:
        schedule.heed(feed.pk, error)
        feed.failures += 1
        outcome = {"error": explained(error), "failures": feed.failures, "due_at": schedule.next_check(feed)}
        if isinstance(error, Refused) and error.status == HTTPStatus.GONE:
            outcome |= {"error": f"{error} The feed has ended, so it was paused.", "paused": True}
        Feed.objects.filter(id=feed.pk).update(**outcome)


def check_now(feed: Feed) -> None:
    """Also has its failed episodes tried again at once. A server's Retry-After still holds."""
    if feed.paused:
        raise FeedError("It is paused.")
    _check_welcome(feed)
    _retry_episodes(feed)
    check(feed)


def _due() -> QuerySet[Feed]:
    return Feed.objects.filter(paused=False, due_at__lte=timezone.now(), busy_until__lte=timezone.now())


def check_due(only: Container[int] | None = None) -> None:
    """Each feed is claimed first, so that of two processes only one asks."""
    for feed_id in list(_due().order_by("due_at").values_list("id", flat=True)):
        feed = _due().filter(id=feed_id).first() if only is None or feed_id in only else None
        if feed and _due().filter(id=feed_id).update(due_at=timezone.now() + schedule.FIRST_RETRY):
            check(feed)


def set_paused(feed: Feed, paused: bool) -> None:
    """A download stops within a second or so, and later goes on from there."""
    Feed.objects.filter(id=feed.pk).update(paused=paused)


def unsubscribe(feed: Feed) -> None:
    """Forgets every address. The recordings stay, and so does what tells that they were fetched."""
    with transaction.atomic():
        feed.episodes.filter(original=None).delete()
        feed.episodes.update(item={}, due_at=None, error="", received_at=None)
        Feed.objects.filter(id=feed.pk).delete()


def retry(episode: Episode) -> None:
    Episode.objects.filter(id=episode.pk, due_at__isnull=False).update(due_at=timezone.now())


def dismiss(episode: Episode) -> None:
    """Gives up what is still to be fetched of it."""
    Episode.objects.filter(id=episode.pk).update(due_at=None, error="", failures=0)
