"""Speech to words, as a stream: sound, windows of speech, an engine, times on the recording's clock."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby

from analysis.cores import threads
from analysis.speech.coverage import missed_speech
from analysis.speech.engine import Engine, Hints
from analysis.speech.models import load_engine
from analysis.speech.windows import Samples, Window, windows
from analysis.timeline import Passage, Seconds, Span, Transcript, Word, starting_in

_MOST_LANES = 3  # windows in work at once; each takes memory, and further cores do better inside them


@dataclass(frozen=True)
class Heard:
    transcript: Transcript  # of this piece alone
    until: Seconds  # all sound before this is final, so a caller can resume from here


def prepare(model: str = "small") -> None:
    """Fetches and converts the model, unless that has been done."""
    load_engine(model, 1)


def recognise(
    chunks: Iterable[Samples], model: str = "small", language: str = "", terms: Sequence[str] = (), start: Seconds = 0.0
) -> Iterator[Heard]:
    """`chunks` is mono sound at 16 kHz, whose first sample lies at `start`."""
    lanes = min(threads(), _MOST_LANES)
    # A lane's own thread works too, beside the pool that the lanes share.
    engine = load_engine(model, threads() - lanes + 1)
    hints = Hints(language, tuple(terms))
    waiting: deque[tuple[Future[Transcript], Seconds]] = deque()
    before: Callable[[], Transcript] = Transcript
    pool = ThreadPoolExecutor(lanes, "speech")
    try:
        for window in windows(chunks, start):
            work = pool.submit(_hear, engine, window, hints, before)
            before = work.result
            waiting.append((work, window.until))
            while waiting and (len(waiting) > lanes or waiting[0][0].done()):
                work, until = waiting.popleft()
                yield Heard(work.result(), until)
        for work, until in waiting:
            yield Heard(work.result(), until)
    finally:
        pool.shutdown(cancel_futures=True)


def _hear(engine: Engine, window: Window, hints: Hints, before: Callable[[], Transcript]) -> Transcript:
    if not window.speech.any():
        return Transcript()
    heard = engine.hear(window, hints, before)

    def placed(start: Seconds, end: Seconds) -> Span:
        return Span(*(round(min(edge, window.until), 3) for edge in window.on_clock(start, end)))

    def placed_words(words: list[Word]) -> list[Word]:
        return [Word(word.text, *placed(word.start, word.end), round(word.confidence, 3)) for word in words]

    def placed_passages(passages: list[Passage]) -> list[Passage]:
        return [Passage(text, *placed(start, end)) for text, start, end in passages]

    return Transcript(
        placed_words(heard.words),
        heard.language,
        placed_passages(heard.languages),
        [placed(*span) for span in missed_speech(heard.words, window)],
        alternatives=placed_words(heard.alternatives),
        translation=placed_passages(heard.translation),
    )


def joined(pieces: Sequence[Transcript]) -> Transcript:
    """The transcript of a recording, from its pieces in order."""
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
        alternatives=[word for piece in pieces for word in piece.alternatives],
        translation=[passage for piece in pieces for passage in piece.translation],
    )
