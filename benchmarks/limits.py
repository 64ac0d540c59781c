"""Measures what happens at and past the stated limits.

`requests` sends a real server, held to a memory cap, one request past each limit, and times the refusal. `files TEXT`
ingests files at and past theirs, made from a long text. `folder` looks up each new file of a folder that is filling.
"""

import io
import os
import sys
import tempfile
import time
from datetime import UTC, datetime
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
from PIL import Image

from analysis.captions.sidecars import sidecars_of
from analysis.documents.listings import listed_since
from analysis.documents.long_texts import MAX_WHOLE_WORDS
from analysis.documents.manifests import metadata_for
from analysis.documents.readers import MAX_STORY_WORDS
from studio.processes import eventually, free_port, is_listening, newsreel, start, stopped_after
from studio.synthetic_media import Audio, write_media

HEADROOM = 500_000_000  # bytes of data that the warm server may add
FOLDER_FILES = 20_000
ARRIVALS = 100


def ask(port: int, path: str, body: bytes | None = None, claimed: int = 0) -> tuple[int, float]:
    """A claimed length is never sent in full: the refusal must come without it."""
    connection, began = HTTPConnection("127.0.0.1", port, timeout=60), time.perf_counter()
    headers = {"Content-Type": "application/octet-stream", "Content-Length": str(claimed or len(body or b""))}
    connection.request("GET" if body is None else "POST", path, body, headers)
    return connection.getresponse().status, time.perf_counter() - began


def requests_past_limits() -> None:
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


def files_at_limits(text: str) -> None:
    words = Path(text).read_text().split(" ")
    cue = "{0}:00:01,000 --> {0}:00:03,000\nThe ferry left.\n\n".format
    whole, at_limit = (" ".join(words[: most * 9 // 10]) for most in (MAX_WHOLE_WORDS, MAX_STORY_WORDS))
    files = {
        "a cue at 9,999 hours": ("a.srt", cue(0) + cue(9999)),
        "a cue at 47 hours": ("b.srt", cue(0) + cue(47)),
        "a million cues": ("c.srt", cue(0) * 1_000_000),
        "a text of 5 MB": ("d.txt", " ".join(words * 2)[:5_000_000]),
        f"a text of {len(whole.split()):,} words": ("e.txt", whole),
        f"a text of {len(at_limit.split()):,} words": ("f.txt", at_limit),
    }
    print("| file | taken | seconds | peak MB |\n|---|---|---|---|")
    for label, (name, content) in files.items():
        with tempfile.TemporaryDirectory() as scratch:
            (file := Path(scratch, name)).write_text(content)
            began = time.perf_counter()
            _, status, usage = os.wait4(start(Path(scratch, "home"), "ingest", file).pid, 0)
            taken, seconds = "no" if status else "yes", time.perf_counter() - began
            print(f"| {label} | {taken} | {seconds:.1f} | {usage.ru_maxrss * 1024 / 1e6:.0f} |", flush=True)


def filling_folder() -> None:
    """The worst case is a file that was queued a moment ago, since no earlier listing will do for it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(FOLDER_FILES):
            (folder / f"{number}.mp4").touch()
        backlog = datetime.now(UTC)
        sidecars_of(folder / "0.mp4")
        for label, queued in (("from a backlog", backlog), ("just queued", None)):
            began = time.perf_counter()
            for number in range(ARRIVALS):
                (folder / f"{label} {number}.mp4").touch()
                with listed_since(queued or datetime.now(UTC)):
                    sidecars_of(folder / f"{number}.mp4")
                    metadata_for(folder / f"{number}.mp4", folder)
            print(f"A file {label}: {(time.perf_counter() - began) / ARRIVALS * 1000:.1f} ms")


if __name__ == "__main__":
    part, *arguments = sys.argv[1:] or ["requests"]
    {"requests": requests_past_limits, "files": files_at_limits, "folder": filling_folder}[part](*arguments)
