"""Sends a real server, held to a memory cap, one request past each stated limit, and times the refusal."""

import io
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
from PIL import Image

from studio.processes import eventually, free_port, is_listening, newsreel, start, stopped_after
from studio.synthetic_media import Audio, write_media

HEADROOM = 500_000_000  # bytes of data that the warm server may add


def ask(port: int, path: str, body: bytes | None = None, claimed: int = 0) -> tuple[int, float]:
    """A claimed length is never sent in full: the refusal must come without it."""
    connection, began = HTTPConnection("127.0.0.1", port, timeout=60), time.perf_counter()
    headers = {"Content-Type": "application/octet-stream", "Content-Length": str(claimed or len(body or b""))}
    connection.request("GET" if body is None else "POST", path, body, headers)
    return connection.getresponse().status, time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch, port, bomb = Path(name), free_port(), io.BytesIO()
        hour = write_media(scratch / "hour.flac", Audio(np.zeros(3600 * 16_000, np.float32), "flac"))
        Image.new("1", (30_000, 30_000)).save(bomb, "PNG")
        recording = newsreel(scratch / "home", "ingest", "--quick", hour).stdout.split()[0]
        requests = {
            "an upload of 1 TB": ("/api/uploads?name=a.mp4", b"x", 10**12),
            "a query of 50,000 characters": (f"/api/search?{urlencode({'q': 'word ' * 10_000})}",),
            "a query 900 brackets deep": (f"/api/search?q={'(' * 900}word{')' * 900}",),
            "a spoken query of an hour": ("/api/query/speech", hour.read_bytes()),
            "a spoken query of 1 GB": ("/api/query/speech", b"x", 10**9),
            "an image of 900 megapixels": ("/api/query/picture", bomb.getvalue()),
            "an image of 1 GB": ("/api/query/picture", b"x", 10**9),
            "a clip of an hour": (f"/r/{recording}/clip.mp4?t=0&end=3600",),
        }
        with stopped_after(start(scratch / "home", "serve", "--no-worker", "--port", port)) as server:
            process = psutil.Process(server.pid)
            eventually(lambda: is_listening(port) and process.cpu_percent(2) < 10)
            cap = process.memory_info().data + HEADROOM
            process.rlimit(psutil.RLIMIT_DATA, (cap, cap))
            print("| request | status | seconds |\n|---|---|---|")
            for label, request in requests.items():
                print("| {} | {} | {:.2f} |".format(label, *ask(port, *request)))
            assert ask(port, "/health")[0] == 200


if __name__ == "__main__":
    main()
