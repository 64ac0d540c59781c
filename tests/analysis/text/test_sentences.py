from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.text.sentences import MAX_SENTENCE_WORDS, sentences, transcript_of
from analysis.timeline import Evidence, Span, Transcript, Word, join_words


def cut(text):
    return [join_words(sentence) for sentence in sentences(transcript_of(text))]


def test_abbreviations_and_initials_do_not_end_a_sentence():
    assert cut('Dr. J. Smith left the U.S. on Monday. "Why?" he asked.\nA heading\nNo.') == [
        "Dr. J. Smith left the U.S. on Monday.",
        '"Why?" he asked.',
        "A heading",
        "No.",
    ]


def test_chinese_is_cut_and_joined_without_spaces():
    assert cut("渡轮出发了。没有人受伤。") == ["渡轮出发了。", "没有人受伤。"]


def test_unpunctuated_words_are_cut_at_their_longest_pause():
    words = [Word("word", n * 0.3 + (n >= 25), n * 0.3 + 0.3 + (n >= 25)) for n in range(70)]
    assert [len(sentence) for sentence in sentences(Transcript(words))] == [25, 45]


@settings(derandomize=True, deadline=None)
@given(st.text("ab A.?\n,。中", max_size=600), st.integers(0, 600))
def test_no_word_is_lost_or_doubled_by_sentences_or_by_adjoining_spans(text, edge):
    transcript = transcript_of(text)
    found = sentences(transcript)
    assert [word for sentence in found for word in sentence] == transcript.words
    assert all(0 < len(sentence) <= MAX_SENTENCE_WORDS for sentence in found)
    whole = Evidence(transcript, Span(0, 601))
    assert whole.during(0, edge).transcript.words + whole.during(edge, 601).transcript.words == transcript.words
