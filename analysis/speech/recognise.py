"""Speech to words, as a stream: sound, windows of speech, an engine, times on the recording's clock."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from analysis.cores import threads
from analysis.speech.coverage import gaps
from analysis.speech.detector import Samples
from analysis.speech.engine import Engine, Hints
from analysis.speech.models import hints_for, load_engine, model_folder
from analysis.speech.pieces import joined, retimed, with_words
from analysis.speech.seams import carried_over, count_before
from analysis.speech.timing import in_order
from analysis.speech.windows import Window, windows
from analysis.timeline import Seconds, Transcript, Word

__all__ = ["Heard", "joined", "prepare", "recognise"]

_MOST_LANES = 8  # windows in work at once; each takes memory, so further cores work inside them


@dataclass(frozen=True)
class Heard:
    transcript: Transcript  # of this piece alone
    until: Seconds  # all sound before this is final, so a caller can resume from here


def prepare(model: str = "small") -> None:
    """Fetches and converts the model, unless that has been done."""
    model_folder(model)


def recognise(
    chunks: Iterable[Samples], model: str = "small", language: str = "", terms: Sequence[str] = (), start: Seconds = 0.0
) -> Iterator[Heard]:
    """`chunks` is mono sound at 16 kHz, whose first sample lies at `start`."""
    lanes = min(threads(), _MOST_LANES)
    # Each lane's own thread works too, beside the pool that the lanes share.
    engine = load_engine(model, threads() - lanes + 1)
    previous: list[Word] = []
    for window, heard in _in_lanes(engine, windows(chunks, start), hints_for(engine, language, terms), lanes):
        own = window.own()
        words = carried_over(previous, heard.words)
        words = in_order(words[: count_before(words, own.duration)], own)
        piece = replace(with_words(heard, words, own.duration), gaps=gaps(words, own))
        yield Heard(retimed(piece, own.on_clock), window.until)
        previous = [word._replace(start=word.start - own.duration, end=word.end - own.duration) for word in heard.words]
        previous = previous if window.overlap else []


def _in_lanes(
    engine: Engine, stream: Iterable[Window], hints: Hints, lanes: int
) -> Iterator[tuple[Window, Transcript]]:
    """A window to a core scales far better than all cores to a window."""
    waiting: deque[tuple[Window, Future[Transcript]]] = deque()
    latest: Future[Transcript] | None = None
    pool = ThreadPoolExecutor(lanes, "speech")
    try:
        for window in stream:
            if window.spoken:
                work = latest = pool.submit(engine.hear, window, hints, partial(_last_language, latest))
            else:
                work = Future()
                work.set_result(Transcript())
            waiting.append((window, work))
            while waiting and (len(waiting) > 2 * lanes or waiting[0][1].done()):
                done, work = waiting.popleft()
                yield done, work.result()
        for window, work in waiting:
            yield window, work.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _last_language(work: Future[Transcript] | None) -> str:
    stretches = work.result().languages if work else []
    return stretches[-1].text if stretches else ""
