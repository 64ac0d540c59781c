"""A spoken query as text."""

from collections.abc import Sequence

from analysis.cores import threads
from analysis.speech.engine import Hints
from analysis.speech.models import load_engine
from analysis.speech.windows import Samples, windows


def hear_query(samples: Samples, model: str = "small", language: str = "", terms: Sequence[str] = ()) -> str:
    """Empty when nobody speaks."""
    hints = Hints(language, tuple(terms))
    spoken = [window for window in windows([samples]) if window.speech.any()]
    return " ".join(load_engine(model, threads()).hear_briefly(window, hints) for window in spoken).strip()
