"""Says where and why a story matched: its hits, and a snippet with them marked."""

from analysis.text.sentences import sentences, words_of
from analysis.timeline import Span, Transcript
from search.index.entries import Entry
from search.index.records import Aside
from search.query.plan import Plan
from search.ranking.candidates import Candidate, Spot
from search.ranking.nearness import Focus, focus_of
from search.results import Hit, Match, Piece, Result

SNIPPET_TERMS = 38
LEAD_IN = 12  # before the match, when its sentence starts too far back
LONGEST_SENTENCE = 60  # on each side of the best passage
MOST_REASONS = 3  # lines that say why one story matched
_ASIDES: dict[str, tuple[Match, str]] = {
    "title": ("word", "in the title"),
    "screen": ("screen", "on screen"),
    "note": ("note", "in a note"),
    "detail": ("note", "in the details"),
    "translation": ("word", "in the machine translation"),
}


def result_of(candidate: Candidate, plan: Plan, score: float) -> Result[int]:
    entry, said, hits = candidate.entry, _spoken_hits(candidate), hits_of(candidate)
    focus = focus_of(candidate, plan)
    if focus.spot:
        at = said[focus.spot].start
    elif hits:  # all are in a title, a note or on the screen
        at = max(hits[0].start, entry.span.start)
        position = int(entry.places["start"].searchsorted(at - 0.001))
        focus = focus._replace(first=position, last=position)
    elif focus.limits and (plan.speakers or candidate.cosines):
        end = min(entry.breaks[entry.paragraph_at(focus.first) + 1], focus.limits.stop)
        text, at, until = entry.passage(focus.first, end - 1)
        hits = [] if plan.speakers else [Hit(at, until, text, "meaning", None, "close in meaning")]
    else:
        at = entry.span.start
    # A word that the story also has as it is spelt needs no explaining.
    plain = {hit.term for spot, hit in said.items() if spot.how == "word"}
    nearest_first = sorted(hits, key=lambda hit: abs(hit.start - at))
    quoted, found = _sentences(entry, focus), candidate.found()
    return Result(
        candidate.key,
        score,
        at,
        quote=Span(*entry.passage(quoted[0], quoted[-1])[1:]) if quoted else Span(at, at),
        speaker=next((name for name, turn in entry.turns if focus.first in turn), "") if hits or plan.speakers else "",
        hits=hits,
        snippet=_snippet(entry, focus, quoted, said) if quoted else [],
        why=list(dict.fromkeys(hit.why for hit in nearest_first if hit.term not in plain))[:MOST_REASONS],
        missing=[each.label for number, each in plan.wanted.items() if number not in found],
    )


def hits_of(candidate: Candidate) -> list[Hit]:
    hits = list({(hit.start, hit.end): hit for hit in reversed(_spoken_hits(candidate).values())}.values())
    elsewhere = {hit.term for hit in hits}
    for number, aside in candidate.asides:
        if aside.kind not in ("title", "detail") or number not in elsewhere:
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


def _sentences(entry: Entry, focus: Focus) -> range:
    """Returns the positions of the sentences that the best passage lies in."""
    if not (limits := focus.limits):
        return limits
    first, last = (min(position, limits[-1]) for position in (focus.first, focus.last))
    around = range(max(first - LONGEST_SENTENCE, limits.start), min(last + LONGEST_SENTENCE, limits.stop))
    offsets = entry.places["offset"][around.start : around.stop]
    words = words_of(entry.wording(around[0], around[-1]))
    starts = [sentence[0].start + int(offsets[0]) for sentence in sentences(Transcript(words))]
    cuts = [*(around.start + offsets.searchsorted(starts)).tolist(), around.stop]
    return range(max(cut for cut in cuts if cut <= first), min(cut for cut in cuts if cut > last))


def _snippet(entry: Entry, focus: Focus, quoted: range, hits: dict[Spot, Hit]) -> list[Piece]:
    """Returns the text around the best passage, from the start of its sentence where that is near."""
    position = min(focus.first, quoted[-1])
    first = quoted.start if position - quoted.start <= SNIPPET_TERMS // 2 else position - LEAD_IN
    last = min(max(first + SNIPPET_TERMS, position + SNIPPET_TERMS // 2), focus.limits.stop) - 1
    last = max([last, *(spot.last for spot in hits if spot.first <= last)])
    reached, end = entry.extent(first, last)
    pieces = [Piece("… ")] if first > quoted.start else []
    for spot, hit in hits.items():
        start, stop = entry.extent(spot.first, spot.last)
        start = entry.text.find(hit.text, start, stop)
        if reached <= start and stop <= end:
            pieces += [Piece(entry.text[reached:start]), Piece(hit.text, hit)]
            reached = start + len(hit.text)
    pieces.append(Piece(entry.text[reached:end] + (" …" if last < len(entry.places) - 1 else "")))
    return [piece for piece in pieces if piece.text]
