"""Says when to ask a server again."""

from datetime import datetime, timedelta

from django.utils import timezone

from ingest.feeds.client import MAX_WAIT, Refused
from ingest.models import Feed

CHECK_EVERY = timedelta(minutes=30)  # an hourly bulletin's feed may list only the latest
LONGEST_BETWEEN_CHECKS = timedelta(days=1)
FIRST_RETRY = timedelta(minutes=5)


def next_check(feed: Feed) -> datetime:
    usual = max(CHECK_EVERY, timedelta(minutes=feed.ttl))
    return timezone.now() + min(max(usual, _backed_off(feed.failures)), LONGEST_BETWEEN_CHECKS)


def next_try(failures: int) -> datetime:
    return timezone.now() + min(_backed_off(failures), MAX_WAIT)


def _backed_off(failures: int) -> timedelta:
    return FIRST_RETRY * 2 ** min(failures - 1, 20)


def heed(feed_id: int, error: Exception) -> None:
    """Holds back all requests for a feed for as long as a server has asked."""
    if isinstance(error, Refused) and error.wait:
        until = timezone.now() + error.wait
        Feed.objects.filter(id=feed_id, busy_until__lt=until).update(busy_until=until)
