"""Collects the places where a file could not be read, and says so in one sentence."""

from analysis.timeline import Seconds, clock

_SAME_DAMAGE_SECONDS = 5.0
_MAX_PLACES_NAMED = 5


class DamageLog:
    """Collects the places where a file could not be read, and reports them in one sentence."""

    def __init__(self, what: str, problems: list[str] | None) -> None:
        self._what = what
        self._problems = problems
        self._places: list[Seconds] = []
        self._last = float("-inf")

    def note(self, at: Seconds) -> None:
        if at - self._last > _SAME_DAMAGE_SECONDS:
            self._places.append(max(0.0, at))
        self._last = at

    def report(self) -> None:
        if self._problems is None or not self._places:
            return
        places = [clock(at) for at in self._places[:_MAX_PLACES_NAMED]]
        if unnamed := len(self._places) - len(places):
            places.append(f"{unnamed} more places" if unnamed > 1 else "one more place")
        listed = f"{', '.join(places[:-1])} and {places[-1]}" if len(places) > 1 else places[0]
        sentence = f"Some of the {self._what} is damaged or missing, at {listed}. The rest was read."
        if sentence not in self._problems:
            self._problems.append(sentence)
