"""Speaks the script, draws its frames, and writes the newscast."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image
from scipy.signal import resample_poly

from analysis.media.downmix import Samples
from analysis.media.encoding import VideoFormat, encode_audio, encode_video, interleave, open_output
from analysis.timeline import no_progress
from studio import voices
from studio.sample.pen import GOLD, HEIGHT, INK, NAVY, RED, WHITE, WIDTH, Pen
from studio.sample.running_order import DURATION, STORIES, ScriptLine, ScriptStory
from studio.sample.scenes import SCENES, SceneState
from studio.synthetic_media import tone
from studio.voices import SAMPLE_RATE

FRAME_RATE = 25  # frames a second
_LEAD_IN_SECONDS = 0.2  # between a cut and the first word after it
_DISSOLVE_SECONDS = 0.8
_BANNER_DELAY_SECONDS = 0.6  # from the start of a story
_CHIMES_HZ = (392.0, 523.3, 659.3, 784.0)
_SHOTS = [(story, line) for story in STORIES.values() for line in story.lines]


def write_newscast(target: Path) -> None:
    track = soundtrack()
    video_format = VideoFormat(WIDTH // 2, HEIGHT // 2, Fraction(FRAME_RATE), "smpte170m")
    frames = (av.VideoFrame.from_image(picture).reformat(format="yuv420p") for picture in _pictures(track))
    with open_output(target) as output:
        output.metadata.update(title="Harbour News (synthetic sample)", comment="Everything in it is invented.")
        streams = [
            encode_video(output, frames, video_format, preset="slow", tune="animation", crf="27", g="125"),
            encode_audio(output, [track], "mono", 40_000, SAMPLE_RATE),
        ]
        interleave(output, streams, DURATION, no_progress)


def soundtrack() -> Samples:
    track = voices.silence(DURATION)
    for _, line in _SHOTS:
        samples = _spoken(line)
        if len(samples) / SAMPLE_RATE > line.seconds - _LEAD_IN_SECONDS:
            raise ValueError(f"{line.text!r} takes {len(samples) / SAMPLE_RATE:.1f} s. Give its shot more time.")
        track[round((line.start + _LEAD_IN_SECONDS) * SAMPLE_RATE) :][: len(samples)] += samples
    return track


def _spoken(line: ScriptLine) -> Samples:
    if line.speaker:
        return resample_poly(voices.say(line.text, line.speaker.voice), 100, round(100 * line.speaker.pitch))
    chimes = voices.silence(2.0)
    for number, hertz in enumerate(_CHIMES_HZ):
        note = tone(1.3, hertz, 0.15)
        chimes[number * SAMPLE_RATE // 5 :][: len(note)] += note * np.exp(-4 * np.arange(len(note)) / SAMPLE_RATE)
    return chimes


def _pictures(track: Samples) -> Iterator[Image.Image]:
    for number, (story, line) in enumerate(_SHOTS):
        for frame in range(round(line.seconds * FRAME_RATE)):
            at = line.start + frame / FRAME_RATE
            picture = still(story, line, at, track)
            if line.dissolve and at < line.start + _DISSOLVE_SECONDS:
                picture = Image.blend(
                    still(*_SHOTS[number - 1], at, track), picture, (at - line.start) / _DISSOLVE_SECONDS
                )
            yield picture


def still(story: ScriptStory, line: ScriptLine, at: float, track: Samples) -> Image.Image:
    pen = Pen(Image.new("RGB", (WIDTH, HEIGHT)))
    loudness = float(track[round(at * SAMPLE_RATE) :][: SAMPLE_RATE // FRAME_RATE].std())
    SCENES[line.scene](pen, SceneState(at - line.start, min(1.0, 7 * loudness), story.name))
    if line.named and line.speaker:
        pen.box(NAVY, 90, 716, 730, 848)
        pen.box(GOLD, 70, 716, 90, 848)
        pen.write(WHITE, 120, 760, 58, line.speaker.name, "lm")
        pen.write(GOLD, 120, 818, 38, line.speaker.job, "lm")
    elif story.headline and at >= story.start + _BANNER_DELAY_SECONDS:
        pen.box(WHITE, 90, 736, 1530, 840)
        pen.box(RED, 70, 736, 90, 840)
        pen.write(NAVY, 120, 789, 58, story.headline.upper(), "lm")
    pen.box(INK, 1200, 44, 1560, 96, 10)
    pen.write(WHITE, 1380, 70, 32, "SYNTHETIC SAMPLE")
    return pen.sheet.reduce(2)
