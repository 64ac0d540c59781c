"""Makes the print by which each speaker of a recording can be known in others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analysis.batching import batched
from analysis.media.downmix import Samples
from analysis.pretrained.voice_encoder import embed_voices, l2_normalise
from analysis.speech.diarisation import BATCH_PHRASES
from analysis.speech.phrases import clips_of
from analysis.timeline import Span, Turn

MIN_PRINT_SECONDS = 4.0  # of speech; with less, one voice is seldom like itself
MAX_PRINT_SECONDS = 40.0  # of speech that is listened to, from a speaker's longest turns
MIN_TURN_SECONDS = 1.2  # a shorter turn is too often somebody else's
PIECE_SECONDS = 2.5


def voiceprints(chunks: Iterable[Samples], turns: Sequence[Turn]) -> dict[int, NDArray[np.float32]]:
    """Returns a unit vector for each speaker who says enough. `chunks` is the sound from second 0, at 16 kHz."""
    pieces = sorted(_pieces(turns), key=lambda piece: piece.start)
    heard = zip(pieces, clips_of(iter(chunks), [Span(*piece[1:]) for piece in pieces]), strict=True)
    vectors, seconds = defaultdict(list), defaultdict[int, float](float)
    for batch in batched(heard, BATCH_PHRASES):
        embedded = embed_voices([clip for _, clip in batch], cleaned=True)
        for (piece, clip), vector in zip(batch, embedded, strict=True):
            if clip.any():  # captions may run on past the sound, and all silence is alike
                vectors[piece.speaker].append(vector)
                seconds[piece.speaker] += piece.end - piece.start
    return {key: l2_normalise(np.sum(own, axis=0)) for key, own in vectors.items() if seconds[key] >= MIN_PRINT_SECONDS}


def _pieces(turns: Sequence[Turn]) -> Iterator[Turn]:
    taken = defaultdict[int, float](float)
    for speaker, start, end in sorted(turns, key=lambda turn: turn.start - turn.end):
        if (length := min(end - start, MAX_PRINT_SECONDS - taken[speaker])) >= MIN_TURN_SECONDS:
            taken[speaker] += length
            edges = np.linspace(start, start + length, max(round(length / PIECE_SECONDS), 1) + 1)
            yield from (Turn(speaker, *piece) for piece in pairwise(edges.tolist()))
