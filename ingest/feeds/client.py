"""Makes GET requests to servers that are not trusted, within limits of place, size and time."""

import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote, unquote, urljoin

from urllib3 import HTTPResponse, Retry
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Url, make_headers

from analysis.documents.plain_text import MEGABYTE
from ingest.feeds.addresses import FeedError, is_downgrade, web_address, with_login
from ingest.feeds.connections import connect

USER_AGENT = "Newsreel/0.1 (podcast archiver)"
MAX_REDIRECTS = 20  # tracking prefixes alone may take ten
DOCUMENT_SECONDS = 120.0  # for a feed, a transcript or chapters
PACE_SECONDS = 30.0  # in each stretch of this length, MIN_PACE_BYTES must arrive
MIN_PACE_BYTES = 30_000
MAX_COMPRESSION = 200  # times; XML shrinks about twentyfold, and a gzip bomb a thousandfold
BUSY_WAIT = timedelta(hours=1)  # after "too many requests" with no time given
MAX_WAIT = timedelta(days=7)
_CHUNK_BYTES = 1 << 18
_PERMANENT = (HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.PERMANENT_REDIRECT)


class Refused(FeedError):
    """The server answered with an error. `wait` is for how long it asked to be left alone."""

    def __init__(self, url: Url, response: HTTPResponse) -> None:
        self.status = response.status
        self.wait = BUSY_WAIT if self.status == HTTPStatus.TOO_MANY_REQUESTS else timedelta()
        with suppress(InvalidHeader, ValueError, OverflowError):
            seconds = Retry(retry_after_max=int(MAX_WAIT.total_seconds())).get_retry_after(response)
            self.wait = self.wait if seconds is None else timedelta(seconds=seconds)
        # The server's own wording might repeat the address.
        phrase = next((f" ({status.phrase})" for status in HTTPStatus if status == self.status), "")
        super().__init__(f"{url.host} answered {self.status}{phrase}.")


class TooBig(FeedError):
    pass


class _Watchdog:
    """Ends a connection that drips. A socket's own timeout starts again with each byte."""

    def __init__(self, peer: socket.socket, deadline: float) -> None:
        self.received, self.has_fired = 0, False
        self._peer, self._deadline, self._ended = peer, deadline, threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        before = 0
        while not self._ended.wait(min(PACE_SECONDS, self._deadline - time.monotonic())):
            if self.received - before < MIN_PACE_BYTES or time.monotonic() >= self._deadline:
                self.has_fired = True
                with suppress(OSError):  # TLS's own `shutdown` must not be called while another thread reads
                    socket.socket.shutdown(self._peer, socket.SHUT_RDWR)
                return
            before = self.received

    def close(self) -> None:
        self._ended.set()

    @contextmanager
    def explaining(self, url: Url) -> Iterator[None]:
        """To its reader, a body of no stated length that was cut off here would look whole."""
        try:
            yield
        except (OSError, HTTPError, HTTPException, ValueError):
            if not self.has_fired:
                raise FeedError(f"The answer from {url.host} broke off, or was damaged.") from None
        if self.has_fired:
            raise FeedError(f"{url.host} was too slow.")


@dataclass(frozen=True)
class Route:
    """Where a request led."""

    end: Url
    home: Url  # where to ask next time, as far as permanent redirects say
    is_private: bool  # every server on the way had a private address
    is_home_private: bool


@dataclass(frozen=True)
class Answer:
    route: Route
    response: HTTPResponse
    _watchdog: _Watchdog

    def header(self, name: str) -> str:
        """One that could not be stored or sent back counts as missing."""
        value = self.response.headers.get(name, "").strip()
        return value if value.isascii() and value.isprintable() else ""

    @property
    def is_compressed(self) -> bool:
        return self.header("Content-Encoding").lower() not in ("", "identity")

    def chunks(self, limit: int, before: int = 0) -> Iterator[bytes]:
        """Yields the body. With the `before` bytes that came earlier, it may have `limit`."""
        too_big = TooBig(f"It is larger than the limit of {limit / MEGABYTE:,g} MB.")
        if before + (self.response.length_remaining or 0) > limit:
            raise too_big
        while True:
            with self._watchdog.explaining(self.route.end):
                chunk = self.response.read1(_CHUNK_BYTES, decode_content=True)
            if not chunk:
                return
            self._watchdog.received += len(chunk)
            if before + self._watchdog.received > limit:
                raise too_big
            if self._watchdog.received > MAX_COMPRESSION * self.response.tell() + 10 * MEGABYTE:
                raise TooBig(f"It unpacks to more than the limit of {MAX_COMPRESSION} times its size.")
            yield chunk

    def save(self, path: Path, megabytes: int) -> Path:
        with path.open("wb") as file:
            file.writelines(self.chunks(megabytes * MEGABYTE))
        return path


@contextmanager
def get(url: Url, may_be_private: bool, headers: Mapping[str, str] = {}, seconds: float = 0.0) -> Iterator[Answer]:
    """Follows redirects, and yields a success or "not modified". After a public address no private one may come."""
    deadline, home, is_home, is_home_private = time.monotonic() + (seconds or DOCUMENT_SECONDS), url, True, False
    for _ in range(MAX_REDIRECTS + 1):
        connection, may_be_private = connect(url, may_be_private)
        if is_home:
            home, is_home_private = url, may_be_private
        assert connection.sock
        connection.timeout = None
        with closing(connection), closing(_Watchdog(connection.sock, deadline)) as watchdog:
            with watchdog.explaining(url):
                connection.request("GET", url.request_uri, headers=_headers(url) | dict(headers), preload_content=False)
                response = connection.getresponse()
            with closing(response):
                if not (location := response.get_redirect_location()):
                    if response.status not in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT, HTTPStatus.NOT_MODIFIED):
                        raise Refused(url, response)
                    yield Answer(Route(url, home, may_be_private, is_home_private), response, watchdog)
                    return
        # Headers are read as Latin-1, while servers send a name's own bytes.
        url = linked(quote(location, safe="".join(map(chr, range(33, 127))), encoding="latin-1"), before := url)
        is_home = is_home and response.status in _PERMANENT and not is_downgrade(before, url)
    raise FeedError(f"It is redirected more than {MAX_REDIRECTS} times.")


def linked(link: str, source: Url) -> Url:
    """Returns the address that a link means, in a document that came from `source`."""
    with suppress(ValueError):  # it is then refused below
        link = urljoin(source._replace(auth=None).url, link.strip())
    return with_login(web_address(link), source)


def _headers(url: Url) -> dict[str, str]:
    name, _, password = map(unquote, (url.auth or "").partition(":"))
    login = make_headers(basic_auth=f"{name}:{password}", basic_auth_encoding="utf-8") if url.auth else {}
    return {"Host": str(url.netloc), "User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": "gzip", **login}
