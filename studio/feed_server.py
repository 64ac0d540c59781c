"""A podcast host on loopback, which can also misbehave as real ones do."""

import hashlib
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self
from xml.sax.saxutils import escape, quoteattr

NAMESPACES = (
    'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" xmlns:podcast="https://podcastindex.org/namespace/1.0" '
    'xmlns:psc="http://podlove.org/simple-chapters" xmlns:atom="http://www.w3.org/2005/Atom"'
)


class Request(NamedTuple):
    path: str
    headers: Message


class Exchange(BaseHTTPRequestHandler):
    server: "FeedServer"

    def do_GET(self) -> None:
        self.server.requests.append(Request(self.path, self.headers))
        answer = self.server.paths.get(self.path.partition("?")[0], status(404))
        with suppress(OSError):  # the client may hang up
            answer(self) if callable(answer) else self.send_file(answer.encode() if isinstance(answer, str) else answer)

    do_CONNECT = do_GET

    def start(self, code: int, headers: dict[str, Any]) -> None:
        self.send_response(code)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_file(self, data: bytes, only: int | None = None) -> None:
        """Honours conditions and ranges. With `only`, it breaks off after so many bytes."""
        etag, first = f'"{hashlib.sha256(data).hexdigest()[:16]}"', 0
        if self.headers["If-None-Match"] == etag:
            return self.start(304, {})
        if self.headers["Range"] and self.headers["If-Range"] == etag:
            first = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        part = {"Content-Range": f"bytes {first}-{len(data) - 1}/{len(data)}"} if first else {}
        self.start(206 if first else 200, {"ETag": etag, "Content-Length": len(data) - first, **part})
        self.wfile.write(data[first:][:only])
        return None

    def log_message(self, *_: Any) -> None:
        """Tests look at `requests` instead."""


Behaviour = Callable[[Exchange], object]


def status(code: int, **headers: object) -> Behaviour:
    return lambda exchange: exchange.start(code, {name.replace("_", "-"): value for name, value in headers.items()})


class FeedServer(ThreadingHTTPServer):
    def __init__(self, ip: str = "127.0.0.1", tls: ssl.SSLContext | None = None) -> None:
        super().__init__((ip, 0), Exchange)
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.url = f"{'https' if tls else 'http'}://{ip}:{self.server_port}"
        self.paths: dict[str, bytes | str | Behaviour] = {}
        self.requests: list[Request] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def asked(self, part: str = "") -> list[Request]:
        return [request for request in self.requests if part in request.path]


def item(title: str, url: str, date: str = "", guid: str | None = None, more: str = "") -> str:
    """The guid is the title unless another is given."""
    return (
        f"<item><title>{escape(title)}</title><guid>{escape(title if guid is None else guid)}</guid>"
        f'<pubDate>{date}</pubDate><enclosure url={quoteattr(url)} length="0" type="audio/mpeg"/>{more}</item>'
    )


def rss(*items: str, title: str = "Harbour Report", more: str = "") -> str:
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0" {NAMESPACES}><channel>'
        f"<title>{escape(title)}</title><itunes:author>Coast Radio</itunes:author>"
        f"{more}{''.join(items)}</channel></rss>"
    )
