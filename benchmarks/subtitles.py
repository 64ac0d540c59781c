"""Measures how fast subtitles must be read, and how often condensing them changes a fact.

    python -m benchmarks.subtitles DATA_FOLDER [--tune] [--unlabelled]

`subtitles.tsv` has a verdict on each shortened cue of the test set, under a hash of its words before and after.
`--unlabelled` prints the cues that have none yet, as `[said>shown]`.
"""

import hashlib
import sys
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path
from statistics import mean

from analysis.captions.read import read_captions
from analysis.summaries.english.syntax import bare
from analysis.summaries.subtitles.cues import subtitles
from analysis.summaries.subtitles.line_breaking import SubtitleLayout, display_width
from analysis.timeline import Passage, Transcript
from benchmarks.summary_data import print_table

LABELS_FILE = Path(__file__).with_name("subtitles.tsv")
TUNING = ("CNNW_20150101_180000_Wolf", "FOXNEWSW_20150101_100000_FOX", "MSNBCW_20150101_100000_First_Look")
TEST = ("CNNW_20160101_180000_Wolf", "FOXNEWSW_20160101_200000_Shepard", "MSNBCW_20160101_100000_First_Look")
CONTEXT_WORDS = 6  # on either side of a change


def changes(transcript: Transcript, cues: Sequence[Passage]) -> list[str]:
    """Returns, for each cue, its changed words among their neighbours. It is empty for a cue that is verbatim."""
    said, shown = [word.text for word in transcript.words], [word for cue in cues for word in cue.text.split()]
    ends, found = list(accumulate(len(cue.text.split()) for cue in cues)), [list[str]() for _ in cues]
    matcher = SequenceMatcher(None, list(map(bare, said)), list(map(bare, shown)), autojunk=False)
    for kind, first, end, new_first, new_end in matcher.get_opcodes():
        if kind != "equal":
            change = f"[{' '.join(said[first:end])}>{' '.join(shown[new_first:new_end])}]"
            around = [*said[max(0, first - CONTEXT_WORDS) : first], change, *said[end : end + CONTEXT_WORDS]]
            found[min(bisect_right(ends, new_first), len(cues) - 1)].append(" ".join(around))
    return [" | ".join(own) for own in found]


def key_of(change: str) -> str:
    return hashlib.sha256(change.lower().encode()).hexdigest()[:6]


def measures(transcripts: Sequence[Transcript], cues: Sequence[Passage]) -> list[object]:
    layout, speeds = SubtitleLayout(), [display_width(cue.text) / (cue.end - cue.start) for cue in cues]
    lines = [cue.text.split("\n") for cue in cues]
    shares = [
        sum(len(cue.text.split()) for cue in cues) / sum(len(each.words) for each in transcripts),
        mean(len(own) <= layout.lines and max(map(display_width, own)) <= layout.width for own in lines),
        *(mean(speed <= limit + 0.05 for speed in speeds) for limit in (layout.speed, 20)),
    ]
    return [len(cues), *(f"{share:.1%}" for share in shares)]


def main(data: Path, options: Sequence[str]) -> None:
    folder, names = data / "captions/newscasts", TUNING if "--tune" in options else TEST
    transcripts = [read_captions(next(folder.glob(f"{name}*.srt"))) for name in names]
    verbatim = [cue for each in transcripts for cue in subtitles(each)]
    condensed = [subtitles(each, condensed=True) for each in transcripts]
    print_table(
        ["subtitles", "cues", "words kept", "within 2 × 42", "at most 17 a second", "at most 20"],
        [
            ["verbatim", *measures(transcripts, verbatim)],
            ["condensed", *measures(transcripts, [cue for own in condensed for cue in own])],
        ],
    )
    changed = [change for each, cues in zip(transcripts, condensed, strict=True) for change in changes(each, cues)]
    shortened = list(filter(None, changed))
    labels = dict(map(str.split, LABELS_FILE.read_text().splitlines()))
    verdicts = [labels.get(key_of(change)) for change in shortened]
    print_table(
        ["condensed cues", "shortened", "a fact changed", "unlabelled"],
        [[len(changed), len(shortened), verdicts.count("changed"), verdicts.count(None)]],
    )
    if "--unlabelled" in options:
        print(*(f"{key_of(change)} {change}" for change in shortened if key_of(change) not in labels), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
