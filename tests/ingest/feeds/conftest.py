import socket

import pytest

from ingest.feeds import addresses
from studio.feed_server import FeedServer

PUBLIC = "127.0.0.2"


@pytest.fixture
def host(archive):
    with FeedServer() as server:
        yield server


@pytest.fixture
def names(monkeypatch):
    """Stands in for DNS. A name gives its addresses in turn, and then keeps to the last."""
    table, look_up = {}, socket.getaddrinfo

    def resolve(name, *arguments, **options):
        if answers := table.get(name):
            name = answers.pop(0) if answers[1:] else answers[0]
        if not name.startswith("127.0.0."):
            raise socket.gaierror
        return look_up(name, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return table


@pytest.fixture
def public(archive, names, monkeypatch):
    """A server on a second loopback address, which counts as public for the length of the test."""
    monkeypatch.setattr(addresses, "is_public", lambda ip: ip == PUBLIC)
    monkeypatch.setenv("no_proxy", "*")
    try:
        server = FeedServer(PUBLIC)
    except OSError:
        pytest.skip("this system has only one loopback address")
    with server:
        yield server
