"""Tells weather and sport from other news by their vocabulary."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from analysis.text.tokenisation import stem
from analysis.timeline import StoryKind

FEWEST_TERMS = 3  # different ones, of which one must be telling


class SubjectTerms(NamedTuple):
    telling: frozenset[str]  # seldom used of anything else; each counts twice
    common: frozenset[str]
    density: float  # a story's least count for each of its words; benchmarks/stories.py


def _stems(terms: str) -> frozenset[str]:
    return frozenset(" ".join(map(stem, term.split("_"))) for term in terms.split())


_VOCABULARIES = {
    StoryKind.WEATHER: SubjectTerms(
        _stems(
            """meteorologist cloudy sunny showers drizzle thunderstorms breezy gusty humidity muggy flurries sleet
            overcast precipitation sunshine cold_front warm_front high_pressure low_pressure jet_stream wind_chill
            dew_point highs_in lows_in highs_of lows_of clear_skies doppler mid_0s upper_0s low_0s the_0s
            weather_center weather_centre weather_forecast your_forecast day_forecast"""
        ),
        _stems(
            """weather forecast temperatures degrees rain snow winds storm clouds skies fog frost ice freezing cold
            colder warm warmer cool cooler hot heat mild chilly dry wet inches radar tropical hurricane tornado moisture
            gusts celsius fahrenheit overnight"""
        ),
        0.08,
    ),
    StoryKind.SPORT: SubjectTerms(
        _stems(
            """sports football soccer baseball basketball hockey tennis golf cricket rugby nfl nba nhl mlb ncaa fifa
            uefa pga espn quarterback touchdown linebacker cornerback inning homer home_run pitcher playoffs halftime
            half_time overtime goalie goalkeeper midfielder striker winger fly_half scrum wicket batsman bowler birdie
            championship tournament premiership premier_league champions_league world_cup super_bowl grand_slam
            grand_prix olympic wimbledon semi_final quarter_final semifinal straight_sets athlete coach referee
            six_nations fa_cup rebounds sprinter marathon heavyweight"""
        ),
        _stems(
            """game match team players play season win won beat defeat victory score goal league cup club squad
            champion title medal seed stadium fans ball kick penalty tackle yards injury captain opponent race
            bowl ranked recruits draft"""
        ),
        0.045,
    ),
}


def subject_kind(sentences: Sequence[Sequence[str]]) -> StoryKind:
    """Takes a story's sentences as bare, lower-case words."""
    # Forecasters count in tens: "the 70s" and "the 50s" are one term.
    words = [stem(re.sub(r"^\d0s$", "0s", word)) for sentence in sentences for word in sentence]
    terms = [*words, *map(" ".join, pairwise(words))]
    shares = {StoryKind.NEWS: 1.0}
    for kind, (telling, common, density) in _VOCABULARIES.items():
        strong, weak = ([term for term in terms if term in known] for known in (telling, common))
        if strong and len({*strong, *weak}) >= FEWEST_TERMS:
            shares[kind] = (2 * len(strong) + len(weak)) / len(words) / density
    return max(shares, key=shares.__getitem__)
