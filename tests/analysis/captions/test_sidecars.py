import os
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.captions.sidecars import media_of, namesakes_of, possible_sidecars_of, sidecars_of
from analysis.documents.stems import stem_of, stems_of


def folder_of(path, *names):
    for name in names:
        (path / name).touch()


def test_captions_come_before_translations_and_scripts(tmp_path):
    wanted = ["News [1].cc5.srt", "News [1].en.vtt", "news [1].mp4.SRT", "News [1].es.srt", "News [1].txt"]
    folder_of(tmp_path, "News [1].mp4", *wanted, "News [1] b.srt", "News [1].jpg", "News [1].part2.srt")
    assert [path.name for path in sidecars_of(tmp_path / "News [1].mp4")] == wanted
    assert all(media_of(tmp_path / name) == [tmp_path / "News [1].mp4"] for name in wanted)


def test_captions_belong_to_the_media_with_the_longest_name(tmp_path):
    folder_of(tmp_path, "a.mp4", "a.en.mp4", "a.en.srt")
    assert sidecars_of(tmp_path / "a.mp4") == []
    assert media_of(tmp_path / "a.en.srt") == [tmp_path / "a.en.mp4"]


def test_media_that_arrives_later_is_found(tmp_path):
    folder_of(tmp_path, "a.srt")
    assert media_of(tmp_path / "a.srt") == []
    folder_of(tmp_path, "a.mp3")
    assert media_of(tmp_path / "a.srt") == [tmp_path / "a.mp3"]


def test_media_is_found_when_a_copying_tool_puts_the_folder_s_date_back(tmp_path):
    folder_of(tmp_path, "a.srt")
    os.utime(tmp_path, (1, 1))
    assert media_of(tmp_path / "a.srt") == []
    folder_of(tmp_path, "a.mp3")
    os.utime(tmp_path, (1, 1))
    assert media_of(tmp_path / "a.srt") == [tmp_path / "a.mp3"]


@pytest.mark.parametrize(
    ("media", "written"),
    [
        ("tape.ts", "tape.p1.svc02.srt"),
        ("Talk [x1].m4a", "Talk [x1].pt-BR-a8_Xq2.vtt"),
        ("Talk [x1].f251.webm", "Talk [x1].en-orig.vtt"),
        ("GMT20250102-080000_Recording_gallery_1920x1080.mp4", "GMT20250102-080000_Recording.cc.vtt"),
        ("Weekly call.mp4", "Weekly call-en-US.vtt"),
        ("side 1.wav", "side 1_otter_ai.txt"),
        ("side 1.wav", "Side 1 - Transcript.docx"),
        ("side 1.wav", "side 1 (captions).srt"),
        ("Late.News.2020.03.04.720p.mkv", "Late.News.2020.03.04.720p.English.sdh.srt"),
        ("clip.webm", "clip.webm.txt"),
    ],
)
def test_what_tools_add_to_a_name_is_looked_past(tmp_path, media, written):
    folder_of(tmp_path, media, written)
    assert sidecars_of(tmp_path / media) == [tmp_path / written] and media_of(tmp_path / written) == [tmp_path / media]


def test_people_s_own_words_make_a_possible_sidecar_and_numbers_make_none(tmp_path):
    folder_of(tmp_path, "news.mp4", "news corrected.srt", "news-may.srt", "news 2.srt", "news_2020-01.srt", "newsy.srt")
    assert sidecars_of(tmp_path / "news.mp4") == []
    assert [path.name for path in possible_sidecars_of(tmp_path / "news.mp4")] == ["news corrected.srt", "news-may.srt"]


def test_namesakes_differ_only_in_qualifiers(tmp_path):
    folder_of(tmp_path, "a.b.srt", "a.b.en.vtt", "A.B.txt", "a.b.2.srt", "a.srt", "a.b.jpg")
    assert {path.name for path in namesakes_of(tmp_path / "a.b.srt")} == {"a.b.en.vtt", "A.B.txt"}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([".", "_", "-", " ", "(", ")", "en", "cc", "720p", "É", "1", "srt"]), min_size=1))
def test_each_stem_is_a_shorter_start_of_the_last(parts):
    stems = stems_of(name := "".join(parts))
    assert stems[0] == stem_of(name)
    assert all(later and later != earlier and earlier.startswith(later) for earlier, later in pairwise(stems))


@pytest.mark.parametrize(("name", "is_possible"), [("a_1.srt", True), ("a.en (1).vtt", True), ("a_12.srt", False)])
def test_a_caption_field_s_or_a_second_download_s_number_leaves_it_to_the_words(tmp_path, name, is_possible):
    folder_of(tmp_path, "a.ts", name)
    assert not sidecars_of(tmp_path / "a.ts") and bool(possible_sidecars_of(tmp_path / "a.ts")) == is_possible
