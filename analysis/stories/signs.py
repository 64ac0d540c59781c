"""What marks, pauses, voices and pictures add to the words, in log odds.

No set of broadcasts with sound, pictures and story marks was at hand to learn these from. They are set by
judgement, and benchmarks/stories.py measures what each kind adds.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.stories.kinds import LONGEST_BREAK
from analysis.stories.sentence_table import GAP_OF_A_BREAK, SENTENCE_GAP, Flags, Floats, Script, around_each
from analysis.text.terms import content_terms
from analysis.timeline import Evidence, Pictures, ScreenText, Seconds, Voices

UNMARKED = -1.5  # where the captioner marks stories, and did not here; they miss many
MOST_WORDS_A_MARK = 800  # with fewer marks, the captioner marked only some stories
SPEAKER_MARK, NO_SPEAKER_MARK = 0.3, -0.5
DOUBLED_PAUSE = 0.7
ANCHOR_RETURNS, OTHER_ANCHOR, NOT_AN_ANCHOR = 0.8, 0.4, -1.5
BREAK_BEGINS, NEW_CAST, INSIDE_A_REPORT = 1.0, 2.0, -1.0
CAST_REACH = 45.0  # seconds on each side
CUT, NO_CUT, BLACK, DESK_RETURNS = 0.3, -0.3, 1.5, 1.0
NEW_HEADLINE, SAME_HEADLINE = 2.5, -2.0
ANCHOR_SELLS, ANCHOR_HAS_LEFT = -3.0, 2.0
TEASE_BEFORE_BREAK, LAST_BEFORE_BREAK, BEFORE_BREAK = 1.5, 0.7, 25.0  # within so many seconds; benchmarks/stories.py
# Chosen with benchmarks/adverts.py.
LIVE, NOT_LIVE, LIVE_FOR = -1.25, 1.1, 30.0  # within so many seconds of a mark, or not
MIXED_CASE = 5.0
STRAY, STRAY_APART, STRAY_WORDS = 4.0, 15.0, 40  # for so many words at most, between silences of so many seconds


class Sign(NamedTuple):
    """Counts for the likeliest start among the sentences that start in a span."""

    earliest: Seconds
    latest: Seconds
    weight: float


def marked(script: Script, evidence: Evidence, *kinds: str) -> Flags:
    flags = np.zeros(len(script) + 1, bool)
    times = [mark.at / script.scale for mark in evidence.transcript.marks if mark.kind in kinds]
    flags[np.searchsorted(script.starts, times)] = True
    return flags[:-1]


def weighed_starts(opens: Floats, script: Script, evidence: Evidence, adverts: Flags) -> Floats:
    """`opens`, which is what the words say, with all the other evidence added."""
    opens = opens + _of_marks(script, evidence)
    if not evidence.timed:
        return opens
    opens += _of_breaks(script, opens, adverts) if script.rough_times else _of_pauses(script)
    if evidence.voices.turns and not script.rough_times:
        opens += _of_voices(script, evidence.voices)
    opens += _of_steady_pictures(script, evidence.pictures)
    for earliest, latest, weight in _changes_of_picture(evidence.pictures):
        # Live captions lag behind the pictures.
        near = script.starting(earliest, latest + 6 * script.rough_times)
        if near.start < near.stop:
            opens[near.start + opens[near].argmax()] += weight
    return opens


def weighed_adverts(advert: Floats, script: Script, evidence: Evidence) -> Floats:
    """Anchors announce a break and are not heard in it. A live captioner rests, and adverts have their own text."""
    advert = advert + MIXED_CASE * _in_mixed_case(script, evidence)
    changes = marked(script, evidence, "speaker", "story")
    if _is_regular(changes):
        latest = _latest(changes)
        runs = script.runs(SENTENCE_GAP)
        live = (runs == runs[latest]) & (script.starts - script.starts[latest] < LIVE_FOR)
        advert = advert + NOT_LIVE + LIVE * (live.astype(float) + changes) + STRAY * _strays(script, changes)
    if evidence.voices.turns and not script.rough_times:
        anchored = np.isin(_speakers(script, evidence.voices), _anchors(evidence.voices))
        advert = advert + ANCHOR_SELLS * anchored + ANCHOR_HAS_LEFT * _after_leaving(script, anchored)
    return advert


def _strays(script: Script, changes: Flags) -> Flags:
    """A few words with silence on both sides and no mark, which is all that arrives of some adverts' captions."""
    runs = script.runs(STRAY_APART)
    words, marks = (np.bincount(runs, values)[runs] for values in (script.lengths, changes))
    return (words <= STRAY_WORDS) & (marks == 0) & (runs > 0)


def _in_mixed_case(script: Script, evidence: Evidence) -> Flags:
    """The stretches among live capitals that are no longer than a break. Longer ones are recorded programmes."""
    opens, closes = marked(script, evidence, "mixed case"), marked(script, evidence, "capitals")
    flags = np.zeros(len(script), bool)
    for first, last in pairwise([*np.flatnonzero(opens | closes), len(script)]):
        flags[first:last] = opens[first] and script.ends[last - 1] - script.starts[first] <= LONGEST_BREAK
    return flags


def _after_leaving(script: Script, anchored: Flags) -> Flags:
    """The sentences between the announcement of a break and an anchor's return."""
    leaves = script.cues["leaves"] | script.cues["teases"]
    last_anchored, last_left = (_latest(flags) for flags in (anchored, np.append(False, leaves[:-1])))
    recent = script.starts - script.starts[last_anchored] < LONGEST_BREAK
    return ~anchored & anchored[last_anchored] & recent & (last_left >= np.maximum(last_anchored, 1))


def _latest(flags: Flags) -> NDArray[np.intp]:
    """For each sentence, the last flagged one up to it."""
    return np.maximum.accumulate(np.arange(len(flags)) * flags)


def _of_breaks(script: Script, opens: Floats, adverts: Flags) -> Floats:
    """Most breaks follow a teaser, which captions do not part from the story before it by any pause."""
    weights = np.zeros(len(script))
    for last in np.flatnonzero((adverts | (script.pauses > GAP_OF_A_BREAK))[1:] & ~adverts[:-1]):
        first = script.starting(script.ends[last] - BEFORE_BREAK, np.inf).start
        if first <= last:
            weights[first + np.flatnonzero(script.cues["teases"][first : last + 1])[:1]] += TEASE_BEFORE_BREAK
            weights[first + np.argmax(opens[first : last + 1] + weights[first : last + 1])] += LAST_BEFORE_BREAK
    return weights


def _of_marks(script: Script, evidence: Evidence) -> Floats:
    if not evidence.timed and (breaks := marked(script, evidence, "paragraph")).any():
        return np.where(breaks, 0.0, -np.inf) + UNMARKED * marked(script, evidence, "story").any()
    if marked(script, evidence, "story").sum() >= max(2, script.lengths.sum() / MOST_WORDS_A_MARK):
        return np.full(len(script), UNMARKED)
    changes = marked(script, evidence, "speaker")
    return np.where(changes, SPEAKER_MARK, NO_SPEAKER_MARK) * _is_regular(changes)


def _is_regular(changes: Flags) -> bool:
    return bool(changes.sum() >= max(2, len(changes) / 20))


def _of_pauses(script: Script) -> Floats:
    """Against the pauses around it: a newsreader's long pause is an orator's short one."""
    sizes = np.log2(script.pauses + 0.25)
    sizes[0] = np.median(sizes)
    return DOUBLED_PAUSE * np.clip(sizes - np.median(around_each(sizes, 15), axis=1), -1.5, 2)


def _speakers(script: Script, voices: Voices) -> NDArray[np.intp]:
    """Who says the middle of each sentence."""
    turns = np.searchsorted([turn.start for turn in voices.turns], (script.starts + script.ends) / 2, "right") - 1
    return np.array([turn.speaker for turn in voices.turns])[np.maximum(turns, 0)]


def _anchors(voices: Voices) -> list[int]:
    return [speaker.number for speaker in voices.speakers if speaker.role == "anchor"]


def _of_voices(script: Script, voices: Voices) -> Floats:
    speakers = _speakers(script, voices)
    anchored = np.isin(speakers, _anchors(voices))
    away = _after_leaving(script, anchored) | script.cues["teases"]
    weights = np.zeros(len(script))
    for index, at in enumerate(script.starts[1:], 1):
        near = script.starting(min(at - CAST_REACH, script.starts[index - 1]), at + CAST_REACH)
        before, after = set(speakers[near.start : index]), set(speakers[index : near.stop])
        changed = speakers[index] != speakers[index - 1]
        if anchored[index]:
            weights[index] = changed * (OTHER_ANCHOR if anchored[index - 1] else ANCHOR_RETURNS)
        elif away[index] and changed and (not away[index - 1] or script.cues["teases"][index - 1]):
            weights[index] = BREAK_BEGINS
        elif anchored[near.start : index].any():
            weights[index] = NOT_AN_ANCHOR
        elif not before & after:
            weights[index] = NEW_CAST
        elif len(before | after) > 1:
            weights[index] = INSIDE_A_REPORT
    return weights


def _of_steady_pictures(script: Script, pictures: Pictures) -> Floats:
    weights = np.full(len(script), NO_CUT * bool(pictures.shots))
    for text in pictures.screen_text:
        if text.role == "headline":
            inside = script.starting(text.start + 2 + 6 * script.rough_times, text.end - 3)
            weights[inside] = NO_CUT + SAME_HEADLINE
    return weights


def _changes_of_picture(pictures: Pictures) -> Iterator[Sign]:
    for before, shot in pairwise(pictures.shots):
        weight = CUT - NO_CUT + BLACK * (shot.entry == "black")
        weight += DESK_RETURNS * (shot.setting is not None and before.setting is None)
        yield Sign(shot.start - 0.7, shot.start + 2, weight)
    for old, new in new_headlines(pictures):
        # A banner may come up well into its story.
        yield Sign(max(old.end - 2, new.start - 20), new.start + 2, NEW_HEADLINE)


def new_headlines(pictures: Pictures) -> Iterator[tuple[ScreenText, ScreenText]]:
    """Each banner that changes the subject, after the one it replaces. One story's banners tend to share a word."""
    headlines = sorted((text for text in pictures.screen_text if text.role == "headline"), key=lambda text: text.start)
    for old, new in pairwise(headlines):
        if new.start > old.end - 1 and not set(content_terms(old.text)) & set(content_terms(new.text)):
            yield old, new
