"""Moves pieces of a transcript in time, and puts them together."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from analysis.timeline import Passage, Seconds, Span, Transcript, Word, starting_in


def map_times(piece: Transcript, place: Callable[[Seconds, Seconds], Span]) -> Transcript:
    """Returns the piece with every span mapped through `place`."""

    def placed(word: Word) -> Word:
        span, middle = place(word.start, word.end), (word.start + word.end) / 2
        if span.end - span.start > word.end - word.start + 0.01:  # it lies across a pause that had been left out
            span = min(place(word.start, middle), place(middle, word.end), key=lambda half: half.end - half.start)
        return Word(word.text, *span, round(word.confidence, 3))

    def passages(items: Iterable[Passage]) -> list[Passage]:
        return [Passage(text, *place(start, end)) for text, start, end in items]

    return Transcript(
        [placed(word) for word in piece.words],
        piece.language,
        passages(piece.languages),
        [place(*gap) for gap in piece.gaps],
        alternatives=[placed(word) for word in piece.alternatives],
        translation=passages(piece.translation),
    )


def shift_times(seconds: Seconds, piece: Transcript) -> Transcript:
    return map_times(piece, lambda start, end: Span(start + seconds, end + seconds))


def replace_words(piece: Transcript, words: list[Word], end: Seconds) -> Transcript:
    """Returns the piece after words were added or removed at its edges, with all else ending by `end`."""
    if not words:
        return Transcript()
    languages = [stretch for stretch in piece.languages if stretch.start < words[-1].end] or piece.languages[:1]
    languages[0] = languages[0]._replace(start=words[0].start)
    languages[-1] = languages[-1]._replace(end=words[-1].end)
    alternatives = [word for word in piece.alternatives if word.end <= end]
    translation = [part._replace(end=min(part.end, end)) for part in piece.translation if part.start < end]
    return replace(piece, words=words, languages=languages, alternatives=alternatives, translation=translation)


def monolingual_transcript(words: list[Word], language: str) -> Transcript:
    return Transcript(words, language, [Passage(language, words[0].start, words[-1].end)]) if words else Transcript()


def joined(pieces: Sequence[Transcript]) -> Transcript:
    """Joins pieces, which are in order, into one transcript."""
    words = [word for piece in pieces for word in piece.words]
    stretches = (stretch for piece in pieces for stretch in piece.languages)
    alike = [list(run) for _, run in groupby(stretches, lambda stretch: stretch.text)]
    languages = [Passage(run[0].text, run[0].start, run[-1].end) for run in alike]
    spoken: Counter[str] = Counter()
    for code, start, end in languages:
        spoken[code] += len(starting_in(words, start, end))
    return Transcript(
        words,
        spoken.most_common(1)[0][0] if spoken else "",
        languages,
        [gap for piece in pieces for gap in piece.gaps],
        alternatives=sorted((word for piece in pieces for word in piece.alternatives), key=lambda word: word.start),
        translation=sorted((part for piece in pieces for part in piece.translation), key=lambda part: part.start),
    )
