"""Connects to a server by an IP address that has been checked, so that a second look-up cannot give another."""

import logging
import socket
import ssl
from itertools import zip_longest
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import truststore
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError
from urllib3.util import Url, make_headers

from ingest.feeds import addresses
from ingest.feeds.addresses import FeedError, port_of, web_address

CONNECT_SECONDS = 15.0
MAX_ADDRESSES_TRIED = 4

# It warns of a malformed header with the whole address, which may hold a secret.
logging.getLogger("urllib3.connection").disabled = True


def connect(url: Url, may_be_private: bool) -> tuple[HTTPConnection, bool]:
    """Returns an open connection, and whether it is to a private address."""
    host, found = str(url.host), _resolve(url)
    allowed = [ip for ip in found if may_be_private or addresses.is_public(ip)]
    if not allowed:
        raise FeedError(f"It leads from a public address to a private one ({host}), so it was not followed.")
    for ip in allowed[:MAX_ADDRESSES_TRIED]:
        is_private = not addresses.is_public(ip)
        proxy = None if is_private else _proxy_for(url)
        connection = _connection(url, ip, proxy)
        try:
            connection.connect()
        except (OSError, HTTPError) as error:
            connection.close()
            failure = f"{host} cannot be reached{' through the proxy' if proxy else ''}: {_cause(error)}."
        else:
            return connection, is_private
    raise FeedError(failure)


def _resolve(url: Url) -> list[str]:
    try:
        found = socket.getaddrinfo(str(url.host).strip("[]"), port_of(url), type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise FeedError(f"The name {url.host} was not found. Is it spelt right, and is this machine online?") from error
    ips = [str(each[4][0]) for each in found]
    # IPv4 and IPv6 take turns, since one of them may lead nowhere from this machine.
    families = [[ip for ip in ips if (":" in ip) == is_six] for is_six in dict.fromkeys(":" in ip for ip in ips)]
    return [ip for pair in zip_longest(*families) for ip in pair if ip]


def _proxy_for(url: Url) -> Url | None:
    proxies = getproxies()
    given = proxies.get(str(url.scheme)) or proxies.get("all")
    if not given or proxy_bypass(str(url.netloc)):
        return None
    if "://" in given and not given.lower().startswith("http://"):
        raise FeedError("The proxy that the environment names is not an http:// one, and no other kind can be used.")
    return web_address(given if "://" in given else f"http://{given}")


def _connection(url: Url, ip: str, proxy: Url | None) -> HTTPConnection:
    """A proxy too is given the IP address, since it would look a name up again."""
    peer = (str(proxy.host).strip("[]"), port_of(proxy)) if proxy else (ip, port_of(url))
    if url.scheme == "https":
        trusted, name = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), str(url.host).strip("[]")
        connection: HTTPConnection = HTTPSConnection(
            *peer, timeout=CONNECT_SECONDS, ssl_context=trusted, server_hostname=name
        )
    else:
        connection = HTTPConnection(*peer, timeout=CONNECT_SECONDS)
    if proxy:
        login = make_headers(proxy_basic_auth=unquote(proxy.auth or "") or None, proxy_basic_auth_encoding="utf-8")
        connection.set_tunnel(f"[{ip}]" if ":" in ip else ip, port_of(url), login)
    return connection


def _cause(error: BaseException) -> str:
    error = error.__cause__ or error
    if isinstance(error, ssl.SSLCertVerificationError):
        return "its certificate is expired, for another name, or not trusted"
    if isinstance(error, ssl.SSLError):
        return "no secure connection could be agreed"
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    return (getattr(error, "strerror", None) or "the connection was refused").lower()
