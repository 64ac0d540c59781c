"""What a recogniser must do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from analysis.speech.windows import Window
from analysis.timeline import Transcript


@dataclass(frozen=True)
class Hints:
    language: str = ""  # one that the engine knows; empty to detect it
    terms: tuple[str, ...] = ()  # names and terms that may be said


class Engine(Protocol):
    """Several threads may use one at once."""

    languages: list[str]  # the codes that it knows; empty if it cannot tell

    def hear(self, window: Window, hints: Hints, language_before: Callable[[], str]) -> Transcript:
        """What is said in the window, in its own time. `language_before` waits for the window before this one."""

    def hear_briefly(self, window: Window, hints: Hints) -> str:
        """The text of a few words, as soon as possible."""
