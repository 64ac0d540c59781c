import subprocess
import sys

from analysis.timeline import Evidence, Pictures, ScreenText, Shot, Span, Speaker, Transcript, Turn, Voices
from analysis.vision.keyframes import nearest_keyframe, story_keyframe


def story(*shots, texts=(), voices=None):
    span = Span(shots[0].start, shots[-1].end)
    return Evidence(Transcript(), span, pictures=Pictures(list(shots), list(texts)), voices=voices or Voices())


def test_the_icon_passes_over_the_anchor_a_talking_head_and_black():
    shots = Shot(0, 20, 9, setting=1), Shot(20, 30, 25), Shot(30, 35), Shot(35, 39, 37)
    assert story_keyframe(story(*shots, texts=[ScreenText("Maria Okafor", 21, 26, "name")])) == 37


def test_an_anchor_who_is_seen_only_once_is_not_the_icon():
    voices = Voices([Turn(1, 0, 16)], [Speaker(1, role="anchor")])
    assert story_keyframe(story(Shot(0, 12, 6), Shot(12, 15, 13), voices=voices)) == 13


def test_the_icon_is_not_taken_from_the_next_story():
    assert story_keyframe(story(Shot(0, 20, 9, setting=1), Shot(20, 40, 30)).during(0, 20.5)) == 9


def test_a_story_inside_one_long_shot_has_its_keyframe_and_radio_has_none():
    assert story_keyframe(story(Shot(0, 600, 5)).during(100, 200)) == 5
    assert story_keyframe(Evidence(Transcript(), Span(0, 60))) is None


def test_a_hit_shows_the_shot_on_screen_or_the_closest_with_a_picture():
    shots = [Shot(0, 10, 1), Shot(10, 12, 11), Shot(12, 20), Shot(20, 30, 29)]
    assert [nearest_keyframe(shots, moment) for moment in (9.9, 10, 13, 19)] == [1, 11, 11, 29]
    assert nearest_keyframe([], 3) is None


def test_the_web_process_pays_for_no_picture_library():
    code = "import sys, analysis.vision.keyframes; print({'cv2', 'numpy', 'av'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
