from dataclasses import replace

import pytest

from analysis.pretrained.seq2seq import Written
from analysis.summaries.abstractive.faithfulness import support
from analysis.summaries.abstractive.source_words import Source
from analysis.summaries.describe import describe_all, draft
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.titles.headlines import HeadlineRanker
from analysis.summaries.titles.tidying import LONGEST
from analysis.timeline import Pictures, ScreenText, StoryKind

STORY = [
    "Police arrested a banker in Leeds on Monday.",
    "The banker allegedly stole 40 paintings from twenty five museums.",
    "The museums did not call the insurers.",
    "Senator Hale says the governor wasted the money.",
    "General Motors won a contest on the main stage.",
    "If the vote fails, the library closes.",
    "The Boston Daily News obtained a recording of the crash.",
    "Lawyers want to postpone the trial.",
    "Haifa, a port city, is calm.",
]


def describe(story, title=""):
    return describe_all([story], titles=[title])[0]


def with_banner(story, text, start=1.0, end=20.0):
    return replace(story, pictures=Pictures(screen_text=[ScreenText(text, start, end, "headline")]))


def lead_title(story):
    return draft(story).title


def test_the_lead_title_skips_the_greeting(flood):
    assert lead_title(flood).startswith("Heavy rain has flooded the town of Millbrook")


@pytest.mark.parametrize(
    "opening",
    [
        "LEEDS (AP) — A",
        "(CNN)A",
        "And finally, a",
        "We begin tonight in Leeds, where a",
        "Breaking news: a",
        "Checking other top stories, 24 minutes past the hour, a",
        "New at six o'clock, a",
    ],
)
def test_datelines_and_lead_ins_are_no_part_of_a_title(written, opening):
    assert lead_title(written(f"{opening} fire has gutted the town hall.")) == "A fire has gutted the town hall"


def test_a_story_with_no_words_has_an_empty_title(written):
    assert describe(written("")).title == ""


def test_words_without_case_or_punctuation_make_a_title_of_sane_length(spoken):
    text = "the city council voted last night to close two schools parents said they would fight the plan in court " * 4
    title = lead_title(spoken(text))
    assert title.startswith("The city council voted")
    assert len(title) <= LONGEST


def test_chinese_is_titled_at_a_comma_with_no_model(written):
    story = written(
        "北京今天下了入冬以来最大的一场雪，多条高速公路因此关闭，数百个航班被取消，学校也宣布停课一天。市民排队买菜。",
        "zh",
    )
    assert describe(story).title == "北京今天下了入冬以来最大的一场雪，多条高速公路因此关闭…"


def test_a_banner_takes_its_case_from_the_story(flood):
    described = describe(with_banner(flood, "BREAKING NEWS: RIVER ASH FLOODS MILLBROOK"))
    assert (described.title, described.title_origin) == ("River Ash floods Millbrook", "banner")


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [("THE EVENING REPORT", 1, 20), ("COMING UP: RAIN IN MILLBROOK", 1, 20), ("RAIN HITS MILLBROOK", -20, 2)],
)
def test_a_banner_that_is_not_this_storys_headline_is_passed_over(flood, text, start, end):
    assert draft(with_banner(flood, text, start, end)).title_origin == "lead"


def test_a_given_title_is_kept(flood):
    described = describe(flood, "MY OWN title.")
    assert (described.title, described.title_origin) == ("MY OWN title.", "given")


def test_news_gets_a_generated_headline_unless_it_has_a_title_and_an_advert_does_not(flood):
    kinds = [StoryKind.NEWS, StoryKind.COMMERCIAL, StoryKind.NEWS]
    described = describe_all([flood] * 3, kinds, ["", "", "Flood"])
    assert [one.title_origin for one in described] == ["generated", "lead", "given"]
    assert "Millbrook" in described[0].title


@pytest.mark.parametrize(
    "text", ["Heavy rain floods the town of", "Rain, flood, Millbrook", "Heavy rain floods Boston"]
)
def test_a_broken_or_invented_headline_loses_to_a_sound_one(flood, text):
    proposed = [Written(text, -0.1, True), Written("Mayor Declares Emergency in Millbrook", -0.9, True)]
    assert (
        HeadlineRanker(AnalysedStory(flood), replace(draft(flood), title="")).winner(proposed, -1)
        == "Mayor declares emergency in Millbrook"
    )


@pytest.mark.parametrize(
    ("claim", "sentence"),
    [
        ("Banker arrested in Leeds", 0),
        ("Banker allegedly stole paintings from 25 museums", 1),
        ("Hale says governor wasted money", 3),
        ("GM wins contest", 4),
        ("Lawyers want to postpone trial", 7),
    ],
)
def test_a_faithful_claim_is_traced_to_its_sentence(claim, sentence):
    assert support(Source(STORY), claim)[0] == sentence


@pytest.mark.parametrize(
    "claim",
    [
        "Banker arrested in York",
        "Banker allegedly stole 50 paintings",
        "Banker allegedly stole 40 museums",
        "The banker stole 40 paintings",
        "A banker arrested the police",
        "The museums called the insurers",
        "Police did not arrest a banker",
        "The governor wasted the money",
        "General Motors won the stage",
        "The library closes",
        "Recording of crash in Boston",
        "General Motors arrested",
        "Lawyers postponed the trial",
        "Haifa's port city is calm",
    ],
)
def test_a_claim_that_the_story_does_not_make_has_no_support(claim):
    assert support(Source(STORY), claim) == []


def test_what_is_said_of_one_thing_is_not_claimed_of_another_named_elsewhere():
    story = ["The tax passed in May.", "Few people noticed.", "The delay to the railway is a disgrace."]
    assert not support(Source(story), "The tax is a disgrace")
    assert support(Source(story), "The delay is a disgrace")


def chosen(story, *titles):
    """Of headlines that the model likes less and less."""
    proposed = [Written(title, -0.1 - 0.3 * place, True) for place, title in enumerate(titles)]
    return HeadlineRanker(AnalysedStory(story), replace(draft(story), title="")).winner(proposed, -1)


def test_a_headline_stitched_from_two_sentences_passes_only_if_the_story_implies_it(flood):
    assert chosen(flood, "Volunteers in Millbrook flood the railway bridge") == ""
    assert chosen(flood, "River Ash burst its banks in Millbrook") == "River Ash burst its banks in Millbrook"


def test_a_number_is_not_given_to_another_verb(spoken):
    story = spoken("One person was killed and 11 wounded when a bomber attacked a restaurant in Kabul.")
    assert chosen(story, "Bomber kills 11 in Kabul", "Bomber kills one in Kabul") == "Bomber kills one in Kabul"


def test_nothing_is_cut_from_the_middle_of_a_spoken_lead(spoken):
    text = (
        "A break in the weather has search teams scrambling to find more victims and the fuselage of the lost "
        "airliner, which went down on Sunday."
    )
    assert text.startswith(lead_title(spoken(text)).rstrip("…"))


def test_a_reporter_is_not_the_news(spoken):
    story = spoken(
        "Ana Ruiz is outside the burnt town hall in Leeds. Ana, what happened? Fire gutted the town hall overnight."
    )
    assert chosen(story, "Ana Ruiz is outside the burnt town hall", "Fire gutted the town hall").startswith("Fire")
    assert lead_title(story) == "Fire gutted the town hall overnight"


def test_a_captioners_slip_counts_against_a_headline(spoken):
    def headline(place):
        story = spoken(f"Police arrested ten protesters at the {place} on Monday. The station has reopened.")
        return chosen(
            story, f"Police arrested ten protesters at the {place}", "Police arrested ten protesters on Monday"
        )

    assert headline("station") == "Police arrested ten protesters at the station"
    assert headline("Stashn") == "Police arrested ten protesters on Monday"


def test_a_title_in_the_first_person_is_a_quotation(spoken):
    assert lead_title(spoken('I never saw a "ghost" in that old house.')) == "“I never saw a 'ghost' in that old house”"
