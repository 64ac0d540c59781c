"""A recording as a conversation: what each speaker says until another takes over."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from analysis.stories.speakers.cue_phrases import CUES
from analysis.text.sentences import sentences
from analysis.text.tokenisation import tokens
from analysis.timeline import Seconds, Transcript, Turn, join_words, starting_in

LONGEST_PAUSE = 15.0  # seconds; after a longer one, a speaker starts anew


@dataclass(frozen=True)
class Speech:
    speaker: int
    start: Seconds
    end: Seconds
    sentences: list[str]

    @property
    def seconds(self) -> Seconds:
        return self.end - self.start

    @cached_property
    def bare(self) -> list[str]:
        return [" ".join(tokens(sentence)) for sentence in self.sentences]

    def has(self, cue: str) -> bool:
        return any(map(CUES[cue].search, self.bare))

    @property
    def asks(self) -> bool:
        return any(sentence.rstrip('"”').endswith(("?", "？")) for sentence in self.sentences[-2:])


def speeches_of(turns: Sequence[Turn], transcript: Transcript) -> list[Speech]:
    speeches = []
    for speaker, own in groupby(turns, lambda turn: turn.speaker):
        spans: list[list[Seconds]] = []
        for _, start, end in own:
            if spans and start - spans[-1][1] <= LONGEST_PAUSE:
                spans[-1][1] = end
            else:
                spans.append([start, end])
        for start, end in spans:
            said = sentences(Transcript(starting_in(transcript.words, start, end)))
            speeches.append(Speech(speaker, start, end, list(map(join_words, said))))
    return speeches
