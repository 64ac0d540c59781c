"""Times the matching of voices in a large archive: `python -m benchmarks.voiceprint_scale`."""

import os
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

from analysis.pretrained.voice_encoder import EMBEDDING_DIMENSIONS, l2_normalise
from newsreel.archive import open_archive

RECORDINGS = 4000
VOICES_A_RECORDING = 25
NAMED_A_RECORDING = 5
RECORDINGS_AN_ANCHOR = 250  # in each of which they are voice 0, which has no name


def main() -> None:
    open_archive()
    from library.models import Original, Recording, Voiceprint
    from library.vector_storage import packed
    from library.voiceprints.matching import match_due

    chance = np.random.default_rng(0)
    anchors = l2_normalise(chance.normal(size=(RECORDINGS // RECORDINGS_AN_ANCHOR, EMBEDDING_DIMENSIONS)))
    keys = [f"{number:016x}" for number in range(RECORDINGS)]
    Original.objects.bulk_create(Original(checksum=key, kind="media", name=key, size=1) for key in keys)
    Recording.objects.bulk_create(Recording(id=key, original_id=key, name=key, kind="audio") for key in keys)
    prints = []
    for number, key in enumerate(keys):
        vectors = l2_normalise(chance.normal(size=(VOICES_A_RECORDING, EMBEDDING_DIMENSIONS)))
        vectors[0] = l2_normalise(0.3 * vectors[0] + anchors[number // RECORDINGS_AN_ANCHOR])
        for voice, vector in enumerate(vectors):
            name = f"Guest {number} {voice}" if 0 < voice <= NAMED_A_RECORDING else ""
            prints.append(Voiceprint(recording_id=key, voice=voice, at=0, vector=packed(vector), name=name))
    Voiceprint.objects.bulk_create(prints)
    own = Voiceprint.objects.filter(recording=keys[0])
    for title, rows, change in (
        ("A new recording's voices are looked up", own.filter(name=""), {}),
        ("Its named voices are looked for", own.exclude(name=""), {}),
        ("An anchor is named", own.filter(voice=0), {"name": "Ida Lund"}),
    ):
        rows.update(due=1, **change)
        began = process_time()
        match_due()
        print(f"| {title} | {process_time() - began:.2f} | {Voiceprint.objects.exclude(like=None).count()} |")


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ["NEWSREEL_HOME"] = home
        os.environ.pop("DATABASE_URL", None)
        main()
