"""Several files of one transcript are one recording, made from the richest."""

import os
from itertools import permutations

import pytest
from django.urls import reverse

from ingest.intake.registration import take_in
from ingest.models import Job, Phase
from library.edited import EditedRecording
from library.edits import details, notes
from library.models import Recording
from library.removal import delete_recording
from tests.bulletins import BAKERY, FERRY, captioned, ingested, spoken, work
from tests.ingest.test_pairing import SEARCHABLE, found, upload
from tests.newscasts import FIRE

LONG_AGO = (1e9, 1e9)


def with_voices(path, text=FERRY):
    captions = captioned(path, text).read_text().replace(",000", ".000").replace(",900\n", ".900\n<v Ida Lund>")
    path.write_text(f"WEBVTT\n\n{captions}")
    return path


def plain(path, text=FERRY):
    path.write_text(text)
    return path


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_in_any_order_the_richest_file_makes_the_one_recording(archive, tmp_path, order):
    makers = [(plain, "talk.txt"), (captioned, "talk.en.srt"), (with_voices, "talk.vtt")]
    for make, name in (makers[index] for index in order):
        ingested(make(tmp_path / name), phases=[Phase.READ])
    assert found("ferry") == ["talk.vtt"]
    kept = Recording.objects.get()
    assert not Job.objects.filter(original__name=makers[order[-1]][1], phase=Phase.REFINE).exclude(
        original=kept.original
    )
    ingested(*tmp_path.glob("talk*"), phases=[Phase.READ])
    assert Recording.objects.get() == kept and kept.aliases.count() == 2


def test_a_note_and_a_manifest_s_row_pass_to_the_richer_file_and_deleting_takes_all(archive, tmp_path, client):
    (tmp_path / "manifest.csv").write_text("file,source\ntalk.srt,Coast Radio\n")
    first = ingested(captioned(tmp_path / "talk.srt"), phases=[Phase.READ])
    notes.add_note(first, 2, "check")
    richer = ingested(with_voices(tmp_path / "talk.vtt"), phases=[Phase.READ])
    assert found("check") == ["talk.vtt"] and richer.source == "Coast Radio"
    assert "talk.srt" in client.get(reverse("recording", args=[first.id]), follow=True).text
    delete_recording(richer)
    for path in tmp_path.glob("talk*"):
        take_in(path)
    work(Phase.READ)
    assert not Recording.objects.exists()


def test_a_file_that_was_corrected_later_outranks_a_richer_one(archive, tmp_path):
    os.utime(with_voices(tmp_path / "talk.vtt"), LONG_AGO)
    ingested(tmp_path / "talk.vtt", captioned(tmp_path / "talk.srt", FERRY.replace("storm", "gale")))
    assert found("gale") == ["talk.srt"] and Recording.objects.count() == 1


def test_other_words_or_another_airing_stay_apart(archive, tmp_path):
    files = [
        captioned(tmp_path / "talk.srt"),
        with_voices(tmp_path / "talk.vtt", BAKERY),
        captioned(tmp_path / "talk 2.srt", start=2),
        plain(tmp_path / "talk.txt", f"{FERRY} {FIRE}"),
    ]
    ingested(*files, phases=[Phase.READ])
    assert Recording.objects.count() == 4


def test_uploads_of_one_transcript_are_one_recording(archive, tmp_path):
    for path in (captioned(tmp_path / "talk.srt"), with_voices(tmp_path / "talk_transcript.vtt")):
        upload(path)
    work(Phase.READ)
    assert found("ferry") == ["talk_transcript.vtt"]


def test_beside_media_the_richest_is_used(archive, tmp_path):
    captioned(tmp_path / "talk.srt"), with_voices(tmp_path / "talk.vtt")
    media = ingested(spoken(tmp_path / "talk.flac"), phases=SEARCHABLE)
    assert "Ida Lund" in {mark.name for mark in EditedRecording(media).computed_transcript.marks}


def test_versions_that_do_not_match_the_media_beside_them_leave_it_together(archive, tmp_path):
    captioned(tmp_path / "talk.srt"), with_voices(tmp_path / "talk.vtt")
    media = ingested(spoken(tmp_path / "talk.flac", BAKERY), phases=SEARCHABLE)
    assert found("ferry") == ["talk.vtt"] and found("bakery") == ["talk.flac"] and not media.sidecars()


def test_a_loosely_named_transcript_joins_once_it_is_heard_to_be_all_of_the_speech(archive, tmp_path):
    files = [captioned(tmp_path / "talk checked.srt"), captioned(tmp_path / "talk hour.srt", f"{FERRY} {FIRE}")]
    media = ingested(spoken(tmp_path / "talk.flac"), *files, phases=[Phase.READ])
    assert not media.sidecars()
    work(*SEARCHABLE)
    media.refresh_from_db()
    assert sorted(Recording.objects.values_list("name", flat=True)) == ["talk hour.srt", "talk.flac"]
    assert media.sidecars().get().original.name == "talk checked.srt" and not media.notices


@pytest.mark.parametrize("opening", ["", "[SPEAKER_00]: "])
def test_a_recogniser_s_plain_text_is_a_version_despite_its_labels_and_a_first_line_like_a_title(
    archive, tmp_path, opening
):
    lines = ["The ferry left the harbour at dawn", "Police say that nobody", "was hurt in the storm."]
    plain(tmp_path / "talk.txt", "".join(f"{opening}{line}\n" for line in lines))
    ingested(tmp_path / "talk.txt", captioned(tmp_path / "talk.srt"), phases=[Phase.READ])
    assert found("ferry") == ["talk.srt"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_meeting_s_video_takes_in_its_sound_alone_with_the_notes_on_that(archive, tmp_path, settings, order):
    settings.SKIP_RECOGNITION = True
    with_voices(tmp_path / "call.transcript.vtt")
    files = [spoken(tmp_path / "call.flac"), spoken(tmp_path / "call_640x360.mp4")][::order]
    notes.add_note(ingested(files[0], phases=SEARCHABLE), 2, "check")
    for _ in range(2):
        ingested(*files, phases=SEARCHABLE)
        assert found("ferry") == found("check") == ["call_640x360.mp4"] and Recording.objects.count() == 1


def test_sound_that_only_shares_a_video_s_name_stays_apart(archive, tmp_path):
    ingested(spoken(tmp_path / "call.flac", BAKERY), spoken(tmp_path / "call_640x360.mp4"), phases=SEARCHABLE)
    assert found("bakery") == ["call.flac"] and Recording.objects.count() == 2


def test_a_text_whose_details_alone_were_edited_passes_them_to_its_timed_version(archive, tmp_path):
    details.set_detail(ingested(plain(tmp_path / "talk.txt"), phases=[Phase.READ]), "source", "", "Coast Radio")
    timed = ingested(captioned(tmp_path / "talk.srt"), phases=[Phase.READ])
    assert found("ferry") == ["talk.srt"] and timed.source == "Coast Radio"
