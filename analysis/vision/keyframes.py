"""Says where keyframes are kept, and which one stands for a story or a moment. The web process imports this."""

from collections.abc import Iterable
from pathlib import Path

from analysis.timeline import Evidence, Seconds, Shot, Timed, overlap

AMPLE_SECONDS = 6.0  # a shot any longer says no more about its subject, and is likelier to be somebody talking


def keyframe_file(folder: Path, seconds: Seconds) -> Path:
    return folder / f"{round(seconds * 1000):09}.jpg"


def nearest_keyframe(shots: Iterable[Shot], moment: Seconds) -> Seconds | None:
    """Returns a hit's keyframe: that of the shot on screen then or, failing that, of the closest shot with one."""
    pictured = [shot for shot in shots if shot.keyframe is not None]
    if not pictured:
        return None
    return min(pictured, key=lambda shot: (max(shot.start - moment, moment - shot.end, 0), -shot.start)).keyframe


def story_keyframe(evidence: Evidence) -> Seconds | None:
    """Returns the keyframe that shows a story's subject: footage before talking heads, and those before the anchor."""
    pictured = [shot for shot in evidence.pictures.shots if shot.keyframe is not None]
    return max(pictured, key=lambda shot: _keyframe_score(shot, evidence)).keyframe if pictured else None


def _keyframe_score(shot: Shot, story: Evidence) -> float:
    length = max(shot.end - shot.start, 0.001)

    def share(spans: Iterable[Timed]) -> float:
        return min(1.0, sum(overlap(shot, span) for span in spans) / length)

    def speaking(*roles: str) -> float:
        numbers = {speaker.number for speaker in story.voices.speakers if speaker.role in roles}
        return share(turn for turn in story.voices.turns if turn.speaker in numbers)

    def shown(role: str) -> float:
        return share(text for text in story.pictures.screen_text if text.role == role)

    inside = overlap(shot, story.span)
    if shot.keyframe is None or not story.span.start <= shot.keyframe <= story.span.end or inside < length / 2:
        return inside / length - 100  # mostly a neighbouring story's picture
    lateness = (shot.start - story.span.start) / max(story.span.end - story.span.start, 0.001)
    opens = shot.start < story.span.start + 1
    recurs = 1 + 1 / shot.setting if shot.setting else 0  # the desk comes back more often than reused footage does
    return (
        min(inside, AMPLE_SECONDS) / AMPLE_SECONDS
        + 0.3 * shown("headline")
        - 0.5 * lateness  # editors lead with their best pictures
        - 0.8 * max(shown("name") > 0.1, speaking("soundbite", "interviewee"))
        - opens * (0.6 + 0.6 * speaking("anchor"))  # an anchor who is seen only once still opens the story
        - recurs * (1 + speaking("anchor"))
    )
