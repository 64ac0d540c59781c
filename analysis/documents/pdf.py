"""Reads the text of a PDF in a process of its own.

PDFium is not thread-safe, and has no limit on what a page may unpack to.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from analysis.documents.plain_text import MEGABYTE, UnreadableText, printable

MAX_MEMORY_MEGABYTES = 500
MAX_SECONDS = 120
POLL_SECONDS = 0.05
_PROGRAM = Path(__file__).with_name("pdf_layout.py")
_REFUSED = 3  # the program's exit status when it has written why it gives no text


def pdf_text(path: Path) -> str:
    command = [sys.executable, "-P", str(_PROGRAM), str(path.absolute())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
        try:
            output = _output_within_limits(reader, path.name).decode(errors="replace")
        finally:
            reader.kill()
    if reader.returncode:
        raise UnreadableText(f"{path.name} {output if reader.returncode == _REFUSED else 'is damaged.'}")
    return printable(output)


def _output_within_limits(reader: subprocess.Popen[bytes], name: str) -> bytes:
    deadline = time.monotonic() + MAX_SECONDS
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return reader.communicate(timeout=POLL_SECONDS)[0]
        with suppress(psutil.Error):
            if psutil.Process(reader.pid).memory_info().rss > MAX_MEMORY_MEGABYTES * MEGABYTE:
                raise UnreadableText(f"{name} unpacks to over {MAX_MEMORY_MEGABYTES} MB, the limit for a PDF.")
    raise UnreadableText(f"{name} takes over {MAX_SECONDS} s to read, the limit for a PDF. Split it.")
