from dataclasses import replace
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.stories.paragraphs import paragraphs
from analysis.text.sentences import sentences, transcript_of
from analysis.timeline import Evidence, Pictures, Shot, Span, Transcript
from tests.newscasts import FIRE, RATES, SPORT, WHALE, newscast


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from([FIRE, RATES, "Yes.", "No, never.", 2.0]), max_size=12))
def test_paragraphs_cover_a_story_and_start_at_sentences(parts):
    story, _ = newscast(*parts)
    found = paragraphs(story)
    assert (found[0].start, found[-1].end) == story.span
    assert all(before.end == after.start for before, after in pairwise(found))
    assert {each.start for each in found[1:]} <= {sentence[0].start for sentence in sentences(story.transcript)}
    assert all(end - start <= 40 for start, end in found)


def test_a_paragraph_starts_on_a_cut_in_the_pause_before_its_sentence():
    story, _ = newscast(FIRE, RATES, WHALE)
    cut = sentences(story.transcript)[4][0].start - 0.2
    story = replace(story, pictures=Pictures([Shot(0, cut), Shot(cut, story.span.end)]))
    assert [each.start for each in paragraphs(story)] == [0, cut]


def test_a_text_is_cut_at_its_own_breaks():
    first = f"{FIRE} {RATES}\n"
    text = f"{first}{WHALE} {SPORT} {FIRE}"
    found = paragraphs(Evidence(transcript_of(text), Span(0, len(text)), timed=False))
    assert found == [(0, len(first)), (len(first), len(text))]


def test_a_story_without_words_is_one_paragraph():
    assert paragraphs(Evidence(Transcript(), Span(5, 90))) == [(5, 90)]
