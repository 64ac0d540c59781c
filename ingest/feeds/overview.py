"""Says how each subscription stands, for the page, the API and the commands."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, F, Q
from django.utils import timezone

from ingest.models import Episode, Feed
from library.wording import counted

STALLED_AFTER = timedelta(seconds=40)  # a download that has reported nothing for so long was killed


class FollowedFeed(NamedTuple):
    feed: Feed
    fetched: int
    waiting: int
    passed_over: int  # listed, and not asked for or dismissed
    failed: list[Episode]
    fetching: Episode | None

    @property
    def next_check(self) -> datetime | None:
        return None if self.feed.paused else max(self.feed.due_at, self.feed.busy_until)

    @property
    def is_held_back(self) -> bool:
        return self.feed.busy_until > timezone.now()


def followed_feeds() -> list[FollowedFeed]:
    wanted, lacking = Q(due_at__isnull=False), Q(original=None)
    episodes = Episode.objects.filter(feed__isnull=False).defer("item", "fingerprints", "chapters")
    counts = episodes.values_list("feed").annotate(
        fetched=Count("original"),
        waiting=Count("id", filter=wanted & lacking & Q(error="")),
        passed_over=Count("id", filter=~wanted & lacking),
    )
    by_feed = {feed_id: numbers for feed_id, *numbers in counts}
    failed: dict[int | None, list[Episode]] = defaultdict(list)
    for episode in episodes.filter(wanted).exclude(error="").order_by(F("published").desc(nulls_last=True), "id"):
        failed[episode.feed_id].append(episode)
    fetching = {each.feed_id: each for each in episodes.filter(wanted, received_at__gt=timezone.now() - STALLED_AFTER)}
    found = []
    for feed in sorted(Feed.objects.order_by("id"), key=lambda feed: feed.title.casefold()):
        fetched, waiting, passed_over = by_feed.get(feed.pk, (0, 0, 0))
        found.append(FollowedFeed(feed, fetched, waiting, passed_over, failed[feed.pk], fetching.get(feed.pk)))
    return found


def problems_of(followed: FollowedFeed) -> Iterator[str]:
    feed = followed.feed
    if feed.error:
        yield f"The feed {feed}: {feed.error}"
    yield from (f"{feed}: {episode}: {episode.error}" for episode in followed.failed)


def feed_notices() -> list[str]:
    if not (feeds := followed_feeds()):
        return []
    paused, waiting = sum(each.feed.paused for each in feeds), sum(each.waiting for each in feeds)
    summary = (
        f"Feeds: {len(feeds):,}{f' ({paused:,} paused)' * bool(paused)}, with {counted(waiting, 'episode')} to fetch."
    )
    return [summary, *(f"Failed: {problem}" for each in feeds for problem in problems_of(each))]
