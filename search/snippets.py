"""Says where and why a story matched: its hits, and a snippet with them marked."""

from collections.abc import Sequence

from search.candidates import Candidate, Spot
from search.entries import Entry
from search.plan import Plan
from search.records import Aside
from search.results import Hit, Match, Piece, Result

SNIPPET_TERMS, LEAD_IN = 38, 12
_ASIDES: dict[str, tuple[Match, str]] = {
    "title": ("word", "in the title"),
    "screen": ("screen", "on screen"),
    "note": ("note", "in a note"),
    "translation": ("word", "in the machine translation"),
}


def result_of(candidate: Candidate, plan: Plan, score: float, repeats: Sequence[int] = ()) -> Result[int]:
    entry, said = candidate.entry, _spoken_hits(candidate)
    hits = hits_of(candidate)
    if candidate.focus:
        position, at = candidate.focus.first, said[candidate.focus].start
    else:
        if not hits and plan.text and "meaning" in candidate.features and len(entry.places):
            first, end = entry.breaks[candidate.closest : candidate.closest + 2]
            passage = entry.passage(min(first, end - 1), end - 1)
            hits = [Hit(passage.start, passage.end, passage.text, "meaning", None, "close in meaning")]
        at = max(hits[0].start, entry.span.start) if hits else entry.span.start
        position = int(entry.places["start"].searchsorted(at - 0.001))
    # A word that the story also has as it is spelt needs no explaining.
    plain = {hit.term for spot, hit in said.items() if spot.how == "word"}
    nearest_first = sorted(hits, key=lambda hit: abs(hit.start - at))
    why = list(dict.fromkeys(hit.why for hit in nearest_first if hit.term not in plain))[:3]
    found = candidate.found()
    missing = [each.label for number, each in enumerate(plan.terms) if each.wanted and number not in found]
    return Result(candidate.key, score, at, hits, _snippet(entry, position, said), why, missing, list(repeats))


def hits_of(candidate: Candidate) -> list[Hit]:
    hits = list({(hit.start, hit.end): hit for hit in reversed(_spoken_hits(candidate).values())}.values())
    elsewhere = {hit.term for hit in hits}
    for number, aside in candidate.asides:
        if aside.kind != "title" or number not in elsewhere:
            hits.append(_aside_hit(candidate.entry, number, aside))
    return sorted(hits, key=lambda hit: hit.start)


def _spoken_hits(candidate: Candidate) -> dict[Spot, Hit]:
    runs: list[list[Spot]] = []
    for spot in sorted(candidate.spots):
        if runs and spot.term == runs[-1][-1].term + 1 and spot.first - runs[-1][-1].last <= 2:
            runs[-1].append(spot)
        else:
            runs.append([spot])
    hits = {}
    for run in runs:
        for spot in run:
            text, start, end = candidate.entry.passage(spot.first, spot.last)
            if spot.how == "sound":
                heard = candidate.entry.passage(run[0].first, run[-1].last).text
                hits[spot] = Hit(start, end, text, "sound", spot.term, f"sounds like: {heard}")
            else:
                hits[spot] = Hit(start, end, text, "word", spot.term, f"{spot.how}: {text}")
    return hits


def _aside_hit(entry: Entry, number: int, aside: Aside) -> Hit:
    if aside.kind != "alternative":
        match, where = _ASIDES[aside.field]
        return Hit(aside.start, aside.end, aside.text, match, number, f"{where}: {aside.text}")
    starts, ends = entry.places["start"], entry.places["end"]
    first, last = int(ends.searchsorted(aside.start + 0.01)), int(starts.searchsorted(aside.end - 0.01)) - 1
    written = entry.passage(first, last).text if first <= last else ""
    why = f"also heard as: {aside.text}" + (f" (the transcript has: {written})" if written else "")
    return Hit(aside.start, aside.end, written, "sound", number, why)


def _snippet(entry: Entry, position: int, hits: dict[Spot, Hit]) -> list[Piece]:
    """From the start of the sentence where that is near."""
    count = len(entry.places)
    if not count:
        return []
    position = min(position, count - 1)
    earliest = max(min(position - LEAD_IN, count - SNIPPET_TERMS), 0)
    openings = (
        at for at in range(position, earliest, -1) if entry.wording(at - 1, at - 1).rstrip('"”')[-1] in ".?!。？！"
    )
    first = next(openings, earliest)
    last = min(max(first + SNIPPET_TERMS, position + SNIPPET_TERMS // 2), count) - 1
    last = max([last, *(spot.last for spot in hits if spot.first <= last)])
    reached, end = entry.extent(first, last)
    pieces = [Piece("… ")] if first == earliest > 0 else []
    for spot, hit in hits.items():
        start, stop = entry.extent(spot.first, spot.last)
        start = entry.text.find(hit.text, start, stop)
        if reached <= start and stop <= end:
            pieces += [Piece(entry.text[reached:start]), Piece(hit.text, hit)]
            reached = start + len(hit.text)
    pieces.append(Piece(entry.text[reached:end] + (" …" if last < count - 1 else "")))
    return [piece for piece in pieces if piece.text]
