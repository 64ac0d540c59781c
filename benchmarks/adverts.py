"""Measures how well adverts are found in the captions of text/tv-2006: `python -m benchmarks.adverts DATA_FOLDER`.

Each channel is scored with weights that were trained without it.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from analysis.stories.text_model import SegmenterWeights

from analysis.stories.segment import segment
from analysis.timeline import Evidence, Span, StoryKind, Timed, overlap, starting_in
from benchmarks.training.stories import examples_of, train

FOLDS = (("KABC-2006", "KTLA-2006"), ("CNN-2006", "KCAL-2006", "KCBS-2006", "KCET-2006"))


def breaks_in(evidence: Evidence, weights: SegmenterWeights) -> list[Span]:
    """Returns the breaks found, each from its first word, as the tags run. Nothing tags a break without captions."""
    breaks = [each for each in segment(evidence, weights) if each.kind == StoryKind.COMMERCIAL]
    spoken = [(starting_in(evidence.transcript.words, each.start, each.end), each.end) for each in breaks]
    return [Span(words[0].start, end) for words, end in spoken if words]


def tally(evidence: Evidence, tagged: Sequence[Timed], found: Sequence[Timed]) -> np.ndarray:
    """Counts the seconds that are in both, found and tagged, and then the same in words."""
    words = [
        {word for span in spans for word in starting_in(evidence.transcript.words, span.start, span.end)}
        for spans in (found, tagged)
    ]
    seconds = [sum(span.end - span.start for span in spans) for spans in (found, tagged)]
    shared = sum(overlap(one, other) for one in found for other in tagged)
    return np.array([shared, *seconds, len(words[0] & words[1]), *map(len, words)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    examples = examples_of(parser.parse_args().data)
    totals: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros(6))
    for held in FOLDS:
        weights = train([example for example in examples if example.programme.group not in held])
        for programme in (example.programme for example in examples):
            if programme.group not in held or not programme.adverts:
                continue
            bare = programme.evidence
            month = "June (tuning)" if "_6-" in programme.name else "August"
            forms = {
                "as broadcast": replace(bare, transcript=programme.as_broadcast),
                "in capitals": replace(bare, transcript=replace(bare.transcript, marks=programme.marks)),
                "in capitals, marks removed": bare,
            }
            for given, evidence in forms.items():
                found = breaks_in(evidence, weights)
                for tapes in ("all", month):
                    totals[given, tapes] += tally(bare, programme.adverts, found)
    print("| captions | tapes | minutes tagged | precision | recall | precision in words | recall in words |")
    print("|---|---|---|---|---|---|---|")
    for (given, tapes), (both, found, tagged, words_in_both, words_found, words_tagged) in sorted(totals.items()):
        shares = (both / found, both / tagged, words_in_both / words_found, words_in_both / words_tagged)
        print(f"| {given} | {tapes} | {tagged / 60:.0f} | {' | '.join(f'{share:.3f}' for share in shares)} |")


if __name__ == "__main__":
    main()
