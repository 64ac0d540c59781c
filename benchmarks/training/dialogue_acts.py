"""Trains the dialogue-act CRF that Newsreel ships, on the AMI meetings (CC BY 4.0) that are kept for tuning.

python -m benchmarks.training.dialogue_acts DATA_FOLDER
"""

import lzma
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pycrfsuite

from analysis.summaries.scoring.dialogue_acts import MODEL_FILE, features
from benchmarks.search_data import Row, Split
from benchmarks.summary_data import meetings, utterance_text
from benchmarks.training.sources import checked


class Talk(NamedTuple):
    texts: list[str]
    changes: list[bool]
    acts: list[str]


def talk(utterances: Sequence[Row], texts: list[str], label: str) -> Talk:
    speakers = [utterance["speaker"] for utterance in utterances]
    changes = [one != other for one, other in pairwise(speakers[:1] + speakers)]
    return Talk(texts, changes, [utterance[label] for utterance in utterances])


def ami_talks(data: Path, split: Split, version: str) -> Iterator[Talk]:
    for meeting in meetings(data, split):
        spoken = [one for one in meeting["utterances"] if utterance_text(one, version) and one["act"] != "unset"]
        yield talk(spoken, [utterance_text(one, version) for one in spoken], "act")


def trained(talks: Iterable[Talk], c1: float, c2: float) -> bytes:
    """Returns the file of a CRF trained on the talks. `c1` and `c2` are the L1 and L2 penalties."""
    trainer = pycrfsuite.Trainer("lbfgs", {"c1": c1, "c2": c2, "max_iterations": 120}, verbose=False)
    for one in talks:
        trainer.append(features(one.texts, one.changes), one.acts)
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        return Path(folder, "model").read_bytes()


def main(data: Path) -> None:
    talks = [*ami_talks(data, "tune", "manual"), *ami_talks(data, "tune", "asr")]
    MODEL_FILE.write_bytes(lzma.compress(trained(talks, c1=1.0, c2=2.0)))


if __name__ == "__main__":
    main(checked(sys.argv[1], "dialogue_acts"))
