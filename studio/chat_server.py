"""A stand-in for an OpenAI-compatible server on loopback, which can also misbehave as real ones do."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self


class Question(NamedTuple):
    path: str
    headers: Message
    body: dict[str, Any]

    @property
    def instruction(self) -> str:
        return self.body["messages"][0]["content"]

    @property
    def text(self) -> str:
        return self.body["messages"][-1]["content"]


class Exchange(BaseHTTPRequestHandler):
    server: "ChatServer"

    def do_POST(self) -> None:
        question = Question(self.path, self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.questions.append(question)
        answer = self.server.answer(question)
        with suppress(OSError):  # the client may hang up
            (answer if callable(answer) else completion(answer))(self)

    def log_message(self, *_: object) -> None:
        pass


Reply = Callable[[Exchange], None]


def raw(body: str, status: int = 200, **headers: str) -> Reply:
    def send(exchange: Exchange) -> None:
        exchange.send_response(status)
        for name, value in headers.items():
            exchange.send_header(name, value)
        exchange.end_headers()
        exchange.wfile.write(body.encode())

    return send


def completion(content: object, finish_reason: str = "stop") -> Reply:
    return raw(json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}))


def trickle(exchange: Exchange) -> None:
    """Sends a header that never ends."""
    exchange.wfile.write(b"HTTP/1.1 200 OK\r\nX-Wait: ")
    while not exchange.server.closed.wait(0.05):
        exchange.wfile.write(b".")


class ChatServer(ThreadingHTTPServer):
    """Set `answer` to a function that returns the model's text, or another reply."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer: Callable[[Question], str | Reply] = lambda question: ""
        self.questions: list[Question] = []
        self.closed = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        self.shutdown()
        self.server_close()
