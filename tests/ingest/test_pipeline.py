import shutil

from analysis.timeline import Origin
from analysis.vision.keyframes import keyframe_file
from ingest.intake.registration import take_in
from ingest.models import Job, Phase
from ingest.queue import jobs, leases
from ingest.queue.phases import run_job
from ingest.stages.pictures import PICTURES
from library import results
from library.edited import EditedRecording
from library.edits import corrections, notes
from library.models import Recording, Story
from library.refs import recording_by_id
from library.removal import delete_recording
from studio.voices import say, silence, write_wav
from tests.bulletins import BAKERY, FERRY, captioned, ingested, spoken, stories_file, work


def stamps(recording):
    return {name: stamp for name, *stamp in recording.results.values_list("name", "recipe", "inputs")}


def is_described(story):
    return story.results.filter(name__in=("summary", "headline", "entities")).exclude(recipe="").count() == 3


def test_a_video_becomes_a_story_with_words_pictures_and_a_playable_copy(archive, tmp_path):
    recording = ingested(spoken(tmp_path / "KXYZ_20160101_180000_Evening_News.ts"))
    story = recording.stories.get()
    assert not jobs.failures()
    assert "nobody was hurt" in story.paragraphs.get().text
    assert is_described(story) and story.title and story.summary
    assert len(story.keyframes) == 2 and keyframe_file(recording.folder, story.icon).is_file()
    assert (recording.folder / results.PLAYABLE.of(recording)).is_file()
    assert (recording.source, recording.programme, recording.date) == ("KXYZ", "Evening News", "2016-01-01T18:00:00")


def test_a_file_that_is_not_media_fails_alone(archive, tmp_path):
    good = spoken(tmp_path / "good.flac")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile good.flac\n")
    ingested(tmp_path / "list.mp4", good, phases=[Phase.READ])
    assert [recording.name for recording in Recording.objects.all()] == ["good.flac"]
    assert "list.mp4" in jobs.failures().get().error


def test_the_same_content_is_recognised_and_a_moved_file_is_found_again(archive, tmp_path):
    first = spoken(tmp_path / "a.flac")
    recording = ingested(first)
    before = stamps(recording)
    moved = first.rename(tmp_path / "b \udcff'\n<é>.flac")
    assert recording.original.path() is None and recording.stories.exists()
    assert take_in(moved).known
    work()
    assert Recording.objects.get().original.path() == moved
    assert stamps(recording) | {"metadata": before["metadata"]} == before and not jobs.failures()


def test_captions_are_searchable_before_recognition_and_aligned_after(archive, tmp_path):
    captioned(tmp_path / "news.en.srt", start=2)
    recording = ingested(spoken(tmp_path / "news.flac"), phases=[Phase.READ])
    assert recording.approximate and recording.stories.get().paragraphs.get().text == FERRY
    work(Phase.RECOGNISE)
    recording.refresh_from_db()
    first = EditedRecording(recording).evidence.transcript.words[0]
    assert not recording.approximate and first.origin == Origin.CAPTION and first.start < 1


def test_captions_that_arrived_first_pass_their_notes_and_links_to_their_media(archive, tmp_path):
    alone = ingested(captioned(tmp_path / "news.srt"))
    assert alone.kind == "captions" and alone.stories.get().end > 5
    notes.add_note(alone, 2.0, "ask the harbour master")
    recording = ingested(spoken(tmp_path / "news.flac"), phases=[Phase.READ, Phase.RECOGNISE])
    assert Recording.objects.get() == recording == recording_by_id(alone.id)
    assert recording.notes.get().text == "ask the harbour master"


def test_captions_that_arrive_later_redo_no_recognition_and_stay_when_their_file_goes(archive, tmp_path):
    recording = ingested(spoken(tmp_path / "news.flac"))
    speech = stamps(recording)["speech"]
    ingested(captioned(tmp_path / "news.srt"))
    (tmp_path / "news.srt").unlink()
    ingested(tmp_path / "news.flac")
    assert Recording.objects.count() == 1 and stamps(recording)["speech"] == speech
    assert EditedRecording(recording).evidence.transcript.words[1].origin == Origin.CAPTION


def test_a_failing_refinement_costs_its_feature_alone_and_a_retry_does_just_that(archive, tmp_path):
    recording = ingested(spoken(tmp_path / "news.ts"), phases=[Phase.READ, Phase.RECOGNISE])
    recording.folder.parent.mkdir(parents=True)
    recording.folder.write_text("a file where the folder should be")
    work()
    assert PICTURES.label in jobs.failures().get().error
    assert is_described(recording.stories.get())
    recording.folder.unlink()
    jobs.retry(jobs.failures())
    work()
    assert not jobs.failures() and recording.stories.get().keyframes


def test_a_manifest_outranks_the_name_and_keeps_its_other_columns(archive, tmp_path):
    (tmp_path / "manifest.csv").write_text("File;Date;Shelf mark\ntapes/2001-02-03 Late.flac;1998;B 17\n")
    recording = ingested(spoken(tmp_path / "tapes" / "2001-02-03 Late.flac"), phases=[Phase.READ], root=tmp_path)
    assert (recording.date, recording.title, recording.extra) == ("1998", "Late", {"Shelf mark": "B 17"})


def test_a_bad_line_is_reported_and_the_others_are_taken(archive, tmp_path):
    path = stories_file(tmp_path / "wire.jsonl", {"id": "a", "text": FERRY}, {"id": "b", "text": BAKERY})
    path.write_text(path.read_text() + "{broken\n")
    ingested(path)
    assert sorted(story.ref for story in Story.objects.all() if is_described(story)) == ["a", "b"]
    assert "line 3" in jobs.failures().get().error


def test_a_file_of_stories_saved_again_doubles_none_and_brings_back_no_deleted_one(archive, tmp_path):
    stories = [{"id": "a", "text": FERRY}, {"id": "b", "text": BAKERY}, {"id": "c", "text": "It rained."}]
    ingested(stories_file(tmp_path / "wire.jsonl", *stories), phases=[Phase.READ])
    delete_recording(Recording.objects.get(given_ref="c"))
    stories[1]["text"] = BAKERY.replace("won", "lost")
    ingested(stories_file(tmp_path / "wire.jsonl", *stories, {"id": "d", "text": "It snowed."}), phases=[Phase.READ])
    texts = {story.ref: story.paragraphs.get().text for story in Story.objects.all()}
    assert Story.objects.count() == 3 and texts == {"a": FERRY, "b": BAKERY.replace("won", "lost"), "d": "It snowed."}


def test_a_capture_that_grows_stays_one_recording(archive, tmp_path):
    whole = spoken(tmp_path / "whole" / "live.ts")
    capture = tmp_path / "live.ts"
    capture.write_bytes(whole.read_bytes()[: whole.stat().st_size // 188 // 2 * 188])
    part = ingested(capture, phases=[Phase.READ])
    shutil.copyfile(whole, capture)
    grown = ingested(capture, phases=[Phase.READ])
    assert Recording.objects.get() == grown == recording_by_id(part.id) and grown.length > part.length


def test_a_deleted_recording_leaves_its_file_and_returns_only_when_asked_for(archive, tmp_path):
    path = captioned(tmp_path / "news.srt")
    delete_recording(ingested(path))
    assert path.is_file() and not Job.objects.exists()
    assert ingested(path) is None
    assert ingested(path, asked_for=True).stories.exists()


def test_a_corrected_story_is_described_again(archive, tmp_path):
    recording = ingested(captioned(tmp_path / "news.srt"))
    word = recording.stories.get().paragraphs.get().words[1]
    corrections.correct_words(recording, word.start, word.end, "ferry", "trawler")
    assert not is_described(recording.stories.get())
    work()
    assert is_described(recording.stories.get()) and "trawler" in recording.stories.get().title.lower()


def test_a_long_recording_resumes_where_it_stopped_and_ends_with_the_same_words(archive, tmp_path):
    path = write_wav(tmp_path / "long.wav", say(FERRY), silence(40), say(BAKERY), silence(40), say(FERRY))
    recording = ingested(path, phases=[Phase.READ])
    lease = leases.claim([Phase.RECOGNISE])
    jobs.set_paused(True)
    run_job(lease)
    first_piece = recording.results.get(name__startswith="speech")
    assert first_piece.name != "speech"
    first_piece.json = first_piece.json.replace("nobody", "saved")
    first_piece.save()
    jobs.set_paused(False)
    work(Phase.RECOGNISE)
    resumed = results.SPEECH.of(recording).words
    recording.results.filter(name="speech").delete()
    ingested(path, phases=[Phase.READ, Phase.RECOGNISE])
    assert "saved" in [word.text for word in resumed]
    assert [word._replace(text=word.text.replace("saved", "nobody")) for word in resumed] == results.SPEECH.of(
        recording
    ).words
