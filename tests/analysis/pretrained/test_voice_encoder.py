import io
import pickle

import pytest

from analysis.pretrained.voice_encoder import embed_voices, read_weights
from studio.voices import say


def test_a_file_of_weights_cannot_call_a_function():
    with pytest.raises(pickle.UnpicklingError, match="print has no place"):
        read_weights(io.BytesIO(pickle.dumps(print)))


def test_a_voiceprint_depends_on_neither_loudness_nor_the_other_clips():
    clip = say("The council voted last night to close the old bridge for repairs.", "linda")
    (alone,) = embed_voices([clip])
    quiet, _ = embed_voices([clip / 20, clip[:4000]])
    assert alone @ quiet > 0.98
