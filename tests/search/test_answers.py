"""Questions get the archive's own sentences, with the real models, in archives of a few short stories."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.documents.metadata import Metadata
from analysis.text.reader import read
from analysis.timeline import Segment, StoryKind, Transcript
from ingest.models import Phase
from library import results
from library.edits import corrections
from library.publish import publish
from search import indexer, service
from search.answers import results as notices
from search.answers.merging import same_answer
from search.answers.question import question_of
from search.query.parser import parse
from search.results import Filters, SearchRequest
from tests.bulletins import BAKERY, analysed, bare_recording, embedded, ingested, stories_file, timed_words

FIRE = (
    "A fire has destroyed the old mill in Harwick. Investigators believe that a faulty heater started it. "
    "Twelve people were taken to hospital. The road past the mill stays closed."
)
HURT = "How many people were injured in the Harwick mill fire?"
CAUSE = "What caused the fire at the Harwick mill?"


def broadcast(name, text, turns=(), **metadata):
    recording = bare_recording(name)
    results.METADATA.save(recording, Metadata(**metadata))
    embedded(analysed(recording, timed_words(text), turns=turns))
    indexer.drain(wait=True)
    return recording


def texts(question, **filters):
    return [each.text for each in service.ask(question, Filters(**filters)).answers if not each.unlikely]


@pytest.fixture
def fire(archive):
    broadcast("bakery", BAKERY)
    return broadcast("fire", FIRE, [(1, 0, 4.45), (2, 4.5, 20)], source="HTV", date="2016-01-05T18:00")


def test_an_answer_is_verbatim_marked_and_placed(fire):
    answer = service.ask(CAUSE).answers[0]
    assert "faulty heater" in answer.text and not answer.uncertain
    assert answer.airing.sentence in FIRE and answer.airing.sentence.count(".") <= 2
    assert [part.text for turn in answer.airing.turns for part in turn if part.marked] == [answer.text]
    start, end = answer.airing.span
    assert answer.airing.sentence.split() == [word.text for word in timed_words(FIRE) if start <= word.start < end]


def test_letter_case_and_the_question_mark_change_nothing(fire):
    forms = (CAUSE, CAUSE.lower().rstrip("?"), f"  {CAUSE.upper()} ")
    assert len({service.ask(form).answers[0].confidence for form in forms}) == 1


@pytest.mark.parametrize("question", ["Who won the chess final?", "How much will it cost to rebuild the mill?"])
def test_what_the_archive_does_not_say_gets_no_answer(fire, question):
    found = service.ask(question)
    assert (found.answers, found.notice) == ([], notices.NO_ANSWER)


def test_one_answer_said_often_stands_once_beside_a_different_one(archive):
    for hour in range(10, 19):
        broadcast(f"at {hour}", FIRE, date=f"2016-01-05T{hour}:00")
    broadcast("late", FIRE.replace("Twelve", "Thirteen"), date="2016-01-05T23:00")
    answers = {each.text.split()[0]: each for each in service.ask(HURT).answers}
    assert {figure: len(each.repeats) for figure, each in answers.items()} == {"Twelve": 8, "Thirteen": 0}
    dates = [each.story.recording.date for each in answers["Twelve"].repeats]
    assert dates == sorted(dates)


@pytest.mark.parametrize(("later", "overtaken"), [("2016-01-05T23:00", ["12"]), ("2016-01-05", [])])
def test_a_count_that_a_later_story_changes_is_marked_so(archive, tmp_path, later, overtaken):
    first = "A fire at the old mill in Harwick has killed 12 people. Investigators believe that a heater started it."
    second = (
        "The toll from the fire at the old mill in Harwick has risen to 15. A heater is thought to have started it."
    )
    rows = {"text": first, "date": "2016-01-05T10:00"}, {"text": second, "date": later}
    ingested(stories_file(tmp_path / "wire.jsonl", *rows), phases=[Phase.READ])
    answers = service.ask("How many died in the Harwick mill fire?").answers
    assert sorted(each.text[:2] for each in answers) == ["12", "15"]
    assert [each.text[:2] for each in answers if each.overtaken] == overtaken
    assert [each.uncertain for each in answers] == [False, not overtaken]


def test_filters_choose_the_stories_and_the_moments(fire):
    broadcast("rival", FIRE.replace("a faulty heater", "a dropped cigarette"), source="Coast", date="2016-01-06")
    assert "cigarette" in "".join(texts(CAUSE, facets={"source": ["Coast"]}))
    assert "cigarette" not in "".join(texts(f"{CAUSE} source:HTV"))
    assert "heater" in "".join(texts(CAUSE, until="2016-01-05T18:00:30"))
    assert "heater" not in "".join(texts(CAUSE, since="2016-01-05T18:00:09", until="2016-01-05"))
    assert service.ask(CAUSE, Filters(since="2020")).notice == notices.NO_ANSWER_IN_FILTERS


def test_a_name_is_put_only_to_that_speaker_s_words(fire):
    corrections.rename_speaker(fire, "Speaker 2", "Ann Lee")
    indexer.drain(wait=True)
    airing = service.ask(CAUSE).answers[0].airing
    assert str(airing.credit) == "Ann Lee" and "destroyed" not in airing.sentence
    assert "Harwick" in "".join(texts("Where was the mill that burnt down?"))
    assert "Harwick" not in "".join(texts('Where was the mill that burnt down? speaker:"Ann Lee"'))


def test_a_speaker_can_be_asked_about_though_nobody_says_their_name(fire):
    corrections.rename_speaker(fire, "Speaker 2", "Ann Lee")
    rival = broadcast("rival", FIRE.replace("a faulty heater", "a dropped cigarette"), [(1, 0, 20)])
    corrections.rename_speaker(rival, "Speaker 1", "Tom Moss")
    indexer.drain(wait=True)
    assert "heater" in texts("What did Ann Lee say caused the mill fire?")[0]
    assert "cigarette" in texts("what did moss say caused the mill fire")[0]
    answer = service.ask("Who said that a heater was to blame for the fire?").answers[0]
    assert str(answer.airing.credit) == "Ann Lee" and "heater" in answer.text


def test_corrected_words_are_quoted_even_before_the_index_has_them(fire):
    twelve = next(word for word in timed_words(FIRE) if word.text == "Twelve")
    corrections.correct_words(fire, twelve.start, twelve.end, "Twelve", "Twenty")
    assert texts(HURT)[0].startswith("Twenty")


def test_a_teaser_answers_only_when_asked_for(fire):
    results.SEGMENTS.save(fire, [Segment(0, 20, StoryKind.TEASER)])
    publish(fire)
    indexer.drain(wait=True)
    assert not texts(CAUSE) and texts(CAUSE, adverts=True)


def test_a_text_and_speech_with_no_punctuation_answer_too(archive, tmp_path):
    ingested(stories_file(tmp_path / "wire.jsonl", {"id": "loaf", "text": BAKERY}), phases=[Phase.READ])
    broadcast("raw", FIRE.lower().replace(".", ""))
    assert "bread" in texts("What did the bakery win its prize for?")[0]
    assert "heater" in texts(CAUSE)[0]


def test_a_misremembered_quotation_still_finds_its_answer(fire):
    assert "heater" in texts('What caused the "Harwick mill fire"?')[0]


def test_other_languages_are_not_read_and_that_is_said(archive):
    recording = bare_recording()
    results.TRANSCRIPT.save(recording, Transcript(timed_words("El incendio de Harwick dejó doce heridos."), "es"))
    publish(recording)
    indexer.drain(wait=True)
    assert service.ask(HURT).notice.endswith(notices.ONLY_ENGLISH_READ)
    assert service.ask("¿Cuántos heridos dejó el incendio de Harwick?").notice == notices.NOT_ENGLISH
    assert service.ask(" ? source:HTV").notice == notices.NO_QUESTION


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("35", "thirty-five people", True),
        ("May 20th", "the 20th of May", True),
        ("Ada Okoro", "Ada Okorro", True),
        ("a heater", "the faulty heater", True),
        ("35 people", "36 people", False),
        ("$2 million", "$2 billion", False),
        ("arson", "not arson", False),
        ("Ann Lee", "Ann Moss", False),
    ],
)
def test_two_wordings_are_one_answer_only_if_they_agree(one, other, same):
    assert same_answer(one, other) == same_answer(other, one) == same


def test_filters_and_the_words_that_only_ask_are_not_looked_for():
    question = question_of(parse("How many ferries sank? speaker:Lee"))
    assert (question.text, question.wants) == ("How many ferries sank?", "number")
    assert "many" not in str(question.sought)


def test_the_results_of_how_many_neither_mark_nor_miss_many(fire):
    broadcast("crowds", "Many people came to the fair, and many more are expected.")
    found = service.search(SearchRequest("How many were taken to hospital?"))
    assert [each.story.recording for each in found.results] == [fire]
    assert service.search(SearchRequest("many people")).results[0].story.recording != fire


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.lists(st.text("aé東$.5😀", min_size=1, max_size=6), min_size=1, max_size=8))
def test_the_reader_scores_every_word_whatever_its_letters(words):
    (reading,) = read("What is it?", [words])
    assert all(reading.best_span(at, at + 1)[:2] == (at, at) for at in range(len(words)))
