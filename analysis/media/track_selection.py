"""Chooses what is heard: every microphone of one programme, and nothing of another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from analysis.errors import NewsreelError
from analysis.media.crosstalk import Sound, are_in_unison, has_own_speaker, is_copy, speak_at_once, would_mask
from analysis.media.excerpts import COVERED_SECONDS, TrackExcerpt, excerpts, with_any_sound
from analysis.media.info import MediaInfo, Signal, Track
from analysis.media.sources import Source

_GLANCES = 3  # excerpts, which settle it if a lone track's channels are in unison in all of them
_MIN_SPEECH_SHARE = 0.5  # a signal with this share of the best one's speech is as good
_FRONT_CHANNELS = ("FL", "FR", "FC")


class NoSuchTrack(NewsreelError):
    """The sound track that was asked for is not in the file."""


class Rank(NamedTuple):
    """A rank is what a file's flags say of a track. The lowest comes first."""

    is_secondary: bool = False  # audio description, a commentary or a dub
    is_not_default: bool = False


def with_chosen_sound(info: MediaInfo, name: str, chosen: Sequence[Signal]) -> MediaInfo:
    """Returns the description with the sound that a person has chosen. A whole track stands for its channels."""
    if unknown := [signal for signal in chosen if signal not in info.signals]:
        known = ", ".join(str(track.index) for track in info.sound_tracks) or "none"
        raise NoSuchTrack(f"{name} has no sound track {unknown[0]}. It has: {known}.")
    heard = sorted({signal for signal in chosen if not signal.channel or Signal(signal.track) not in chosen})
    return _hearing(info, heard[0], heard)


def with_programme_sound(source: Source, info: MediaInfo, ranks: dict[int, Rank]) -> MediaInfo:
    """Returns the description with the sound that excerpts from all through the file speak for."""
    if not info.sound_tracks:
        return info
    first, taken = info.sound_tracks[0], excerpts(source, info)
    is_alone, plain = len(info.sound_tracks) == 1, replace(info, sound_track=first.index)
    if is_alone and not first.is_divisible:
        return plain
    glances = list(islice(taken, _GLANCES))
    if is_alone and first.channels == 2 and all(are_in_unison(*each[first.index].samples[1:]) for each in glances):
        return plain
    found = [*glances, *taken]
    sounds = dict(each for track in info.sound_tracks for each in _signals(track, [one[track.index] for one in found]))
    if len(sounds) == 1:
        return plain
    tracks, main = {track.index: track for track in info.sound_tracks}, _main(sounds, ranks)
    heard, silent, others = [main], [], []
    for signal, sound in sounds.items():
        is_extra = ranks[signal.track].is_secondary and signal.track != main.track
        if signal == main or is_extra or not _made_alike(tracks[signal.track], tracks[main.track]):
            continue
        if sound.is_silent and not sound.speech.any():
            silent.append(signal)
        elif any(speak_at_once(sound, sounds[each]) for each in heard):
            others.append(signal)
        elif _adds_to(sound, [sounds[each] for each in heard]):
            heard.append(signal)
    if silent and info.duration > COVERED_SECONDS:  # An interviewer may ask nothing in any of the excerpts.
        heard += with_any_sound(source, silent)
    return replace(_hearing(info, main, sorted(heard)), other_programmes=others)


def _hearing(info: MediaInfo, main: Signal, heard: list[Signal]) -> MediaInfo:
    return replace(info, sound_track=main.track, sound_mix=[] if heard == [Signal(main.track)] else heard)


def _signals(track: Track, found: list[TrackExcerpt]) -> Iterator[tuple[Signal, Sound]]:
    """Yields the track whole or, if its downmix would muddle or lose speech, each of its channels."""

    def sound(signal: Signal) -> tuple[Signal, Sound]:
        return signal, Sound([each.of(signal) for each in found])

    channels = dict(map(sound, track.channel_signals if track.is_divisible else []))
    live = [each for each in channels.values() if not each.is_silent]
    is_split = any(not is_copy(*pair) and speak_at_once(*pair) for pair in combinations(live, 2))
    if is_split or _is_not_surround(found[0].names, list(channels.values())):
        yield from channels.items()
    else:
        yield sound(Signal(track.index))


def _is_not_surround(names: list[str], channels: list[Sound]) -> bool:
    """Tools label any six channels 5.1, although they may be six microphones. Surround keeps its speech in front."""
    named = dict(zip(names, channels, strict=False))
    if named.keys().isdisjoint(("FC", "LFE")):  # The downmix then treats all channels alike.
        return False
    front = [sound for name, sound in named.items() if name in _FRONT_CHANNELS]
    behind = (sound for name, sound in named.items() if name not in _FRONT_CHANNELS)
    return any(all(has_own_speaker(sound, each) for each in front) for sound in behind)


def _main(sounds: dict[Signal, Sound], ranks: dict[int, Rank]) -> Signal:
    """Among the signals with speech, the broadcaster's main one wins, and then the first."""
    amounts = {signal: float(sound.speech.sum()) for signal, sound in sounds.items()}
    if not any(amounts.values()):
        amounts = {signal: float(np.abs(np.concatenate(sound.excerpts)).sum()) for signal, sound in sounds.items()}
    candidates = [signal for signal in sounds if amounts[signal] >= _MIN_SPEECH_SHARE * max(amounts.values())]
    return min(candidates, key=lambda signal: ranks[signal.track])


def _made_alike(one: Track, other: Track) -> bool:
    """One recorder's tracks share their codec and language. Others, and surround mixes, are finished versions."""
    languages = {one.language, other.language} - {""}
    is_surround = any(track.channels > 2 and not track.is_divisible for track in (one, other))
    return one.codec == other.codec and len(languages) < 2 and not is_surround


def _adds_to(sound: Sound, heard: list[Sound]) -> bool:
    if any(is_copy(sound, each) for each in heard):
        return False
    return sound.has_speech or not would_mask(sound, heard[0])
