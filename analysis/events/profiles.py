"""Reduces a story to what tells its happening from others: weighted terms, and the meaning of its opening."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Bag = dict[str, int]
"""Holds the weights of some terms, on any scale."""
_VECTOR_STEPS = 127


@dataclass(frozen=True)
class Profile:
    language: str = ""  # of the words that it was made from, which may be a translation's
    words: int = 0
    bags: dict[str, Bag] = field(default_factory=dict)
    meaning: str = ""  # an embedding, as Base64 of int8; empty unless the words are English

    @cached_property
    def vector(self) -> NDArray[np.float32]:
        """This is a unit vector, or an empty one."""
        steps = np.frombuffer(b64decode(self.meaning), np.int8).astype(np.float32)
        return steps / max(float(np.linalg.norm(steps)), 1.0)


def packed(vector: NDArray[np.float32]) -> str:
    largest = float(np.abs(vector).max(initial=0.0))
    return b64encode(np.round(vector / largest * _VECTOR_STEPS).astype(np.int8).tobytes()).decode() if largest else ""
