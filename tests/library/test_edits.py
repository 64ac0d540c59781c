import pytest

from analysis.timeline import Origin
from library import edits, overlay
from library.models import Outbox
from library.refs import story_by_ref
from library.view import View
from tests.bulletins import analysed, bare_recording, timed_words

TEXT = "Mayor Cory Buckner opened the bridge today. Buckner's staff cheered. Rain is expected in the north tonight."


@pytest.fixture
def recording(archive):
    turns = [(1, 0, 3.4), (2, 3.5, 4.9), (3, 5, 8.4)]
    return analysed(bare_recording(), timed_words(TEXT), cuts=[5.0], turns=turns)


def words(recording):
    return [word for story in recording.stories.all() for part in story.paragraphs.all() for word in part.words]


def text(recording):
    return " ".join(word.text for word in words(recording))


def speakers(recording):
    voices = View(recording).evidence.voices
    names = {speaker.number: overlay.speaker_label(speaker) for speaker in voices.speakers}
    return [names[turn.speaker] for turn in voices.turns]


def test_a_corrected_word_keeps_its_time_and_says_who_changed_it(recording):
    edit = edits.correct_words(recording, 0.5, 1.4, "Cory Buckner", "Cory Booker", "ana")
    assert words(recording)[2] == ("Booker", 1.0, 1.4, 1.0, Origin.CORRECTED)
    assert words(recording)[1].origin == Origin.RECOGNISED
    assert edit.author == "ana"


def test_a_correction_rewrites_only_its_own_story(recording):
    Outbox.objects.all().delete()
    edits.correct_words(recording, 1.0, 1.4, "Buckner", "Booker")
    assert list(Outbox.objects.values_list("story_id", flat=True)) == [recording.stories.first().id]


def test_a_correction_of_words_that_someone_has_changed_is_refused(recording):
    edits.correct_words(recording, 1.0, 1.4, "Buckner", "Booker", "ana")
    with pytest.raises(edits.EditConflict, match="Booker"):
        edits.correct_words(recording, 1.0, 1.4, "Buckner", "Brooker", "ben")
    assert "Cory Booker" in text(recording)


def test_edits_survive_an_analysis_that_hears_and_cuts_differently(recording):
    edits.correct_words(recording, 1.0, 1.4, "Buckner", "Booker")
    edits.retitle(recording, 5.0, "", "Wet night ahead")
    edits.set_kind(recording, 5.0, "news", "weather")
    edits.rename_speaker(recording, "Speaker 3", "Ida Lund")
    edits.add_note(recording, 6.0, "check the forecast", ["weather"])
    again = timed_words(TEXT.replace("Cory Buckner", "Cory Bucker"), start=0.1)
    analysed(recording, again, cuts=[5.1], turns=[(1, 0, 5), (2, 5.1, 8.5)])
    assert "Mayor Cory Booker opened" in text(recording)
    assert [(story.title, story.kind) for story in recording.stories.all()][1] == ("Wet night ahead", "weather")
    assert speakers(recording) == ["Speaker 1", "Ida Lund"]
    assert recording.notes.get().tags == ["weather"]


def test_a_correction_of_lagging_captions_follows_its_words_when_they_are_aligned(archive):
    recording = analysed(bare_recording(), timed_words(TEXT, start=6.0), approximate=True)
    edits.correct_words(recording, 7.0, 7.4, "Buckner", "Booker")
    analysed(recording, timed_words(TEXT))
    assert text(recording) == TEXT.replace("Cory Buckner", "Cory Booker")


def test_a_name_is_replaced_everywhere_and_one_undo_brings_it_back(recording):
    other = analysed(bare_recording("other"), timed_words('They asked "BUCKNER," not Bucknerson.'))
    made = edits.replace_everywhere("buckner", "Booker")
    assert text(recording) == TEXT.replace("Buckner", "Booker")
    assert text(other) == 'They asked "Booker," not Bucknerson.'
    edits.undo(made[0].batch)
    assert text(recording) == TEXT


def test_an_undo_does_not_pull_the_ground_from_under_a_later_correction(recording):
    first = edits.correct_words(recording, 1.0, 1.4, "Buckner", "Brooker")
    edits.correct_words(recording, 1.0, 1.4, "Brooker", "Booker")
    with pytest.raises(edits.BadEdit, match="corrected again"):
        edits.undo(first.batch)


def test_stories_split_and_merge_and_an_old_ref_leads_to_the_story_that_is_there_now(recording):
    second = recording.stories.last().ref
    edits.merge_with_previous(recording, 5.0)
    assert story_by_ref(second) == recording.stories.get()
    edits.split(recording, 3.5)
    assert [story.start for story in recording.stories.all()] == [0, 3.5]
    assert story_by_ref(second).start == 3.5
    assert text(recording) == TEXT


def test_giving_two_speakers_one_name_merges_them(recording):
    edits.rename_speaker(recording, "Speaker 1", "Ida Lund")
    edits.rename_speaker(recording, "Speaker 3", "Ida Lund")
    assert speakers(recording) == ["Ida Lund", "Speaker 2", "Ida Lund"]
    assert len(View(recording).evidence.voices.speakers) == 2


def test_a_title_does_not_overwrite_one_that_its_author_has_not_seen(recording):
    seen = recording.stories.first().title
    edits.retitle(recording, 0, seen, "Bridge opens", "ana")
    with pytest.raises(edits.EditConflict):
        edits.retitle(recording, 0, seen, "New bridge", "ben")


def test_a_date_is_stored_in_one_spelling(recording):
    edits.set_metadata(recording, "date", "", "3 March 1998")
    recording.refresh_from_db()
    assert recording.date == "1998-03-03"
