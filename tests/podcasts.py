"""Small podcasts for the tests of feeds. Every server is the test's own, on loopback."""

import io
import wave

from ingest.feeds import episodes, subscriptions
from ingest.models import Feed
from studio.feed_server import item, rss


def sound(number, seconds=0.25):
    """Each number gives other content."""
    with wave.open(file := io.BytesIO(), "wb") as output:
        output.setparams((1, 2, 8000, 0, "NONE", ""))
        output.writeframes(bytes([number, 0]) * int(8000 * seconds))
    return file.getvalue()


def day(number):
    return f"Mon, {number:02} Mar 2021 07:00:00 +0100"


def episode(host, number, **changes):
    host.paths.setdefault(f"/{number}.wav", sound(number))
    return item(**{"title": f"Day {number}", "url": f"{host.url}/{number}.wav", "date": day(number)} | changes)


def publish(host, *numbers, **channel):
    host.paths["/feed"] = rss(*(episode(host, number) for number in numbers), **channel)
    return f"{host.url}/feed"


def fetch():
    while episodes.fetch_next():
        pass


def follow(address, past="all"):
    feed = subscriptions.subscribe(address, past).feed
    fetch()
    return feed


def check():
    for feed in Feed.objects.all():
        subscriptions.check_now(feed)
    fetch()
    return Feed.objects.first()
