from dataclasses import replace

from analysis.captions.read import transcript_of_cues
from analysis.stories.speakers.identify import identify_speakers
from analysis.timeline import Evidence, Passage, Pictures, ScreenText, Span, Transcript, Voices
from tests.newscasts import FIRE, GREETING, RATES, WHALE, newscast

QUOTE = "We lost everything that we had in one night, and we do not know where to go."
REPORT = [
    (1, f"{GREETING} We begin with a fire. Tom Okafor has the story."),
    (2, FIRE),
    (3, QUOTE),
    (2, "The street remains closed. Tom Okafor, CBS News, Portland."),
    (1, RATES),
]


def cast_of(evidence):
    return [(speaker.name, speaker.role) for speaker in identify_speakers(evidence).speakers]


def with_banner(evidence, text, start):
    return replace(evidence, pictures=Pictures([], [ScreenText(text, start + 0.5, start + 4, "name")]))


def test_greetings_and_sign_offs_give_names_and_roles():
    evidence, _ = newscast(*REPORT)
    assert cast_of(evidence) == [("Helen Marsh", "anchor"), ("Tom Okafor", "reporter"), ("", "soundbite")]


def test_a_name_banner_names_the_voice_under_it():
    evidence, starts = newscast(*REPORT)
    assert cast_of(with_banner(evidence, "MARIA MCBRIDE | WAREHOUSE OWNER", starts[2]))[2][0] == "Maria McBride"


def test_a_banner_gives_the_spelling_of_a_misheard_name():
    evidence, starts = newscast(*REPORT)
    assert cast_of(with_banner(evidence, "Thom Okafore", starts[1]))[1][0] == "Thom Okafore"


def test_a_banner_does_not_name_a_voice_that_talks_about_the_person_or_holds_no_name():
    evidence, _ = newscast((1, f"Maria McBride owned the building. {FIRE}"))
    assert cast_of(with_banner(evidence, "MARIA MCBRIDE", 5)) == [("", "")]
    assert cast_of(with_banner(evidence, "RESCUES NEIGHBOR", 5)) == [("", "")]


def test_a_voice_with_two_names_gets_neither():
    evidence, _ = newscast((1, f"I'm Helen Marsh. {FIRE} I'm Peter Jones. {RATES}"))
    assert cast_of(evidence)[0][0] == ""


def test_a_guest_who_answers_questions_is_an_interviewee():
    evidence, _ = newscast(
        (1, f"{GREETING} Joining us now is marine biologist Susan Park. What have you found?"),
        (2, WHALE),
        (1, "How did you find it?"),
        (2, "We listened to the ocean for three years, with microphones on the sea floor."),
    )
    assert cast_of(evidence) == [("Helen Marsh", "anchor"), ("Susan Park", "interviewee")]


def test_caption_marks_stand_in_for_turns():
    lines = [
        f">>> {GREETING} {RATES}",
        f">> Reporter: {FIRE}",
        f">> {QUOTE}",
        ">> Reporter: Tom Okafor, CNN, Portland.",
    ]
    captions = transcript_of_cues(Passage(text, 15 * row, 15 * row + 15) for row, text in enumerate(lines))
    evidence = Evidence(captions, Span(0, 60))
    assert cast_of(evidence) == [("Helen Marsh", "anchor"), ("Tom Okafor", "reporter"), ("", "soundbite")]
    assert [turn.speaker for turn in identify_speakers(evidence).turns] == [1, 2, 3, 2]


def test_one_person_whose_name_the_captioner_spells_in_two_ways_is_one_speaker():
    names = ["Fredricka Marsh", "Fredericka Marsh", "Fredricka Marsh"]
    lines = [f">>> {RATES} I'm {name}." for name in names]
    captions = transcript_of_cues(Passage(text, 15 * row, 15 * row + 15) for row, text in enumerate(lines))
    assert cast_of(Evidence(captions, Span(0, 45))) == [("Fredricka Marsh", "anchor")]


def test_no_turn_runs_on_across_a_mark_of_the_captioners():
    lines = [f">>> {GREETING}", f">> {QUOTE}", f">> {WHALE}", f">>> {RATES}"]
    captions = transcript_of_cues(Passage(text, 15 * row, 15 * row + 15) for row, text in enumerate(lines))
    turns = identify_speakers(Evidence(captions, Span(0, 60))).turns
    assert turns
    assert not any(turn.start < mark.at < turn.end for turn in turns for mark in captions.marks)


def test_a_silent_recording_has_no_speakers():
    assert identify_speakers(Evidence(Transcript(), Span(0, 10))) == Voices()
