"""A recording's sound tracks and channels, as its page and the API offer them."""

from pydantic import BaseModel, Field

from analysis.media.info import MediaInfo, Signal, Track
from analysis.media.notices import listed, signal_name
from library.wording import counted


class SoundChoice(BaseModel):
    id: str = Field(description="A track's index, and for one of its channels a dot and that channel's number")
    name: str
    track: int
    channel: int | None = Field(description="Counted from 1. Null for the whole track")
    about: str = Field(description="What the file says of a track")
    heard: bool


def sound_choices(info: MediaInfo | None) -> list[SoundChoice]:
    tracks = {track.index: track for track in (info.sound_tracks if info else [])}
    return [_choice(signal, tracks[signal.track], info) for signal in info.signals] if info else []


def _choice(signal: Signal, track: Track, info: MediaInfo) -> SoundChoice:
    facts = track.title, track.language, track.codec, counted(track.channels, "channel")
    return SoundChoice(
        id=str(signal),
        name=signal_name(signal, info).removeprefix("the "),
        track=signal.track,
        channel=signal.channel or None,
        about="" if signal.channel else ", ".join(filter(None, facts)),
        heard=signal in info.heard,
    )


def what_is_heard(info: MediaInfo | None) -> str:
    """Returns an empty string if there is nothing to choose from."""
    if not info or len(info.signals) < 2:
        return ""
    heard, count = listed(info.heard, info), len(info.sound_tracks)
    if count > len(info.heard) and not any(signal.channel for signal in info.heard):
        heard += f" of {count}"
    return f"{heard}, mixed" if info.heard[1:] else heard
