from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.summaries.describe import draft
from analysis.summaries.extractive.skim import skim, skim_all
from analysis.summaries.scoring.prosody import measure_prosody
from analysis.timeline import Evidence, Pictures, Shot, Span, Transcript, Turn, Voices, Word, join_words, starting_in

RATE = 16_000


def length(spans):
    return sum(end - start for start, end in spans)


def heard(story, spans):
    return " / ".join(join_words(starting_in(story.transcript.words, *span)) for span in spans)


def voice(pitch, level, seconds=3.0):
    """A buzz with harmonics, and a second of silence."""
    phase = 2 * np.pi * pitch * np.arange(int(seconds * RATE)) / RATE
    return np.append(level * sum(np.sin(n * phase) / n for n in range(1, 6)), np.zeros(RATE)).astype(np.float32)


@pytest.mark.parametrize("seconds", [6, 10, 15, 22, 30])
def test_a_skim_lasts_what_was_asked_and_cuts_only_in_pauses(flood, seconds):
    spans = skim(draft(flood), seconds)
    assert length(spans) == pytest.approx(seconds, rel=0.1)
    assert spans == sorted(spans)
    assert not any(word.start < edge < word.end for word in flood.transcript.words for span in spans for edge in span)


@pytest.mark.parametrize("query", ["", "collapsed"])
@pytest.mark.parametrize("seconds", [2, 3, 5, 8, 11, 14, 17])
def test_no_piece_opens_on_an_unexplained_pronoun_or_ends_on_a_stray_word(spoken, seconds, query):
    story = spoken(
        "It is a mess. A crane has fallen on a school in Bristol. It collapsed at noon. After the last of the children "
        "had been led out of the building, engineers began to cut the crane up. They will work all night. And the"
    )
    for span in skim(draft(story), seconds, query):
        assert heard(story, [span]).startswith(("A crane", "After the last"))
        assert heard(story, [span]).endswith(".")


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.floats(0, 1), st.integers(3, 20))
def test_a_piece_holds_whole_sentences_even_where_the_words_have_no_pauses(flood, offset, seconds):
    words = [Word(word.text, offset + at / 3, offset + (at + 1) / 3) for at, word in enumerate(flood.transcript.words)]
    story = Evidence(Transcript(words, "en"), Span(0, words[-1].end))
    for span in skim(draft(story), seconds):
        assert heard(story, [span])[0].isupper()
        assert heard(story, [span])[-1] in ".,"


def test_too_short_a_time_still_gives_one_whole_phrase(flood):
    (span,) = skim(draft(flood), 1)
    assert heard(flood, [span]).startswith("Heavy rain has flooded the town of Millbrook,")


def test_too_long_a_time_gives_the_whole_story(flood):
    assert heard(flood, skim(draft(flood), 600)) == join_words(flood.transcript.words)


def test_a_query_draws_the_skim_to_its_words(flood):
    described = draft(flood)
    assert "soup" not in heard(flood, skim(described, 10))
    assert "soup" in heard(flood, skim(described, 10, "soup"))


def test_footage_is_worth_more_than_the_studio_and_no_piece_flashes_another_shot(flood):
    plain = draft(flood)
    cut = plain.sentences[2].start - 0.05
    shots = [Shot(0, cut, 1.0, setting=1), Shot(cut, flood.span.end, cut + 1)]
    filmed = draft(replace(flood, pictures=Pictures(shots)))
    before, after = (next(phrase for phrase in one.phrases if phrase.sentence == 2) for one in (plain, filmed))
    assert after.score > before.score
    assert after.start == pytest.approx(cut, abs=0.01)


def test_several_stories_share_one_skim(flood, spoken):
    other = spoken("The city council has voted to close two schools. Parents plan to fight the decision in court.", 100)
    parts = skim_all([draft(flood), draft(other)], 15)
    assert all(parts)
    assert sum(map(length, parts)) == pytest.approx(15, rel=0.1)


def test_a_text_has_no_skim(interview):
    assert skim(draft(interview), 10) == []


def test_delivery_is_measured_against_each_speakers_own_habit():
    samples = np.concatenate([voice(pitch, 0.1) for pitch in (100, 100, 130, 220, 220, 220)])
    words = [Word("Word.", 4.0 * at, 4.0 * at + 3) for at in range(6)]
    voices = Voices([Turn(1, 0, 12), Turn(2, 12, 24)])
    pitches = [one.pitch for one in measure_prosody(np.array_split(samples, 7), Transcript(words), voices)]
    assert pitches[2] > 1
    assert pitches[3:] == pytest.approx([0, 0, 0], abs=0.1)


def test_without_words_the_skim_finds_the_emphatic_stretch():
    samples = np.concatenate([voice(170, 0.3) if at == 2 else voice(120, 0.05) for at in range(8)])
    story = Evidence(Transcript(), Span(0, 32), prosody=measure_prosody([samples], Transcript(), Voices()))
    assert skim(draft(story), 4) == [pytest.approx((8, 12), abs=0.2)]


def test_silence_and_no_sound_have_no_delivery():
    assert (
        measure_prosody([np.zeros(RATE, np.float32)], Transcript(), Voices())
        == measure_prosody([], Transcript(), Voices())
        == []
    )
