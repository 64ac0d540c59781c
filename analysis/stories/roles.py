"""Says who the speakers are."""

from analysis.timeline import Evidence, Speaker, Voices


def identify_speakers(evidence: Evidence) -> Voices:
    turns = evidence.voices.turns
    return Voices(turns, [Speaker(number) for number in sorted({turn.speaker for turn in turns})])
