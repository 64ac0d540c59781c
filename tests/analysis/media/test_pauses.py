import numpy as np
import pytest

from analysis.media.pauses import Edge, cut_in, find_pause
from analysis.timeline import Span
from studio.voices import SAMPLE_RATE, say, silence


def trimmed(text):
    samples = say(text)
    loud = np.flatnonzero(np.abs(samples) > 0.02)
    return samples[loud[0] : loud[-1]]


def cut(edge, sound, shot_changes=()):
    return cut_in(find_pause(edge, [sound[round(edge.heard.start * SAMPLE_RATE) :]]), edge, shot_changes)


@pytest.mark.parametrize("pause", [0.12, 0.3, 1.0])
@pytest.mark.parametrize("early", [0.0, 0.25, 0.6])
@pytest.mark.parametrize("noise", [0.0, 0.005])
def test_both_cuts_lie_in_the_pause_however_early_the_last_word_is_timed(pause, early, noise):
    first = trimmed("The repairs cost forty million dollars.")
    sound = np.concatenate([first, silence(pause), trimmed("Work starts again on Monday.")])
    sound += np.random.default_rng(0).normal(0, noise, len(sound)).astype(np.float32)
    ends = len(first) / SAMPLE_RATE
    last, following = Span(ends - 1, ends - early), Span(ends + pause + 0.08, ends + pause + 0.3)
    end, start = cut(Edge(True, last, following), sound), cut(Edge(False, following, last), sound)
    assert ends - 0.02 <= end <= start + 0.02 and start <= ends + pause + 0.02


def test_a_long_pause_is_not_taken_whole_and_the_next_shot_does_not_flash():
    sound = np.concatenate([trimmed("The bridge is open again."), silence(3)])
    ends = len(sound) / SAMPLE_RATE - 3
    edge = Edge(True, Span(ends - 0.4, ends - 0.2))
    assert ends < cut(edge, sound) < ends + 0.35
    assert cut(edge, sound, [ends - 0.1, ends + 0.15]) == round(ends + 0.15, 3)


def test_without_sound_the_cut_keeps_between_the_words():
    assert 2 < cut(Edge(True, Span(1, 2), Span(2.1, 3)), silence(0)) < 2.1
