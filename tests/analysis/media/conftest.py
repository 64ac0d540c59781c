"""Reads a file the way the pipeline does, down to what the tests compare: when it beeps, and when it cuts."""

from dataclasses import dataclass
from itertools import groupby

import pytest

from analysis.media.audio import decode_audio
from analysis.media.frames import decode_frames, to_picture
from analysis.media.info import MediaInfo
from analysis.media.probe import probe
from studio.synthetic_media import beep_times, card_number


@dataclass
class Reading:
    info: MediaInfo
    beeps: list[float]
    cards: list[int]
    cuts: list[float]
    problems: list[str]


@pytest.fixture
def read():
    def reading(path, start=0.0, sound=()):
        info = probe(path, sound)
        problems = list(info.problems)
        beeps = [start + at for at in beep_times(decode_audio(path, info, start, problems))]
        shown = (
            (at, card_number(to_picture(frame, info, 32)[..., ::-1]))
            for at, frame in decode_frames(path, info, problems, start=start)
        )
        shots = [next(alike) for _, alike in groupby(shown, lambda entry: entry[1])]
        return Reading(info, beeps, [card for _, card in shots], [at for at, _ in shots[1:]], problems)

    return reading
