"""Gives each story its kind. Adverts and teasers are hidden from search, so both need clear evidence."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from analysis.stories.script import Flags, Floats, Script
from analysis.text.meaning import embed
from analysis.timeline import StoryKind
from analysis.viterbi import likeliest_path

# Chosen on the tuning programmes of benchmarks/adverts.py.
ADVERT_FROM = -1.5  # log odds
CHANGE, CHANGE_AT_CUE, CHANGE_AT_SILENCE = 8.0, 4.0, 0.5  # log odds, to go into or out of a break
SILENCE = 8.0  # seconds
SHORTEST_BREAK = 12.0  # seconds

LONGEST_TEASER, LONGEST_TEASED_ITEM = 40.0, 20.0  # seconds
LEAST_LIKENESS, LEAST_SHARE = 0.25, 0.5
_EXAMPLES = {
    StoryKind.WEATHER: """here is your forecast for the weekend
        highs in the 70s tomorrow with lows in the 50s overnight
        a cold front moves through bringing showers and thunderstorms
        sunny spells and scattered showers with a top temperature of 18 degrees
        high pressure builds in so skies stay clear and dry
        we are expecting several inches of snow across the north by morning
        on the radar you can see this band of rain pushing east
        mostly cloudy with light winds and some fog along the coast
        temperatures will be well below average with wind chills below zero
        it warms up by thursday in the valleys and the mountains
        let's check the weather with our meteorologist""",
    StoryKind.SPORT: """now the sports headlines and the scores
        he scored twice in the second half as united won the match 3 1
        the quarterback threw for 300 yards and three touchdowns
        a home run in the ninth inning gave the yankees the win
        he had 30 points and 12 rebounds as the lakers beat the celtics
        she reached the semi final of the open in straight sets
        he shot a 66 to lead the golf tournament by two strokes
        england were bowled out on the third day of the cricket test
        the coach says the team is ready for the championship game
        the club has signed the striker on a three year contract
        he will miss the rest of the season with a knee injury
        she won olympic gold and set a world record in the 800 metres
        the college football playoff and the top recruits in the class
        wales beat ireland with a late try in the six nations rugby
        the goalie made 30 saves in the hockey game
        he took pole position and won the grand prix race
        we played well and the players worked hard for this win""",
    StoryKind.NEWS: """the storm killed several people and destroyed homes
        flooding forced thousands of residents to evacuate
        bad weather is hampering the search and rescue crews
        scientists say climate change is warming the planet
        the heat wave has caused power cuts and deaths
        police arrested a man and prosecutors filed charges
        a lawsuit was filed in court
        the candidate leads the race in the polls and could win the election
        the president and congress are fighting over the bill
        the company's shares rose after record profits
        the film won the award and the singer topped the charts
        the new video game and gadgets go on sale
        troops are fighting the rebels in the war
        doctors say the patients are recovering in hospital
        crowds gathered for the celebration""",
}


def in_adverts(script: Script, advert: Floats) -> Flags:
    """Smooths each sentence's log odds into breaks, which open and close most easily at a silence or a cue."""
    scores = np.zeros((len(script), 2))
    scores[:, 1] = np.clip(advert - ADVERT_FROM, -4, 3) * np.clip(script.lengths / 10, 0.4, 1)
    cued = (script.pauses > 2) | script.cues["welcomes"] | np.roll(script.cues["leaves"] | script.cues["teases"], 1)
    costs = np.select([script.pauses > SILENCE, cued], [CHANGE_AT_SILENCE, CHANGE_AT_CUE], CHANGE)
    flags = likeliest_path(scores, costs).astype(bool)
    for first, last in np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2):
        among_speech = max(script.pauses[first], script.pauses[last % len(script)]) < SILENCE
        if among_speech and script.ends[last - 1] - script.starts[first] < SHORTEST_BREAK:
            flags[first:last] = False
    return flags


def kinds_of(script: Script, pieces: Sequence[slice], adverts: Flags) -> list[StoryKind]:
    """`pieces` are the sentences of each story."""
    if script.language != "en":
        return [StoryKind.NEWS] * len(pieces)
    kinds = [StoryKind.COMMERCIAL if adverts[piece].mean() > 0.5 else _subject(script, piece) for piece in pieces]
    if len(pieces) > 1:
        for number in _teasers(script, pieces, kinds):
            kinds[number] = StoryKind.TEASER
    return kinds


def _teasers(script: Script, pieces: Sequence[slice], kinds: Sequence[StoryKind]) -> list[int]:
    """Short pieces that promise a story, and the items of such a list that lie between the promise and a break."""
    teasers: list[int] = []
    listed: list[int] | None = None
    for number, piece in enumerate(pieces):
        seconds = script.ends[piece.stop - 1] - script.starts[piece.start]
        teases = script.cues["teases"][piece]
        goes_on = any(words[:2] == ["but", "first"] for words in script.tokens[piece])
        if kinds[number] == StoryKind.COMMERCIAL or script.pauses[piece.start] > 30:
            teasers += listed or []
            listed = None
        if kinds[number] == StoryKind.COMMERCIAL or goes_on:
            listed = None
        elif teases.any() and seconds <= (LONGEST_TEASER if teases[0] else LONGEST_TEASED_ITEM):
            teasers += [*(listed or []), number]
            listed = []
        elif listed is not None and len(listed) < 2 and seconds <= LONGEST_TEASED_ITEM * 3 / 4:
            listed.append(number)
        else:
            listed = None
    return teasers


@cache
def _example_vectors() -> list[NDArray[np.float32]]:
    return [embed(examples.splitlines()) for examples in _EXAMPLES.values()]


def _subject(script: Script, piece: slice) -> StoryKind:
    """Each sentence that is like some example votes for the kind of the likest."""
    weights = np.minimum(script.lengths[piece], 20) * ~script.formulas[piece]
    if not weights.any():
        return StoryKind.OTHER
    likeness = np.array([(script.vectors[piece] @ examples.T).max(axis=1) for examples in _example_vectors()])
    votes = np.bincount(likeness.argmax(axis=0), weights * (likeness.max(axis=0) >= LEAST_LIKENESS), len(_EXAMPLES))
    return list(_EXAMPLES)[votes.argmax()] if votes.max() >= LEAST_SHARE * weights.sum() else StoryKind.NEWS
