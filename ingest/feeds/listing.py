"""Fetches and reads the document of a feed."""

from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple

from urllib3.util import Url

from analysis.documents.plain_text import UnreadableText, read_text
from ingest.disk import scratch_folder
from ingest.feeds.addresses import FeedError, is_downgrade
from ingest.feeds.client import Route, get, linked
from ingest.feeds.identity import fingerprints
from ingest.feeds.parsing import MAX_ITEMS, Channel, parse_feed

FEED_MEGABYTES = 50
MAX_PAGES = 50


class Listing(NamedTuple):
    route: Route
    channel: Channel | None  # None if it has not changed
    etag: str = ""
    last_modified: str = ""


def read_listing(url: Url, may_be_private: bool, conditions: Mapping[str, str] = {}) -> Listing:
    with get(url, may_be_private, conditions) as answer, scratch_folder() as folder:
        route = answer.route
        if answer.response.status == HTTPStatus.NOT_MODIFIED and conditions:
            return Listing(route, None)
        try:
            text = read_text(answer.save(folder / "feed", FEED_MEGABYTES), FEED_MEGABYTES)
        except UnreadableText as error:
            raise FeedError("That is not an RSS or Atom feed.") from error
    channel = parse_feed(text)
    for item in channel.items:
        item.listed_at, item.private = route.end.url, route.is_private
    return Listing(route, channel, answer.header("ETag"), answer.header("Last-Modified"))


def after_move(listing: Listing) -> Listing:
    """Goes by `itunes:new-feed-url`, if that leads to the same programme, no less securely, and not back again."""
    old, route = listing.channel, listing.route
    with suppress(FeedError):  # the old address still serves
        if not (old and old.new_address) or (url := linked(old.new_address, route.end)) in (route.end, route.home):
            return listing
        if is_downgrade(route.home, url):
            return listing
        moved = read_listing(url, route.is_private)
        new = moved.channel
        assert new
        is_last = not new.new_address or linked(new.new_address, moved.route.end) not in (route.end, route.home)
        shared = {each for item in old.items for each in fingerprints(item) if each}
        is_same = new.title == old.title or any(shared.intersection(fingerprints(item)) for item in new.items)
        if new.items and is_last and (is_same or not old.items):
            return moved
    return listing


def with_older_pages(listing: Listing, wanted: int | None) -> Listing:
    """Adds the further pages of a paged feed, until it has the `wanted` number of items. None means all."""
    if not listing.channel:
        return listing
    page, seen = listing, {listing.route.end}
    items, most = list(listing.channel.items), MAX_ITEMS if wanted is None else min(wanted, MAX_ITEMS)
    while page.channel and page.channel.next_page and len(items) < most and len(seen) < MAX_PAGES:
        if (url := linked(page.channel.next_page, page.route.end)) in seen:
            break
        seen.add(url)
        try:
            page = read_listing(url, page.route.is_private)
        except FeedError as error:
            raise FeedError(
                f"Page {len(seen)} of the feed failed. {error} Ask for {len(items)} past episodes or fewer."
            ) from error
        items += page.channel.items if page.channel else []
    return listing._replace(channel=listing.channel._replace(items=items))
