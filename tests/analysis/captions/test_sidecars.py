import os

from analysis.captions.sidecars import media_of, sidecars_of


def folder_of(path, *names):
    for name in names:
        (path / name).touch()


def test_captions_come_before_translations_and_scripts(tmp_path):
    wanted = ["News [1].cc5.srt", "News [1].en.vtt", "news [1].mp4.SRT", "News [1].es.srt", "News [1].txt"]
    folder_of(tmp_path, "News [1].mp4", *wanted, "News [1] b.srt", "News [1].jpg", "News [1].part2.srt")
    assert [path.name for path in sidecars_of(tmp_path / "News [1].mp4")] == wanted
    assert {media_of(tmp_path / name) for name in wanted} == {tmp_path / "News [1].mp4"}


def test_captions_belong_to_the_media_with_the_longest_name(tmp_path):
    folder_of(tmp_path, "a.mp4", "a.en.mp4", "a.en.srt")
    assert sidecars_of(tmp_path / "a.mp4") == []
    assert media_of(tmp_path / "a.en.srt") == tmp_path / "a.en.mp4"


def test_media_that_arrives_later_is_found(tmp_path):
    folder_of(tmp_path, "a.srt")
    assert media_of(tmp_path / "a.srt") is None
    folder_of(tmp_path, "a.mp3")
    assert media_of(tmp_path / "a.srt") == tmp_path / "a.mp3"


def test_media_is_found_when_a_copying_tool_puts_the_folder_s_date_back(tmp_path):
    folder_of(tmp_path, "a.srt")
    os.utime(tmp_path, (1, 1))
    assert media_of(tmp_path / "a.srt") is None
    folder_of(tmp_path, "a.mp3")
    os.utime(tmp_path, (1, 1))
    assert media_of(tmp_path / "a.srt") == tmp_path / "a.mp3"
