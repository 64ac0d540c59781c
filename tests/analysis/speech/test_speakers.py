import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.pretrained.voice_encoder import l2_normalise
from analysis.speech.diarisation import BLOCK_PHRASES, SpeechPhrase, cluster_speakers, diarise, split_into_phrases
from analysis.timeline import Span, Word
from studio.voices import SAMPLE_RATE, say, silence

LINES = [
    ("linda", "The council voted last night to close the old bridge for repairs."),
    ("john", "Drivers will have to go eleven miles around by the north road."),
    ("linda", "The work is expected to last until the end of next summer."),
    ("john", "Shops on both banks say that they will lose half of their trade."),
]


@pytest.fixture(scope="module")
def conversation():
    """Returns the sound, each line's span, and its words, evenly spaced."""
    parts, spans, words = [silence(1)], [], []
    for voice, text in LINES:
        start = sum(map(len, parts)) / SAMPLE_RATE
        parts.append(say(text, voice))
        spans.append(Span(start, start + len(parts[-1]) / SAMPLE_RATE - 0.3))
        edges = np.linspace(*spans[-1], text.count(" ") + 2).tolist()
        words.append([Word(*word) for word in zip(text.split(), edges, edges[1:], strict=False)])
    return np.concatenate(parts), spans, words


def test_two_voices_are_told_apart_however_the_sound_is_chunked(conversation):
    samples, spans, lines = conversation
    words, shares = [word for line in lines for word in line], []
    turns = diarise([samples], words, shares.append)
    assert turns == [(speaker, *span) for speaker, span in zip((1, 2, 1, 2), spans, strict=True)]
    assert diarise(np.array_split(samples, 97), words) == turns
    assert shares[-1] == 1


def test_speech_that_was_not_recognised_still_has_its_speaker(conversation):
    samples, spans, lines = conversation
    turns = diarise([samples], lines[0] + lines[1] + lines[3], gaps=[spans[2]])
    assert [turn.speaker for turn in turns] == [1, 2, 1, 2]


def test_one_voice_is_one_speaker(conversation):
    samples, _, lines = conversation
    assert {turn.speaker for turn in diarise([samples], lines[0] + lines[2])} == {1}


def test_no_words_give_no_turns_and_words_past_the_end_of_the_sound_do_no_harm():
    assert diarise([silence(2)], []) == []
    assert diarise([silence(1)], [Word("late", 5, 6)]) == [(1, 5, 6)]


def test_a_speaker_keeps_one_number_across_the_blocks_of_a_long_recording():
    chance = np.random.default_rng(0)
    truth = np.repeat(chance.integers(0, 6, 3 * BLOCK_PHRASES // 5), 5)
    prints = l2_normalise(
        l2_normalise(chance.normal(size=(6, 256)))[truth] + chance.normal(0, 0.025, (len(truth), 256))
    )
    labels = cluster_speakers([SpeechPhrase(3 * at, 3 * at + 2.5, True) for at in range(len(truth))], prints)
    assert len(set(labels)) == len(set(zip(labels, truth, strict=True))) == 6


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 2), st.floats(0.05, 1), st.sampled_from(["so", "so,", "So."])), max_size=80))
def test_phrases_are_in_order_and_hold_every_word_whole(spoken):
    words = []
    for pause, length, text in spoken:
        start = (words[-1].end if words else 0) + pause
        words.append(Word(text, start, start + length))
    phrases = split_into_phrases(words)
    edges = [edge for phrase in phrases for edge in (phrase.start, phrase.end)]
    assert edges == sorted(edges)
    assert all(any(start <= word.start and word.end <= end for start, end, _ in phrases) for word in words)
