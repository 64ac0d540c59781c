"""Whether an English sentence can be quoted alone: it reports something, and leans on nothing before it."""

import json
import re
from functools import cache
from math import fsum, tanh

from analysis.summaries import WEIGHTS
from analysis.summaries.scoring.patter import is_about_the_programme, without_lead_in, without_segue

MODEL = WEIGHTS / "reportage.json"  # from `benchmarks.training.reportage`
SOFTNESS = 4  # its log odds are divided by this, since it is far too sure of long sentences
RUNS_ON = 35  # words; a longer spoken sentence has mostly lost a full stop
_WORD = re.compile(r"[a-z']+")
_LEANS_BACK = re.compile(
    r"\W*(?:(?:and|but|so|now|well|then|yet),? )?(?:he|she|they|his|her|their|its|these|those|both|such|however|instead"
    r"|it(?!'?s? (?:is |was |has )?(?:been|time|not clear))|the (?:two|pair|latter)"
    r"|th(?:is|at)(?! (?:morning|evening|afternoon|week|year|month|footage|video)))\b",
    re.IGNORECASE,
)
_CARRIES_ON = re.compile(
    r"(?:because|which|who|what|how|why|or|including|especially|yes|yeah|absolutely|again)\b"
    r"|(?:take a )?(?:look|listen)\b|(?:no|right),|(?:while|when|if|although)\b[^,]{0,70}$",
    re.IGNORECASE,
)


def quotability(sentence: str) -> float:
    """From 0 to 1, for a spoken sentence."""
    text = without_lead_in(sentence)
    reports = min(1, 0.1 + 2 * _reportage(text)) * (0.5 if text.endswith("?") else 1)
    stands_alone = 0.4 if _CARRIES_ON.match(text) else 0.6 if leans_back(text) else 1
    is_news = 0.2 if is_about_the_programme(text) else 0.5 if text != without_segue(text) else 1
    return reports * stands_alone * is_news * min(1, RUNS_ON / (text.count(" ") + 1))


def leans_back(text: str) -> bool:
    """Whether a sentence opens with a word that only an earlier sentence explains."""
    return bool(_LEANS_BACK.match(text))


def features(sentence: str) -> set[str]:
    """Each has a weight if it is common in talk of every kind. The empty one is the model's bias."""
    words = _WORD.findall(sentence.lower().replace("’", "'"))
    question = ["?"] if sentence.endswith("?") else []
    return {"", *words, *(f"opens {' '.join(words[:count])}" for count in (1, 2)), *question}


def _reportage(sentence: str) -> float:
    """From 0 for "I mean, look, that's the thing" to 1 for the lead of a news report."""
    weights = _weights()
    return 0.5 + 0.5 * tanh(fsum(weights.get(name, 0) for name in features(sentence)) / SOFTNESS)


@cache
def _weights() -> dict[str, float]:
    return json.loads(MODEL.read_bytes())
