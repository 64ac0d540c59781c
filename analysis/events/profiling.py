"""Makes a story's profile. It depends on no other story, so events do not depend on what the archive held before."""

from collections import Counter
from collections.abc import Sequence
from math import log1p

import numpy as np
from numpy.typing import NDArray

from analysis.events.profiles import Profile, packed
from analysis.summaries.scoring.analysed_story import scoring_terms
from analysis.summaries.scoring.topic_signature import surprisal

PARAGRAPHS_EMBEDDED = 3


def profile_of(title: str, paragraphs: Sequence[str], vectors: Sequence[NDArray[np.float32]], language: str) -> Profile:
    """`vectors` are the embeddings of the first paragraphs."""
    terms = scoring_terms(" ".join([title, *paragraphs]), language)
    weights = Counter({term: round(10 * log1p(count) * surprisal(term)) for term, count in Counter(terms).items()})
    meaning = packed(np.sum(vectors[:PARAGRAPHS_EMBEDDED], axis=0)) if len(vectors) and language == "en" else ""
    return Profile(language, len(terms), {"words": dict(weights.most_common(80))}, meaning)
