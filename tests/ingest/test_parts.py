"""A DVD's title and an OP-Atom clip are one recording each, however their files arrive."""

import shutil
from unittest.mock import patch

import numpy as np
import pytest
from pytest import approx

from analysis.media.audio import decode_audio
from analysis.media.probe import probe
from analysis.timeline import Span, join_words
from ingest import pipeline
from ingest.intake import parts
from ingest.intake.registration import take_in
from ingest.intake.uploads import store_upload
from ingest.intake.watcher import Watcher
from ingest.models import Job, Phase
from ingest.queue import jobs
from ingest.verification import find_problems
from library import results
from library.edits import notes
from library.inventory import offline_originals
from library.models import Original, Recording
from library.playback import SourceOffline, render_clips
from library.refs import time_in
from library.removal import delete_recording
from studio.discs_and_cards import write_atom, write_title
from studio.synthetic_media import Video, beep_times, beeps, cards
from studio.voices import say
from tests.bulletins import BAKERY, FERRY, work


def pictures(seconds=6.0, size=(160, 96)):
    return Video(cards(seconds / 2, seconds / 2, size=size), "mpeg2video")


def title(folder, seconds=6, **options):
    return write_title(folder, pictures(seconds), beeps(seconds, 1, 3, 5), (0.35, 0.7), **options)


def card(folder, seconds=6):
    sounds = [write_atom(folder / f"CONTENTS/AUDIO/0001AB0{n}.MXF", beeps(seconds, 1 + 2 * n)) for n in range(2)]
    return [write_atom(folder / "CONTENTS/VIDEO/0001AB.MXF", pictures(seconds)), *sounds]


def read(*paths):
    for path in paths:
        take_in(path)
    work(Phase.READ)


def scan(folder):
    Watcher(folder, settle=0).scan()
    work(Phase.READ)


def upload(*paths, batch=""):
    for path in paths:
        store_upload(path.name, [path.read_bytes()], path.stat().st_size, batch=batch)
        work(Phase.READ)


def wholes():
    assert not Job.objects.filter(state=Job.State.FAILED).values_list("error", flat=True)
    return sorted([part.name for part in each.original.parts()] for each in Recording.objects.all())


def checksums(recording):
    return [part.checksum for part in recording.original.parts()]


@pytest.mark.parametrize("order", [(2, 0, 1), (2, 1, 0)])
@pytest.mark.parametrize("make", [title, card])
def test_parts_that_arrive_one_by_one_in_any_order_become_one_recording(archive, tmp_path, make, order):
    paths = make(tmp_path / "source")
    for place in order:
        read(paths[place])
    assert wholes() == [[path.name for path in paths]]
    info = results.MEDIA.of(recording := Recording.objects.get())
    assert (recording.kind, info.duration, recording.notices) == ("video", approx(6, abs=0.05), [])
    assert len(info.sound_tracks) == (2 if make is card else 1)


def test_a_disc_gives_a_recording_for_each_title_named_after_its_folder(archive, tmp_path):
    folder = tmp_path / "discs" / "2001-09-04 Regatta" / "video_ts"
    for path in [*title(folder), *title(folder, 7, title=2)]:
        path.rename(path.with_name(path.name.lower()))
    for name in ("video_ts.vob", "video_ts.ifo", "video_ts.bup", "vts_01_0.vob", "vts_01_0.ifo"):
        (folder / name).write_bytes(b"DVDVIDEO-" + name.encode())
    assert Watcher(tmp_path / "discs", settle=0).scan().problems == []
    work(Phase.READ)
    assert list(map(len, wholes())) == [3, 3]
    assert sorted(Recording.objects.values_list("name", flat=True)) == [
        "2001-09-04 Regatta",
        "2001-09-04 Regatta, title 2",
    ]
    assert {results.METADATA.of(each).date for each in Recording.objects.all()} == {"2001-09-04"}


def test_a_clip_is_cut_across_the_parts(archive, tmp_path):
    read(*title(tmp_path / "disc"))
    render_clips([(Recording.objects.get(), Span(2, 6))], clip := tmp_path / "clip.mp4")
    assert beep_times(decode_audio(clip, probe(clip))) == approx([1, 3], abs=0.05)


def test_a_card_s_proxies_and_indexes_are_left_out(archive, tmp_path):
    card(tmp_path / "card")
    for name in ("LASTCLIP.TXT", "CONTENTS/PROXY/0001AB.MP4", "CONTENTS/CLIP/0001AB.XML", "CONTENTS/ICON/0001AB.BMP"):
        (tmp_path / "card" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "card" / name).write_text(name)
    scan(tmp_path / "card")
    assert list(map(len, wholes())) == [3] and Original.objects.count() == 3


def test_avid_s_files_are_told_by_their_package_wherever_they_lie(archive, tmp_path):
    one, two = (
        write_atom(tmp_path / "1" / f"{name}.mxf", pictures(3, size))
        for name, size in (("K", (160, 96)), ("L", (176, 96)))
    )
    write_atom(tmp_path / "1" / "P.mxf", beeps(3, 1), of_clip=two)
    write_atom(tmp_path / "2" / "Q.mxf", beeps(3, 2), of_clip=one)
    radio = write_atom(tmp_path / "2" / "R.mxf", beeps(3, 0.5))
    write_atom(tmp_path / "2" / "S.mxf", beeps(3, 1.5), of_clip=radio)
    scan(tmp_path / "2")
    scan(tmp_path / "1")
    assert wholes() == [["K.mxf", "Q.mxf"], ["L.mxf", "P.mxf"], ["R.mxf", "S.mxf"]]


@pytest.mark.parametrize("make", [title, card])
def test_naming_any_part_stands_for_all(tmp_path, make):
    paths = make(tmp_path)
    assert [set(parts.with_its_parts(path)) for path in paths] == [set(paths)] * 3


@pytest.mark.parametrize("make", [title, card])
def test_uploads_of_two_sources_whose_files_are_named_alike_are_not_confused(archive, tmp_path, make):
    one, other = make(tmp_path / "one"), make(tmp_path / "other", 12)
    upload(one[2], other[1], one[0], other[2], other[0], one[1])
    sizes = sorted([part.size for part in each.original.parts()] for each in Recording.objects.all())
    assert sizes == sorted([path.stat().st_size for path in paths] for paths in (one, other))
    delete_recording(Recording.objects.first())
    assert len(list(archive.glob("trash/*/*"))) == 3 and len(wholes()) == 1


def test_a_part_that_was_still_being_copied_is_replaced_by_its_whole(archive, tmp_path):
    paths = title(tmp_path / "disc")
    content = paths[2].read_bytes()
    paths[2].write_bytes(content[: len(content) // 2])
    scan(tmp_path / "disc")
    paths[2].write_bytes(content)
    scan(tmp_path / "disc")
    assert list(map(len, wholes())) == [3]
    assert results.MEDIA.of(Recording.objects.get()).duration == approx(6, abs=0.05)
    assert not list(find_problems(True, lambda share: None))


def test_another_disc_in_the_same_place_takes_nothing_from_the_first(archive, tmp_path):
    read(*title(tmp_path / "drive"))
    before = checksums(first := Recording.objects.get())
    for path in write_title(tmp_path / "next", pictures(size=(176, 96)), beeps(6, 2), (0.35, 0.7)):
        read(shutil.copy(path, tmp_path / "drive" / path.name))
    assert list(map(len, wholes())) == [3, 3] and checksums(first) == before


def test_a_missing_part_makes_it_offline_until_the_folder_is_found_again(archive, tmp_path):
    paths = title(tmp_path / "Old name")
    scan(tmp_path / "Old name")
    recording, stamps = Recording.objects.get(), list(Recording.objects.values_list("results__inputs"))
    aside = paths[1].rename(tmp_path / paths[1].name)
    read(paths[0], paths[2])
    assert list(map(len, wholes())) == [3] and offline_originals() == [recording.original_id]
    assert list(Recording.objects.values_list("results__inputs")) == stamps
    assert any("VTS_01_2.VOB is missing" in each.text for each in find_problems(False, lambda share: None))
    with pytest.raises(SourceOffline):
        render_clips([(recording, Span(0, 1))], tmp_path / "clip.mp4")
    aside.rename(paths[1])
    scan((tmp_path / "Old name").rename(tmp_path / "New name"))
    assert Recording.objects.values_list("id", "name").get() == (recording.id, "New name") and not offline_originals()


def test_a_deleted_title_stays_deleted_in_a_watched_folder(archive, tmp_path):
    title(tmp_path / "disc")
    scan(tmp_path / "disc")
    delete_recording(Recording.objects.get())
    scan(tmp_path / "disc")
    assert not wholes()


def test_an_upgrade_joins_parts_that_were_recordings_and_keeps_notes_on_their_words(archive, tmp_path):
    speech = np.concatenate([say(FERRY), np.zeros(16_000, np.float32), say(BAKERY)])
    paths = write_title(tmp_path / "disc", pictures(len(speech) / 16_000), speech, [0.5])
    with patch.object(parts, "_title", lambda known: known):
        read(*paths)
        work(Phase.RECOGNISE)
    Job.objects.filter(phase=Phase.REFINE).delete()

    def start_of_prize(recording):
        return next(word.start for word in results.TRANSCRIPT.of(recording).words if word.text == "prize")

    later = Recording.objects.get(original__name=paths[1].name)
    notes.add_note(later, before := start_of_prize(later), "check")
    jobs.enqueue(later.original, Phase.UPGRADE)
    with patch.object(pipeline, "STAGES", []):
        work(Phase.UPGRADE)
    work(Phase.READ, Phase.RECOGNISE)
    whole = Recording.objects.get()
    assert "ferry" in join_words(results.TRANSCRIPT.of(whole).words)
    assert (whole.notes.get().start, whole.notes.get().orphaned) == (approx(start_of_prize(whole), abs=0.01), False)
    assert time_in(f"{later.id}@{before}") == approx(start_of_prize(whole), abs=0.3)
