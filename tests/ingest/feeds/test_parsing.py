"""Feeds as their publishers really write them."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.documents.metadata import Metadata
from analysis.timeline import Chapter
from ingest.feeds.addresses import FeedError
from ingest.feeds.parsing import parse_feed
from ingest.feeds.subscriptions import subscribe
from studio.feed_server import NAMESPACES, item, rss

ONE = rss(item("Storm", "/a.mp3", "Tue, 2 Mar 2021 07:00:00 GMT"))


def test_atom():
    channel = parse_feed(
        """<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="fr" xml:base="https://radio.test/journal/">
        <title>Le port</title><author><name>Radio Côte</name></author>
        <entry><id>urn:1</id><title type="html">Tempête &lt;b>au&lt;/b> large &amp;amp; ici</title>
          <updated>2021-04-01T00:00:00Z</updated><published>2021-03-02T07:00:00.5+01:00</published>
          <link href="page"/><link rel="enclosure" type="image/png" href="a.png"/><link rel="enclosure" href="a.ogg"/>
        </entry><entry><id>urn:2</id><title>An article</title></entry></feed>"""
    )
    (found,) = channel.items
    assert (found.guid, found.enclosure, channel.articles) == ("urn:1", "https://radio.test/journal/a.ogg", 1)
    date, zone = "2021-03-02T07:00:00", {"time zone": "+01:00"}
    assert found.details == Metadata("Radio Côte", "Le port", "Tempête au large & ici", date, "fr", zone)


def test_media_rss_counts_and_playlists_do_not():
    media = 'xmlns:m="http://search.yahoo.com/mrss/"'
    channel = parse_feed(
        rss(
            f'<item {media}><m:title>Other</m:title><title>Own</title><m:group><m:content url="/p" medium="image"/>'
            '<m:content url="/v" type="video/mp4"/></m:group></item>',
            '<item><enclosure url="/live.m3u8" type="audio/x-mpegURL"/></item>',
        )
    )
    assert [(each.details.title, each.enclosure) for each in channel.items] == [("Own", "/v")]


@pytest.mark.parametrize(
    "written",
    [
        "Tue, 02 Mar 2021 12:00:00 +0000",
        "Tues, 2 March 2021 07:00 EST",
        "Di, 02 Mar 2021 13:00:00 +0100",
        "02 Mar 21 04:00:00 PST",
        "Tue, 02 Mar 2021 12:00:00 UT",
        "2021-03-02T12:00:00Z",
        "Tue, 02 Mar 2021 13:00:00 +0100 (CET)",
    ],
)
def test_dates(written):
    assert parse_feed(rss(item("", "/a.mp3", written))).items[0].published == datetime(2021, 3, 2, 12, tzinfo=UTC)


def test_mistakes_that_players_forgive():
    faulty = (
        "<item><title>Q&A:&nbsp;caf&eacute; <![CDATA[<3 & more]]></title><pubDate>soon</pubDate>"
        '<description>One<br>two</description><enclosure url=" /a b.mp3?x=1&copy=2&amp;y=3 "/></item>'
    )
    text = "\n Warning: something\n" + rss(faulty, item("Next", "/b.mp3"), more="<language>en</language>")
    first, second = parse_feed(text.replace(NAMESPACES, "")).items
    assert first.details == Metadata("Coast Radio", "Harbour Report", "Q&A: café <3 & more")
    assert (first.enclosure, second.enclosure) == ("/a b.mp3?x=1&copy=2&y=3", "/b.mp3")


@pytest.mark.parametrize(
    ("declared", "encoding", "title"),
    [
        ("ISO-8859-1", "cp1252", "Nachrichten für Köln – „Grüße“"),
        ("UTF-8", "cp1252", "Nachrichten für Köln"),
        ("ISO-8859-1", "utf-8", "Nachrichten für Köln"),
        ("UTF-16", "utf-16", "Nachrichten für Köln"),
        ("windows-1251", "cp1251", "Новости"),
        ("UTF-8", "utf-8-sig", "ニュース"),
    ],
)
def test_encodings(host, declared, encoding, title):
    host.paths["/feed"] = rss(item("A", "/a.mp3"), title=title).replace("UTF-8", declared).encode(encoding)
    assert subscribe(f"{host.url}/feed").feed.title == title


def test_entities_are_neither_expanded_nor_fetched(tmp_path):
    (tmp_path / "file").write_text("private")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    doctype = f'<!DOCTYPE rss [<!ENTITY e0 "ha">{laughs}<!ENTITY file SYSTEM "{(tmp_path / "file").as_uri()}">]>'
    assert parse_feed(ONE.replace("<rss", f"{doctype}<rss").replace("Storm", "&e12; &file;")).items[
        0
    ].details.title == ("&e12; &file;")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE[:-30], "cut short"),
        (rss(f'<a xmlns="{"x" * 600}"/>'), "limit of 500"),
        ("{}", "not an RSS or Atom"),
        (rss("<item/>" * 20_001), "limit of 20,000 items"),
        (rss("<a/>" * 2_000_001), "limit of 2,000,000 tags"),
    ],
    ids=range(5),
)
def test_refusals(text, message):
    with pytest.raises(FeedError, match=message):
        parse_feed(text)


def test_the_richest_transcript_in_the_spoken_language_comes_first_and_chapters_are_read():
    forms = (("text/html", ""), ("application/json", "es"), ("application/x-subrip", "en"), ("text/vtt", "en-GB"))
    more = "".join(f'<podcast:transcript url="/{kind}" type="{kind}" language="{code}"/>' for kind, code in forms)
    more += (
        '<psc:chapters><psc:chapter start="1:02:03.5" title="End"/><psc:chapter start="7" title="Top"/></psc:chapters>'
    )
    (found,) = parse_feed(rss(item("A", "/a.mp3", more=more), more="<language>en</language>")).items
    assert found.transcripts == ["/text/vtt", "/application/x-subrip", "/text/html"]
    assert found.chapters == [Chapter(7, "Top"), Chapter(3723.5, "End")]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.integers(0, len(ONE)), st.integers(0, 9), st.text("<>&;#x09\"'=/![]: é") | st.sampled_from(["&#0;", "&#xD800;"])
)
def test_damage_anywhere_gives_a_feed_that_can_be_stored_or_a_refusal(at, lost, junk):
    with suppress(FeedError):
        assert all(
            "\\u0000" not in each.model_dump_json() for each in parse_feed(ONE[:at] + junk + ONE[at + lost :]).items
        )
