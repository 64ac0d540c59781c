"""Each episode is fetched once, politely and resumably."""

import signal
import subprocess
import threading
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.http import http_date

from ingest.feeds import episodes, subscriptions
from ingest.feeds.addresses import FeedError
from ingest.feeds.overview import feed_notices
from ingest.intake.registration import take_in
from ingest.models import Episode, Feed, Job, Phase
from library.models import Original, Recording
from library.removal import delete_recording
from studio.feed_server import FeedServer, item, rss, status
from studio.processes import COMMAND, environment, eventually, newsreel, start
from tests.bulletins import work
from tests.podcasts import check, day, episode, fetch, follow, publish, sound


def titles():
    return sorted(original.catalogued["title"] for original in Original.objects.filter(deleted=False))


def minutes_until(moment):
    return round((moment - timezone.now()) / timedelta(minutes=1))


def test_an_episode_enters_the_backlog_as_an_upload_with_its_details(host):
    follow(publish(host, 1, 3, 2, more="<language>de-AT</language>"), past=None)
    assert not Job.objects.get().urgent and Original.objects.get().copies.get().uploaded
    work(Phase.READ)
    found = Recording.objects.get()
    assert (found.title, found.programme, found.source) == ("Day 3", "Harbour Report", "Coast Radio")
    assert (found.date, found.extra) == ("2021-03-03T07:00:00", {"time zone": "+0100"})
    assert found.original.catalogued["language"] == "de"
    assert {request.headers["User-Agent"].partition("/")[0] for request in host.requests} == {"Newsreel"}


def test_the_user_chooses_how_many_past_episodes_and_a_longer_list_is_no_news(host):
    follow(address := publish(host, 3, 4, 5), past=0)
    publish(host, 1, 2, 3, 4, 5, 6)
    check()
    assert titles() == ["Day 6"]
    assert not subscriptions.subscribe(address, "all").is_new and episodes.due().count() == 5
    follow(address, past=3)
    assert titles() == ["Day 4", "Day 5", "Day 6"] and len(host.asked(".wav")) == 3


def test_older_pages_are_read_only_as_far_as_needed(host):
    for page in (1, 2, 3):
        more = f'<atom:link rel="next" href="/page{page % 3 + 1}"/>'
        host.paths[f"/page{page}"] = rss(episode(host, 10 - page), more=more)
    follow(f"{host.url}/page1", past=2)
    assert titles() == ["Day 8", "Day 9"] and not host.asked("page3")
    follow(f"{host.url}/page1")
    assert len(titles()) == 3


@pytest.mark.parametrize(
    "change",
    [
        {"guid": "new {}"},
        {"url": "/track/er/{}.wav?updated=2"},
        {"title": "Renamed {}"},
        {"date": day(20)},
        {"guid": "new {}", "url": "/moved/{}/audio.mp3"},
        {"guid": "new {}", "title": "Renamed {}"},
        {"title": "Renamed {}", "date": day(20)},
        {"title": "Renamed {}", "url": "/other{}.wav"},
    ],
)
def test_an_episode_that_is_listed_differently_is_not_fetched_again(host, change):
    follow(publish(host, 1, 2))
    changed = ({"guid": f"Day {n}"} | {name: value.format(n) for name, value in change.items()} for n in (1, 2))
    host.paths["/feed"] = rss(*(episode(host, n, **fields) for n, fields in enumerate(changed, 1)), episode(host, 3))
    check()
    assert titles() == ["Day 1", "Day 2", "Day 3"] and len(host.requests) == 5


def test_items_that_share_a_guid_or_a_title_are_still_episodes_and_a_repeated_one_is_not(host):
    alike = {"guid": "same", "title": "News"}
    host.paths["/feed"] = rss(episode(host, 1, **alike), episode(host, 2, **alike), episode(host, 2, guid="again"))
    follow(f"{host.url}/feed")
    host.paths["/feed"] = rss(episode(host, 2, **alike), episode(host, 3, **alike))
    check()
    assert [request.path for request in host.asked(".wav")] == ["/2.wav", "/1.wav", "/3.wav"]


def test_a_bulletin_that_replaces_the_last_is_fetched_under_its_own_date(host):
    for number, content in enumerate((sound(1), status(500), sound(3), sound(3)), 1):
        host.paths |= {"/latest.wav": content, "/feed": rss(item("News", "/latest.wav", day(number)))}
        check() if number > 1 else follow(f"{host.url}/feed")
    assert sorted(each.catalogued["date"][:10] for each in Original.objects.all()) == ["2021-03-01", "2021-03-03"]
    assert len(feed_notices()) == 1


def test_what_was_deleted_stays_deleted_through_any_subscription(host, archive):
    feed = follow(publish(host, 1, 2) + "?token=SECRET")
    work(Phase.READ)
    delete_recording(Recording.objects.get(title="Day 1"))
    follow(f"{host.url}/feed?token=other")
    for feed in Feed.objects.all():
        subscriptions.unsubscribe(feed)
    assert "http" not in str(list(Episode.objects.values()))
    follow(f"{host.url}/feed")
    assert len(host.asked(".wav")) == 2
    host.paths |= {"/9.wav": sound(1), "/feed": rss(episode(host, 9), episode(host, 2))}
    check()
    assert titles() == ["Day 2"] and len(list(archive.glob("uploads/*/*/*"))) == 1


def test_two_programmes_may_use_the_same_guids_titles_and_times(host):
    host.paths["/other"] = rss(episode(host, 2, title="Day 1", date=day(1), guid="1"), title="Valley Report")
    host.paths["/feed"] = rss(episode(host, 1, guid="7"))
    follow(f"{host.url}/feed"), follow(f"{host.url}/other")
    assert titles() == ["Day 1", "Day 1"]


def test_a_file_that_the_user_has_is_not_kept_twice(host, archive, tmp_path):
    (tmp_path / "mine.wav").write_bytes(sound(1))
    take_in(tmp_path / "mine.wav")
    follow(publish(host, 1))
    assert titles() == ["Day 1"] and not (archive / "uploads").exists()


def test_checks_are_conditional_and_keep_to_the_ttl(host):
    follow(publish(host, 1, more="<ttl>180</ttl>"))
    subscriptions.check_due()
    assert len(host.asked("feed")) == 1 and minutes_until(Feed.objects.get().due_at) == 180
    Feed.objects.update(due_at=timezone.now(), last_modified=http_date(0))
    subscriptions.check_due()
    sent, feed = host.requests[-1].headers, Feed.objects.get()
    assert (sent["If-None-Match"], sent["If-Modified-Since"]) == (feed.etag, http_date(0)) and feed.etag
    assert minutes_until(feed.due_at) == 180 and not feed.error
    assert follow(feed.address, past=None) == feed and host.requests[-1].headers["If-None-Match"] == feed.etag


def test_failures_say_why_and_are_retried_ever_less_often(host):
    host.paths["/1.wav"] = status(404)
    follow(publish(host, 1, 2))
    host.paths["/feed"] = status(500)
    waits = [(minutes_until(check().due_at), minutes_until(Episode.objects.get(original=None).due_at)) for _ in "12345"]
    assert waits == [(30, 10), (30, 20), (30, 40), (40, 80), (80, 160)]
    assert feed_notices()[1:] == [
        "Failed: The feed Harbour Report: 127.0.0.1 answered 500 (Internal Server Error).",
        "Failed: Harbour Report: Day 1: 127.0.0.1 answered 404 (Not Found).",
    ]
    del host.paths["/1.wav"]
    publish(host, 1, 2)
    check()
    assert titles() == ["Day 1", "Day 2"] and feed_notices() == ["Feeds: 1, with 0 episodes to fetch."]
    host.paths["/feed"] = status(410)
    assert check().paused


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_every_request_for_the_feed(host, as_date):
    host.paths["/2.wav"] = status(503, Retry_After=http_date(timezone.now().timestamp() + 7200) if as_date else 7200)
    follow(address := publish(host, 1, 2))
    assert minutes_until(Feed.objects.get().busy_until) == 120
    for ask in (check, lambda: follow(address)):
        with pytest.raises(FeedError, match="left alone"):
            ask()
    assert [request.path for request in host.requests] == ["/feed", "/2.wav"]


def test_a_paused_feed_asks_for_nothing_and_catches_up(host):
    feed = subscriptions.subscribe(publish(host, 1)).feed
    subscriptions.set_paused(feed, True)
    publish(host, 1, 2)
    Feed.objects.update(due_at=timezone.now())
    for paused, expected in ((True, []), (False, ["Day 1", "Day 2"])):
        subscriptions.set_paused(feed, paused)
        subscriptions.check_due()
        fetch()
        assert titles() == expected and (len(host.requests) == 1) == paused


def test_a_feed_moves_by_permanent_redirects_only(host):
    host.paths["/old"] = status(302, Location="/next")
    host.paths["/next"] = status(301, Location=publish(host, 1))
    assert follow(f"{host.url}/old").address == f"{host.url}/old"
    host.paths["/old"] = status(301, Location="/login")
    host.paths["/login"] = "<html>Log in</html>"
    assert check().address == f"{host.url}/old"
    host.paths["/old"] = status(308, Location="/next")
    assert check().address == f"{host.url}/feed"
    assert not any(subscriptions.subscribe(f"{host.url}/{path}").is_new for path in ("old", "next", "feed"))


def test_a_new_feed_url_is_taken_only_if_the_programme_is_there(host):
    with FeedServer() as new:
        moved = f"<itunes:new-feed-url>{new.url}/feed</itunes:new-feed-url>"
        old = publish(host, 1, more=moved)
        back = f"<itunes:new-feed-url>{old}</itunes:new-feed-url>"
        for there in (status(404), rss(episode(new, 7), title="Casino"), rss(episode(host, 1), more=back)):
            new.paths["/feed"] = there
            assert follow(old).address == old
        publish(new, 1, 2, more=moved)
        assert minutes_until(check().reread_at) == 24 * 60
        Feed.objects.update(reread_at=timezone.now())
        assert check().address == f"{new.url}/feed" and titles() == ["Day 1", "Day 2"]


def ignoring_if_range(data):
    def send(exchange):
        first = int(exchange.headers.get("Range", "bytes=0-")[6:-1])
        part = {"Content-Range": f"bytes {first}-{len(data) - 1}/{len(data)}"} if first else {}
        exchange.start(206 if first else 200, {"ETag": '"other"', **part})
        exchange.wfile.write(data[first:])

    return send


@pytest.mark.parametrize(
    ("later", "content", "requests"),
    [(sound(1), sound(1), 2), (sound(2), sound(2), 2), (ignoring_if_range(sound(2)), sound(2), 3)],
    ids=["same", "changed", "changed unsaid"],
)
def test_a_download_goes_on_only_if_the_file_is_the_same(host, later, content, requests):
    host.paths["/1.wav"] = lambda exchange: exchange.send_file(sound(1), only=1500)
    follow(publish(host, 1))
    assert "broke off" in Episode.objects.get().error and not Original.objects.exists()
    host.paths["/1.wav"] = later
    check()
    asked = host.asked(".wav")
    assert asked[1].headers["Range"] == "bytes=1500-" and len(asked) == requests
    assert Original.objects.get().path().read_bytes() == content


def test_unsubscribing_stops_a_download_and_clears_it_away(host, archive, monkeypatch):
    monkeypatch.setattr(episodes, "REPORT_EVERY", 0)
    host.paths["/1.wav"] = sound(1, seconds=60)
    feed = subscriptions.subscribe(publish(host, 1)).feed
    episodes.fetch_next(watcher=lambda received, size: received and subscriptions.unsubscribe(feed))
    fetch()
    assert not Original.objects.exists() and not list(archive.glob("tmp/episodes/*"))


def test_commands_survive_a_kill_share_their_work_and_are_backed_up(tmp_path):
    home, released = tmp_path / "home", threading.Event()

    def stalling(exchange):
        exchange.send_file(sound(3), only=2000)
        released.wait(60)

    with FeedServer() as host:
        host.paths["/3.wav"] = stalling
        address = publish(host, 1, 2, 3) + "?token=SECRET"
        killed = start(home, "subscribe", address, "--past", "all")
        eventually(lambda: any(file.stat().st_size for file in home.glob("tmp/episodes/*/episode.mp3")))
        killed.send_signal(signal.SIGKILL), killed.wait(), released.set()
        assert newsreel(home, "backup", tmp_path / "backup").returncode == 0
        host.paths |= {"/3.wav": sound(3), "/1.wav": status(404)}
        command = [*COMMAND, "feeds", "--due", "--fetch-only"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        both = [subprocess.Popen(command, env=environment(home), **pipes) for _ in range(2)]
        said = "".join(each.communicate()[0] for each in both)
        asked = [(request.path, request.headers["Range"]) for request in host.asked(".wav")]
        assert asked == [("/3.wav", None), ("/3.wav", "bytes=2000-"), ("/2.wav", None), ("/1.wav", None)]
        report = newsreel(home, "status").stdout
        assert "Backlog: 2 files" in report and "Day 1: 127.0.0.1 answered 404" in report
        restored = newsreel(tmp_path / "restored", "restore", tmp_path / "backup").stderr
        assert "It follows 1 feed" in restored and len(host.requests) == 5 and "SECRET" not in said + report + restored
        listed = newsreel(tmp_path / "restored", "feeds").stdout
        assert listed == f"1\tHarbour Report\tfollowing\t0 fetched, 3 waiting, 0 failed\t{address}\n"
