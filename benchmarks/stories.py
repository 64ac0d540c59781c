"""Measures story segmentation: `python -m benchmarks.stories DATA_FOLDER [--only text|clips]`."""

import argparse
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from analysis.media.audio import SAMPLE_RATE
from analysis.media.probe import probe
from analysis.speech.diarisation import diarise
from analysis.speech.recognise import join_transcripts, recognise
from analysis.stories.segment import segment
from analysis.stories.speakers.identify import identify_speakers
from analysis.timeline import Evidence, Pictures, Seconds, Segment, Span, StoryKind, Transcript, Voices, starting_in
from analysis.vision.analyse import analyse_pictures
from benchmarks.kept import kept
from benchmarks.programmes import LabelledProgramme, articles, bulletins, newscasts, read_aloud, tapes
from benchmarks.speech_data import samples_of
from benchmarks.training.stories import BULLETINS, Example, train

TOLERANCE_SECONDS = 5.0
# Model-labelled from the transcripts: the first word of each story, round of teasers and break but the first.
CLIPS = {
    "ap-news-minute.mp4": [15.1, 31.4, 47.7],
    "ajplus-obama-open-captions.mp4": [],
    "cnbc-anchor.mp4": [],
    "crash-site-a.m4v": [],
    "crash-site-b.m4v": [],
    "cspan-obama.mp4": [],
}
LOCAL_NEWSCAST = "local-newscast.mp3"
LOCAL_STARTS = [70.7, 101.0, 137.2, 262.6, 355.4, 390.2, 512.0, 646.1, 681.2, 846.3, 884.7, 1031.5]  # seconds


class LabelledRecording(NamedTuple):
    evidence: Evidence
    samples: np.ndarray
    starts: list[Seconds]


def matches(truth: Sequence[Seconds], found: Sequence[Seconds]) -> int:
    """Counts the times that pair off, one to one. Both lists are in order."""
    count, waiting = 0, list(truth)
    for at in found:
        waiting = [true for true in waiting if true >= at - TOLERANCE_SECONDS]
        if waiting and waiting[0] <= at + TOLERANCE_SECONDS:
            count, waiting = count + 1, waiting[1:]
    return count


def row(title: str, pairs: Iterable[tuple[Sequence[Seconds], Sequence[Seconds]]]) -> str:
    right, true, found = np.sum([(matches(truth, found), len(truth), len(found)) for truth, found in pairs], axis=0)
    return f"| {title} | {true} | {right / max(found, 1):.2f} | {right / true:.2f} | {2 * right / (true + found):.3f} |"


def first_words(evidence: Evidence, segments: Iterable[Segment]) -> list[Seconds]:
    """Returns the time at which each segment's words begin, apart from the first segment's."""
    spoken = (starting_in(evidence.transcript.words, each.start, each.end) for each in segments)
    return [words[0].start for words in spoken if words and words[0] != evidence.transcript.words[0]]


def from_text(data: Path) -> Iterator[str]:
    sources = (newscasts(data, 2015), tapes(data), bulletins(data, "training", BULLETINS))
    weights = train([Example(programme) for source in sources for programme in source])

    def true_and_found(programme: LabelledProgramme) -> tuple[list[Seconds], list[Seconds]]:
        evidence = programme.evidence
        # Captioners do not mark where a break begins.
        stories = [each for each in segment(evidence, weights) if each.kind != StoryKind.COMMERCIAL]
        truth = [at for at in programme.starts or [] if at > evidence.transcript.words[0].start]
        return truth, first_words(evidence, stories)

    scored = [(programme.group, true_and_found(programme)) for programme in newscasts(data, 2016)]
    yield row("captions of 2016", [pair for _, pair in scored])
    for channel in sorted({group for group, _ in scored}):
        yield row(f"of these, {channel}", [pair for group, pair in scored if group == channel])
    yield row("bulletins of unseen articles", map(true_and_found, bulletins(data, "report", 90)))
    unseen = articles(data, "report")[:200]
    cut = [(section == "sport", segment(read_aloud(" ".join(text[:30])), weights)) for section, text in unseen]
    yield f"\nSingle articles left whole: {sum(len(found) == 1 for _, found in cut)} of {len(cut)}"
    for sport in (True, False):
        kinds = [max(found, key=lambda each: each.end - each.start).kind for own, found in cut if own == sport]
        counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in StoryKind if kind in kinds)
        yield f"Kinds of the {len(kinds)} articles {'in' if sport else 'outside'} the sport section: {counts}"


def analysed(path: Path, starts: list[Seconds], cache: Path) -> LabelledRecording:
    info, samples, name = probe(path), samples_of(path), f"{path.name}.json"
    words = kept(
        Transcript, cache / "transcripts" / name, lambda: join_transcripts([h.transcript for h in recognise([samples])])
    )
    pictures = Pictures()
    if info.kind == "video":
        with TemporaryDirectory() as scratch:
            pictures = kept(Pictures, cache / "pictures" / name, lambda: analyse_pictures(path, info, Path(scratch)))
    return LabelledRecording(Evidence(words, Span(0.0, len(samples) / SAMPLE_RATE), pictures=pictures), samples, starts)


def concatenate_clips(clips: Sequence[LabelledRecording]) -> LabelledRecording:
    """Joins clips on one clock, each with its own words and pictures. Speakers are then found in the joined sound."""
    words, shots, texts, starts, offset = [], [], [], [], 0.0
    for evidence, _, inside in clips:
        starts += [at + offset for at in (evidence.transcript.words[0].start, *inside)]
        words += [word._replace(start=word.start + offset, end=word.end + offset) for word in evidence.transcript.words]
        for moved, own in ((shots, evidence.pictures.shots), (texts, evidence.pictures.screen_text)):
            moved += [replace(each, start=each.start + offset, end=each.end + offset) for each in own]
        offset += evidence.span.end
    whole = Evidence(Transcript(words, "en"), Span(0.0, offset), pictures=Pictures(shots, texts))
    return LabelledRecording(whole, np.concatenate([clip.samples for clip in clips]), starts[1:])


def ablation_rows(title: str, recordings: Sequence[LabelledRecording]) -> Iterator[str]:
    pairs: dict[str, list] = {}
    for evidence, samples, starts in recordings:
        heard = evidence.transcript
        voiced = replace(evidence, voices=Voices(diarise([samples], heard.words, gaps=heard.gaps)))
        voiced = replace(voiced, voices=identify_speakers(voiced))
        steps = {
            "words alone": Evidence(replace(heard, words=without_pauses(heard)), evidence.span),
            "with pauses": Evidence(heard, evidence.span),
            "with pauses and voices": replace(voiced, pictures=Pictures()),
        }
        if evidence.pictures.shots:
            steps["with pauses, voices and pictures"] = voiced
        for step, known in steps.items():
            segments = segment(known)
            apart = [each for before, each in pairwise(segments) if not before.kind == each.kind == StoryKind.TEASER]
            pairs.setdefault(step, []).append((starts, first_words(known, apart)))
    return (row(f"{title}, {step}", found) for step, found in pairs.items())


def without_pauses(heard: Transcript) -> list:
    return [word._replace(end=following.start) for word, following in pairwise(heard.words)] + heard.words[-1:]


def from_clips(data: Path, cache: Path) -> Iterator[str]:
    clips = {name: analysed(data / "news" / name, starts, cache) for name, starts in CLIPS.items()}
    chance, orders = random.Random(0), []
    while len(orders) < 8:
        order = chance.sample(list(clips), len(clips))
        if not any(one[:5] == other[:5] for one, other in pairwise(order)):  # the two crash clips are one story
            orders.append(order)
    yield from ablation_rows("joined clips", [concatenate_clips([clips[name] for name in order]) for order in orders])
    yield from ablation_rows("local newscast", [analysed(data / "news" / LOCAL_NEWSCAST, LOCAL_STARTS, cache)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("text", "clips"))
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the clips' words and pictures")
    options = parser.parse_args()
    print("| recordings | true starts | precision | recall | F1 |\n|---|---|---|---|---|")
    if options.only != "text":
        with TemporaryDirectory() as scratch:
            print(*from_clips(options.data, options.cache or Path(scratch)), sep="\n")
    if options.only != "clips":
        print(*from_text(options.data), sep="\n")


if __name__ == "__main__":
    main()
