"""A feed is not trusted: where it may lead, how much it may send, and for how long."""

import base64
import gzip
import re
import select
import shutil
import socket
import ssl
import subprocess
import time
from ipaddress import IPv4Address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.feeds import client
from ingest.feeds.addresses import FeedError, is_public, web_address
from ingest.feeds.subscriptions import subscribe
from ingest.models import Episode, Feed
from library.models import Original
from studio.feed_server import FeedServer, item, rss, status
from tests.podcasts import check, episode, fetch, follow, publish, sound

REFUSAL = "from a public address to a private one"


@pytest.mark.parametrize(
    "ip",
    [
        "0.0.0.0",
        "10.1.2.3",
        "100.64.0.1",
        "127.9.9.9",
        "169.254.1.1",
        "172.31.0.1",
        "192.0.0.9",
        "192.168.1.1",
        "198.18.0.1",
        "224.0.0.1",
        "255.255.255.255",
        "::",
        "::1",
        "::10.0.0.1",
        "fc00::1",
        "fe80::1%eth0",
        "fec0::1",
        "ff0e::1",
        "2001::1",
        "64:ff9b:1::a00:1",
    ],
)
def test_addresses_that_are_not_public(ip):
    assert not is_public(ip)


@settings(derandomize=True, max_examples=200)
@given(st.ip_addresses(v=4))
def test_an_ipv4_address_is_judged_the_same_in_each_ipv6_form(address: IPv4Address):
    digits = address.packed.hex()
    forms = f"::ffff:{address}", f"64:ff9b::{address}", f"2002:{digits[:4]}:{digits[4:]}::1"
    assert {is_public(form) for form in forms} == {is_public(str(address))}
    assert is_public("11.1.1.1") and is_public("2a00::1")


@pytest.mark.parametrize(
    "text", ["file:///feed.xml", "ftp://a/b", "/feed.xml", "http://", "http://[", "http://a:x/", ""]
)
def test_only_web_addresses_are_taken(text):
    with pytest.raises(FeedError):
        web_address(text)


def test_nothing_in_a_public_feed_leads_to_a_private_server(public, host, names):
    names["inside.test"] = ["127.0.0.1"]
    inside = f"http://inside.test:{host.server_port}"
    public.paths["/bounce"] = status(302, Location=f"{host.url}/1.wav")
    links = f'<podcast:transcript url="{inside}/t.vtt"/><podcast:chapters url="{public.url}/bounce"/>'
    public.paths["/feed"] = rss(
        episode(host, 1),
        episode(host, 2, url=f"{inside}/2.wav"),
        episode(host, 3, url="/bounce"),
        episode(public, 4, more=links),
        more=f"<itunes:new-feed-url>{publish(host, 1)}</itunes:new-feed-url>",
    )
    feed = follow(f"{public.url}/feed")
    assert [each.error.count(REFUSAL) for each in Episode.objects.order_by("title")] == [1, 1, 1, 2]
    assert Original.objects.count() == 1 and feed.address == f"{public.url}/feed"
    public.paths["/feed"] = status(301, Location=f"{host.url}/feed")
    assert REFUSAL in check().error
    public.paths["/paged"] = rss(episode(public, 4), more=f'<atom:link rel="next" href="{host.url}/feed"/>')
    with pytest.raises(FeedError, match=REFUSAL):
        subscribe(f"{public.url}/paged", "all")
    assert host.requests == []


def test_a_name_that_turns_private_is_refused(public, names):
    names["show.test"] = ["127.0.0.2", "127.0.0.1"]
    address = f"http://show.test:{public.server_port}/feed"
    public.paths["/feed"] = rss(episode(public, 1, url="/1.wav"))
    follow(address)
    assert REFUSAL in Episode.objects.get().error and REFUSAL in check().error
    with pytest.raises(FeedError, match=REFUSAL):
        subscribe(address)
    assert [request.headers["Host"] for request in public.requests] == [f"show.test:{public.server_port}"]


def test_a_private_feed_has_private_enclosures_but_not_by_way_of_a_public_server(public, host):
    public.paths["/bounce"] = status(302, Location=f"{host.url}/2.wav")
    host.paths["/feed"] = rss(episode(host, 1), episode(host, 2, url=f"{public.url}/bounce"), episode(public, 3))
    follow(f"{host.url}/feed")
    assert [each.title for each in Episode.objects.filter(original=None)] == ["Day 2"] and not host.asked("2.wav")
    public.paths["/feed"] = rss(episode(host, 4))
    host.paths["/feed"] = status(302, Location=f"{public.url}/feed")
    check()
    assert REFUSAL in Episode.objects.get(title="Day 4").error and not host.asked("4.wav")


def test_a_proxy_is_given_the_checked_address_and_never_a_private_one(public, host, names, monkeypatch):
    def tunnel(exchange):
        with socket.create_connection(public.server_address) as far:
            exchange.start(200, {})
            ends = {far: exchange.connection, exchange.connection: far}
            while data := (ready := select.select(list(ends), [], [])[0][0]).recv(65536):
                ends[ready].sendall(data)

    names["show.test"], target = ["127.0.0.2"], f"127.0.0.2:{public.server_port}"
    public.paths["/feed"] = rss(episode(public, 1), episode(host, 2))
    with FeedServer() as proxy:
        proxy.paths[target] = tunnel
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "elsewhere.test")
        follow(f"http://show.test:{public.server_port}/feed")
    assert [request.path for request in proxy.requests] == [target, target]
    assert Original.objects.count() == 1 and host.requests == []


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_https_checks_the_name_and_is_never_given_up_for_good(host, names, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=show.test -addext"
    files = ["subjectAltName=DNS:show.test", "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *files], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    names |= {"show.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]}
    with FeedServer(tls=tls) as secure:
        address = f"https://show.test:{secure.server_port}/feed"
        secure.paths["/feed"] = status(301, Location=publish(host, 1))
        with pytest.raises(FeedError, match="certificate"):
            subscribe(address)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with pytest.raises(FeedError, match="certificate"):
            subscribe(address.replace("show", "other"))
        assert follow(address).address == address and Original.objects.count() == 1


def test_a_password_goes_only_to_its_own_server(host):
    with FeedServer() as other:
        host.paths["/feed"] = rss(episode(host, 1), episode(other, 2), episode(other, 3, url="/bounce"))
        host.paths["/bounce"] = status(302, Location=f"{other.url}/3.wav")
        follow(f"{host.url}/feed".replace("//", "//ann:p%40ss@"))
    assert {each.headers["Authorization"] for each in host.requests} == {
        f"Basic {base64.b64encode(b'ann:p@ss').decode()}"
    }
    assert [each.headers["Authorization"] for each in other.requests] == [None, None]


def endless(exchange):
    exchange.start(200, {})
    while True:
        exchange.wfile.write(b" " * 1_000_000)


def dripping(opening):
    def drip(exchange):
        exchange.wfile.write(opening)
        while True:
            exchange.wfile.write(b"x")
            time.sleep(0.01)

    return drip


def bomb(exchange):
    exchange.start(200, {"Content-Encoding": "gzip"})
    exchange.wfile.write(gzip.compress(bytes(15_000_000), 6))


def malformed(exchange):
    exchange.wfile.write(b"HTTP/1.0 500 " + exchange.path.encode() + b"\r\nno colon\r\n\r\n")


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [
        (endless, "larger than the limit"),
        (status(200, Content_Length=10**12), "larger than the limit"),
        (bomb, "unpacks to more"),
        (dripping(b"HTTP/1.0 200 OK\r\nSlow: "), "too slow"),
        (dripping(b"HTTP/1.0 200 OK\r\n\r\n"), "too slow"),
        (status(302, Location="/bad?SECRET"), "redirected more than"),
        (status(302, Location="file:///SECRET"), "Only addresses"),
        (malformed, "answered 500"),
        (lambda exchange: exchange.wfile.write(b"SECRET"), "broke off"),
        ("<html><body>Please log in</body></html>", "not a feed|not sound or video"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause_and_no_secret(host, behaviour, message, monkeypatch, settings, caplog):
    monkeypatch.setattr(client, "PACE_SECONDS", 0.2 if message == "too slow" else 30)
    settings.MAX_UPLOAD_BYTES = 20_000_000
    host.paths |= {"/bad": behaviour, "/feed": rss(item("Bad", "/bad?SECRET"))}
    with pytest.raises(FeedError, match=message) as refusal:
        subscribe(f"{host.url}/bad?SECRET")
    assert not Feed.objects.exists()
    monkeypatch.setattr(client, "PACE_SECONDS", 30)
    feed = subscribe(f"{host.url}/feed").feed
    monkeypatch.setattr(client, "PACE_SECONDS", 0.2 if message == "too slow" else 30)
    fetch()
    error = feed.episodes.get().error
    assert re.search(message, error) and "SECRET" not in error + str(refusal.value) + caplog.text
    assert not Original.objects.exists() and sum(file.stat().st_size for file in settings.HOME.rglob("*.mp3")) < 1000


def test_hostile_titles_and_names_stay_inside_the_uploads(host, archive):
    titles = ["../../../secret-key", "..", "-rf \x9b2J‮", "a/b\\c:d", "語" * 5000, "", "x.en.srt"]
    for number in range(len(titles)):
        host.paths[f"/{number}/..%2F..%2Fx.sh"] = sound(number)
    host.paths["/feed"] = rss(*(item(title, f"/{n}/..%2F..%2Fx.sh") for n, title in enumerate(titles)))
    follow(f"{host.url}/feed")
    paths = [original.path() for original in Original.objects.all()]
    assert len(paths) == len(titles) and {path.parents[2] for path in paths} == {archive / "uploads"}
    assert all(path.name.isprintable() and path.suffixes == [".wav"] and path.name[0] != "-" for path in paths)
