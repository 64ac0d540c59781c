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
from analysis.stories.sentence_table import (
    ADVERT_GAP_SECONDS,
    SENTENCE_GAP_SECONDS,
    Flags,
    Floats,
    SentenceTable,
    sliding_windows,
)
from analysis.text.tokenisation import content_terms
from analysis.timeline import Evidence, Pictures, ScreenText, Seconds, Voices

# These are log odds, unless a name or a comment gives another unit.
UNMARKED = -1.5  # where the captioner marks stories, and did not here; they miss many
MOST_WORDS_A_MARK = 800  # with fewer marks, the captioner marked only some stories
SPEAKER_MARK = 0.3
NO_SPEAKER_MARK = -0.5
DOUBLED_PAUSE = 0.7
ANCHOR_RETURNS = 0.8
OTHER_ANCHOR = 0.4
NOT_AN_ANCHOR = -1.5
BREAK_BEGINS = 1.0
NEW_CAST = 2.0
INSIDE_A_REPORT = -1.0
CAST_REACH = 45.0  # seconds on each side
CUT = 0.3
NO_CUT = -0.3
BLACK = 1.5
DESK_RETURNS = 1.0
NEW_HEADLINE = 2.5
SAME_HEADLINE = -2.0
ANCHOR_SELLS = -3.0
ANCHOR_HAS_LEFT = 2.0
# Chosen with benchmarks/stories.py.
TEASE_BEFORE_BREAK = 1.5
LAST_BEFORE_BREAK = 0.7
BEFORE_BREAK = 25.0  # seconds before a break within which those two apply
# Chosen with benchmarks/adverts.py.
LIVE = -1.25
NOT_LIVE = 1.1
LIVE_FOR = 30.0  # seconds after a mark for which captions count as live
MIXED_CASE = 5.0
STRAY = 4.0
STRAY_APART = 15.0  # seconds of silence on each side of stray words
STRAY_WORDS = 40  # the most words that count as stray


class Sign(NamedTuple):
    """Counts for the likeliest start among the sentences that start in a span."""

    earliest: Seconds
    latest: Seconds
    weight: float


def marked(sentences: SentenceTable, evidence: Evidence, *kinds: str) -> Flags:
    flags = np.zeros(len(sentences) + 1, bool)
    times = [mark.at / sentences.scale for mark in evidence.transcript.marks if mark.kind in kinds]
    flags[np.searchsorted(sentences.starts, times)] = True
    return flags[:-1]


def weighed_starts(opens: Floats, sentences: SentenceTable, evidence: Evidence, adverts: Flags) -> Floats:
    """Returns `opens`, which is what the words say, with all the other evidence added."""
    opens = opens + _of_marks(sentences, evidence)
    if not evidence.timed:
        return opens
    opens += _of_breaks(sentences, opens, adverts) if sentences.approximate else _of_pauses(sentences)
    if evidence.voices.turns and not sentences.approximate:
        opens += _of_voices(sentences, evidence.voices)
    opens += _of_steady_pictures(sentences, evidence.pictures)
    for earliest, latest, weight in _changes_of_picture(evidence.pictures):
        # Live captions lag behind the pictures.
        near = sentences.starting(earliest, latest + 6 * sentences.approximate)
        if near.start < near.stop:
            opens[near.start + opens[near].argmax()] += weight
    return opens


def weighed_adverts(advert: Floats, sentences: SentenceTable, evidence: Evidence) -> Floats:
    """Anchors announce a break and are not heard in it. A live captioner rests, and adverts have their own text."""
    advert = advert + MIXED_CASE * _in_mixed_case(sentences, evidence)
    changes = marked(sentences, evidence, "speaker", "story")
    if _is_regular(changes):
        latest = _latest(changes)
        runs = sentences.runs(SENTENCE_GAP_SECONDS)
        live = (runs == runs[latest]) & (sentences.starts - sentences.starts[latest] < LIVE_FOR)
        advert = advert + NOT_LIVE + LIVE * (live.astype(float) + changes) + STRAY * _strays(sentences, changes)
    if evidence.voices.turns and not sentences.approximate:
        anchored = np.isin(_speakers(sentences, evidence.voices), _anchors(evidence.voices))
        advert = advert + ANCHOR_SELLS * anchored + ANCHOR_HAS_LEFT * _after_leaving(sentences, anchored)
    return advert


def _strays(sentences: SentenceTable, changes: Flags) -> Flags:
    """Finds unmarked words with silence on both sides, which are all that arrives of some adverts' captions."""
    runs = sentences.runs(STRAY_APART)
    words, marks = (np.bincount(runs, values)[runs] for values in (sentences.lengths, changes))
    return (words <= STRAY_WORDS) & (marks == 0) & (runs > 0)


def _in_mixed_case(sentences: SentenceTable, evidence: Evidence) -> Flags:
    """Finds the stretches among live capitals that are no longer than a break. Longer ones were recorded."""
    opens, closes = marked(sentences, evidence, "mixed case"), marked(sentences, evidence, "capitals")
    flags = np.zeros(len(sentences), bool)
    for first, last in pairwise([*np.flatnonzero(opens | closes), len(sentences)]):
        flags[first:last] = opens[first] and sentences.ends[last - 1] - sentences.starts[first] <= LONGEST_BREAK
    return flags


def _after_leaving(sentences: SentenceTable, anchored: Flags) -> Flags:
    """Finds the sentences between the announcement of a break and an anchor's return."""
    leaves = sentences.cues["leaves"] | sentences.cues["teases"]
    last_anchored, last_left = (_latest(flags) for flags in (anchored, np.append(False, leaves[:-1])))
    recent = sentences.starts - sentences.starts[last_anchored] < LONGEST_BREAK
    return ~anchored & anchored[last_anchored] & recent & (last_left >= np.maximum(last_anchored, 1))


def _latest(flags: Flags) -> NDArray[np.intp]:
    """Returns, for each sentence, the last flagged one up to it."""
    return np.maximum.accumulate(np.arange(len(flags)) * flags)


def _of_breaks(sentences: SentenceTable, opens: Floats, adverts: Flags) -> Floats:
    """Most breaks follow a teaser, which captions do not part from the story before it by any pause."""
    weights = np.zeros(len(sentences))
    for last in np.flatnonzero((adverts | (sentences.pauses > ADVERT_GAP_SECONDS))[1:] & ~adverts[:-1]):
        first = sentences.starting(sentences.ends[last] - BEFORE_BREAK, np.inf).start
        if first <= last:
            weights[first + np.flatnonzero(sentences.cues["teases"][first : last + 1])[:1]] += TEASE_BEFORE_BREAK
            weights[first + np.argmax(opens[first : last + 1] + weights[first : last + 1])] += LAST_BEFORE_BREAK
    return weights


def _of_marks(sentences: SentenceTable, evidence: Evidence) -> Floats:
    if not evidence.timed and (breaks := marked(sentences, evidence, "paragraph")).any():
        return np.where(breaks, 0.0, -np.inf) + UNMARKED * marked(sentences, evidence, "story").any()
    if marked(sentences, evidence, "story").sum() >= max(2, sentences.lengths.sum() / MOST_WORDS_A_MARK):
        return np.full(len(sentences), UNMARKED)
    changes = marked(sentences, evidence, "speaker")
    return np.where(changes, SPEAKER_MARK, NO_SPEAKER_MARK) * _is_regular(changes)


def _is_regular(changes: Flags) -> bool:
    return bool(changes.sum() >= max(2, len(changes) / 20))


def _of_pauses(sentences: SentenceTable) -> Floats:
    """Against the pauses around it: a newsreader's long pause is an orator's short one."""
    sizes = np.log2(sentences.pauses + 0.25)
    sizes[0] = np.median(sizes)
    return DOUBLED_PAUSE * np.clip(sizes - np.median(sliding_windows(sizes, 15), axis=1), -1.5, 2)


def _speakers(sentences: SentenceTable, voices: Voices) -> NDArray[np.intp]:
    """Returns who says the middle of each sentence."""
    turns = np.searchsorted([turn.start for turn in voices.turns], (sentences.starts + sentences.ends) / 2, "right") - 1
    return np.array([turn.speaker for turn in voices.turns])[np.maximum(turns, 0)]


def _anchors(voices: Voices) -> list[int]:
    return [speaker.number for speaker in voices.speakers if speaker.role == "anchor"]


def _of_voices(sentences: SentenceTable, voices: Voices) -> Floats:
    speakers = _speakers(sentences, voices)
    anchored = np.isin(speakers, _anchors(voices))
    away = _after_leaving(sentences, anchored) | sentences.cues["teases"]
    weights = np.zeros(len(sentences))
    for index, at in enumerate(sentences.starts[1:], 1):
        near = sentences.starting(min(at - CAST_REACH, sentences.starts[index - 1]), at + CAST_REACH)
        before, after = set(speakers[near.start : index]), set(speakers[index : near.stop])
        changed = speakers[index] != speakers[index - 1]
        if anchored[index]:
            weights[index] = changed * (OTHER_ANCHOR if anchored[index - 1] else ANCHOR_RETURNS)
        elif away[index] and changed and (not away[index - 1] or sentences.cues["teases"][index - 1]):
            weights[index] = BREAK_BEGINS
        elif anchored[near.start : index].any():
            weights[index] = NOT_AN_ANCHOR
        elif not before & after:
            weights[index] = NEW_CAST
        elif len(before | after) > 1:
            weights[index] = INSIDE_A_REPORT
    return weights


def _of_steady_pictures(sentences: SentenceTable, pictures: Pictures) -> Floats:
    weights = np.full(len(sentences), NO_CUT * bool(pictures.shots))
    for text in pictures.screen_text:
        if text.role == "headline":
            inside = sentences.starting(text.start + 2 + 6 * sentences.approximate, text.end - 3)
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
    """Pairs each banner that changes the subject with the one before. One story's banners tend to share a word."""
    headlines = sorted((text for text in pictures.screen_text if text.role == "headline"), key=lambda text: text.start)
    for old, new in pairwise(headlines):
        if new.start > old.end - 1 and not set(content_terms(old.text)) & set(content_terms(new.text)):
            yield old, new
