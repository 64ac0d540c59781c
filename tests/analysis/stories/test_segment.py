from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.captions.read import transcript_of_cues
from analysis.stories.segment import segment
from analysis.text.sentences import transcript_of
from analysis.timeline import (
    Evidence,
    Mark,
    Passage,
    Pictures,
    ScreenText,
    Segment,
    Shot,
    Span,
    Transcript,
    Word,
    join_words,
)
from tests.newscasts import ADVERTS, FIRE, GREETING, RATES, SPORT, TEASER, WEATHER, WHALE, newscast

MORE_FIRE = (
    "Fire crews stayed at the warehouse all morning to damp down the smoking ruins. "
    "The injured firefighters were taken to hospital, and two of them have since gone home. "
    "The owner of the warehouse says that he will rebuild it."
)


def starts_of(evidence):
    return [each.start for each in segment(evidence)]


def changed(evidence, **fields):
    return replace(evidence, transcript=replace(evidence.transcript, **fields))


def test_a_bulletin_is_cut_into_its_items_and_the_greeting_joins_the_first():
    evidence, starts = newscast(GREETING, FIRE, RATES, WHALE, "Thanks for watching. Good night.")
    assert starts_of(evidence) == [0, starts[2], starts[3]]


def test_words_without_case_or_punctuation_are_cut_in_the_same_places():
    evidence, starts = newscast(FIRE, RATES, WHALE)
    bare = [word._replace(text=word.text.lower().strip(".,")) for word in evidence.transcript.words]
    assert starts_of(changed(evidence, words=bare)) == starts


def test_a_sign_off_that_lost_its_full_stop_stays_with_its_story():
    evidence, starts = newscast(f"{FIRE} Tom Okafor CBS News", 1.6, WEATHER)
    assert starts_of(evidence) == starts


def test_a_single_report_stays_whole():
    evidence, _ = newscast(FIRE, MORE_FIRE)
    assert segment(evidence) == [Segment(*evidence.span)]


def test_each_story_gets_its_kind():
    evidence, starts = newscast(FIRE, TEASER, 3.0, ADVERTS, 3.0, f"Welcome back. {RATES}", SPORT, WEATHER)
    found = segment(evidence)
    assert [each.kind for each in found] == ["news", "teaser", "commercial", "news", "sport", "weather"]
    assert [each.start for each in found] == starts


def test_news_about_prices_and_shops_is_not_hidden_as_an_advert():
    shopping = (
        "Retailers cut their prices by up to half this weekend after a poor holiday season. "
        "Analysts say that shoppers spent four percent less than last year, despite offers of free delivery."
    )
    assert {each.kind for each in segment(newscast(FIRE, shopping, WHALE)[0])} == {"news"}


def test_a_promise_before_a_real_story_does_not_hide_it():
    evidence, _ = newscast(RATES, "Coming up, the price of coffee. But first, a fire has destroyed a warehouse.", WHALE)
    assert "teaser" not in {each.kind for each in segment(evidence)}


def test_the_captioners_marks_overrule_the_words():
    evidence, starts = newscast(FIRE, MORE_FIRE)
    assert starts_of(changed(evidence, marks=[Mark("story", at) for at in starts])) == starts


def test_a_new_banner_after_black_cuts_where_the_words_alone_would_not():
    evidence, (_, second) = newscast(FIRE, 1.0, "Schools close early today. Parents are asked to come by two o'clock.")
    cut, end = second - 0.4, evidence.span.end
    pictures = Pictures(
        [Shot(0, cut), Shot(cut, end, entry="black")],
        [ScreenText("WAREHOUSE FIRE", 1, cut, "headline"), ScreenText("SCHOOLS CLOSE", second + 1, end, "headline")],
    )
    assert starts_of(replace(evidence, pictures=pictures)) == [0, cut]


def test_minutes_of_silence_belong_to_neither_story():
    evidence, starts = newscast(FIRE, 120.0, RATES)
    first, silence, second = segment(evidence)
    assert (silence.kind, second.start) == ("other", starts[1])
    assert first.end < starts[1] - 110


def test_an_advert_does_not_swallow_the_half_hour_of_silence_after_it():
    evidence, _ = newscast(f"{FIRE} We'll be right back.", 3.0, ADVERTS, 1800.0)
    assert [each.kind for each in segment(evidence)] == ["news", "commercial", "other"]


def captioned(*cues):
    """Each cue is a text, or the seconds of a gap."""
    passages, now = [], 0.0
    for cue in cues:
        if isinstance(cue, str):
            passages.append(Passage(cue, now, now + len(cue) / 15))
        now = passages[-1].end if isinstance(cue, str) else now + cue
    evidence = Evidence(transcript_of_cues(passages), Span(0, now))
    return [
        (each.kind, join_words(evidence.during(each.start, each.end).transcript.words)) for each in segment(evidence)
    ]


def live(*stories):
    return [f">>> {story.upper()}" for story in stories]


def test_mixed_case_among_live_capitals_is_a_break_from_its_very_first_word():
    advert = "My grandfather came here with nothing but a map. He walked for days, and so can you. Find your own story."
    found = captioned(*live(FIRE, WHALE + " BUT FIRST, A LOOK AT"), advert, *live(RATES))
    (hidden,) = (text for kind, text in found if kind == "commercial")
    assert hidden.endswith(advert)
    assert "whale" not in hidden


def test_a_whole_programme_in_mixed_case_after_live_capitals_is_no_break():
    found = captioned(*live(FIRE, RATES) * 20, *[WHALE, MORE_FIRE] * 12)
    assert "commercial" not in dict(found)


def test_a_gap_in_the_captions_and_the_adverts_after_it_are_one_break():
    found = captioned(*live(FIRE, TEASER), 120, ADVERTS, 3, *live(RATES))
    assert [kind for kind, _ in found] == ["news", "teaser", "commercial", "news"]


def test_a_gap_in_subtitles_that_show_no_sign_of_breaks_is_not_called_one():
    assert [kind for kind, _ in captioned(FIRE, 120, WHALE)] == ["news", "other", "news"]


@pytest.mark.parametrize(
    ("last_words", "kind"),
    [
        ("Why did the mayor sell the town's only bridge? We'll ask him.", "teaser"),
        ("The mayor has sold the town's only bridge for a million dollars. We'll be right back.", "news"),
    ],
)
def test_a_short_piece_before_a_break_is_a_teaser_if_it_hints_at_more(last_words, kind):
    assert captioned(*live(FIRE, last_words), 120, *live(RATES))[1][0] == kind


def test_a_stations_promotion_of_itself_is_a_teaser():
    promotion = "Be sure to tune in at eleven tonight for the stories that matter to you, from the team that you trust."
    assert [kind for kind, _ in captioned(*live(FIRE, promotion, RATES))] == ["news", "teaser", "news"]


def test_a_brief_item_that_only_sounds_like_a_promotion_stays_news():
    brief = "Fighting broke out in eastern Ukraine on Monday. The president said that the hard work starts now."
    assert {kind for kind, _ in captioned(*live(FIRE, brief, RATES))} == {"news"}


def test_the_headlines_that_open_a_programme_are_teasers():
    headlines = (
        "A warehouse full of furniture burns to the ground overnight.",
        "A rare whale is seen at last, off the coast of Oregon. The news starts right now.",
    )
    assert [kind for kind, _ in captioned(*live(*headlines, FIRE, WHALE))] == ["teaser", "news", "news"]


def test_banter_between_two_stories_is_chat():
    banter = (
        "Well, good morning to you both. Did you have a nice weekend? Oh, it was lovely, thank you. "
        "You look great. Thanks, so do you. It's good to have you back with us. It's good to be back."
    )
    assert [kind for kind, _ in captioned(*live(FIRE, banter, RATES))] == ["news", "chat", "news"]


@pytest.mark.parametrize(
    "said",
    [
        "Okay, shall we start? Yeah, sure. Did everyone get the agenda? I think so. Good. Thanks for coming.",
        "How did you two meet? Oh, at a dance. He trod on my foot, you know. Did he really? He did, yes.",
        "Tonight the council meets to decide the future of the old pier. What will it mean for the town's traders?",
    ],
)
def test_a_meeting_an_interview_or_a_short_clip_is_not_hidden(said):
    assert {each.kind for each in segment(newscast(said)[0])} == {"news"}


def test_no_part_of_a_written_text_is_hidden():
    text = "\n".join([FIRE, TEASER, ADVERTS, RATES])
    found = segment(Evidence(transcript_of(text, "en"), Span(0, len(text)), timed=False))
    assert {each.kind for each in found} == {"news"}


def test_a_video_without_words_is_cut_by_its_banners():
    banners = [
        ScreenText(text, at, at + 15, "headline") for text, at in (("FLOOD", 0), ("FLOOD TOLL", 16), ("VOTE", 32))
    ]
    assert starts_of(Evidence(Transcript(), Span(0, 50), pictures=Pictures([], banners))) == [0, 32]


def test_a_text_is_cut_only_between_its_paragraphs():
    text = "\n".join([FIRE, RATES, WHALE])
    evidence = Evidence(transcript_of(text, "en"), Span(0, len(text)), timed=False)
    assert starts_of(evidence) == [0, text.index(RATES), text.index(WHALE)]


def test_speech_in_another_language_is_never_hidden():
    evidence, _ = newscast(FIRE, TEASER, ADVERTS)
    assert {each.kind for each in segment(changed(evidence, language="de"))} == {"news"}


@pytest.mark.parametrize("timed", [True, False])
@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Thanks.", "Coming", "up", "fire", "Buy", "now!", "♪", "中", "?"]),
            st.sampled_from([0, 0, 0.2, 4, 90]),
            st.sampled_from(["", "", "", "story", "speaker", "paragraph"]),
        ),
        max_size=60,
    ),
    st.booleans(),
)
def test_segments_cover_any_recording_in_order(timed, spoken, approximate):
    words, marks, now = [], [], 0.0
    for text, pause, mark in spoken:
        words.append(Word(text, now + pause, now + pause + 0.3))
        marks += [Mark(mark, now + pause)] if mark else []
        now = words[-1].end
    found = segment(Evidence(Transcript(words, "en", marks=marks, approximate=approximate), Span(0, now + 1), timed))
    assert (found[0].start, found[-1].end) == (0, now + 1)
    assert all(before.end == after.start for before, after in pairwise(found))
    assert all(each.start < each.end for each in found)
