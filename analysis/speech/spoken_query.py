"""Recognises a spoken query."""

from collections.abc import Sequence

import numpy as np

from analysis.cores import threads
from analysis.media.audio import SAMPLE_RATE
from analysis.media.downmix import Samples
from analysis.speech.models import hints_for, load_engine
from analysis.speech.windows import speech_windows


def recognise_query(samples: Samples, model: str = "small", language: str = "", terms: Sequence[str] = ()) -> str:
    """Returns the query's text, which is empty when nobody speaks."""
    # A word that starts with the very first sample is misheard.
    spoken = [
        window.without_overlap()
        for window in speech_windows([np.zeros(SAMPLE_RATE // 2, np.float32), samples])
        if window.speech_seconds
    ]
    if not spoken:
        return ""
    engine = load_engine(model, threads())
    hints = hints_for(engine, language, terms)
    return " ".join(filter(None, (engine.recognise_short(window, hints) for window in spoken)))


def warm_up(model: str = "small") -> None:
    """Loads the model, so that the first query need not wait for it."""
    load_engine(model, threads())
