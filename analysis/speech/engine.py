"""What a recogniser must do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from analysis.speech.windows import Window
from analysis.timeline import Transcript


@dataclass(frozen=True)
class Hints:
    language: str = ""  # empty to detect it
    terms: tuple[str, ...] = ()  # names and terms that may be said


class Engine(Protocol):
    """Several threads may use one at once."""

    def hear(self, window: Window, hints: Hints, before: Callable[[], Transcript]) -> Transcript:
        """What is said in the window, in its own time. `before` waits for what was said in the window before."""

    def hear_briefly(self, window: Window, hints: Hints) -> str:
        """The text of a few words, as soon as possible."""
