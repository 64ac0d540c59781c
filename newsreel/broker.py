"""The broker that needs no server: Kombu's file transport, made safe for several processes.

Kombu's own lets a reader see a message, or its table of queues, before it is written.
"""

from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    # Nothing is broadcast, so each process can keep the table of queues in its memory.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, payload: Any, **_: object) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out, f"{uuid4().hex}.draft")
        try:
            draft.write_text(dumps(payload))
            draft.replace(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for file in Path(self.data_folder_in).glob(f"*.{queue}.msg"):
            # Another worker may take it first, and a power cut may have left it empty. The next message says the same.
            with suppress(FileNotFoundError, ValueError):
                message = file.read_bytes()
                file.unlink()
                return loads(message)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
