"""Speech to words, as a stream: sound, windows of speech, an engine, times on the recording's clock."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import dropwhile

from analysis.cores import threads
from analysis.media.mix import Samples
from analysis.speech.coverage import gaps
from analysis.speech.engine import Engine, Hints
from analysis.speech.models import hints_for, load_engine, model_folder
from analysis.speech.pieces import joined, later_by, retimed, with_words
from analysis.speech.seams import carried_over, count_before
from analysis.speech.timing import in_order
from analysis.speech.windows import Window, windows
from analysis.timeline import Seconds, Transcript, Word

__all__ = ["Heard", "joined", "prepare", "recognise"]

_MOST_LANES = 6  # windows in work at once; more would take small past 2 GB (benchmarks/speech_memory.py)


@dataclass(frozen=True)
class Heard:
    transcript: Transcript  # of this piece alone
    until: Seconds  # all sound before this is final, so a caller can resume from here


def prepare(model: str = "small") -> None:
    """Fetches and converts the model, unless that has been done."""
    model_folder(model)


def recognise(
    chunks: Iterable[Samples],
    model: str = "small",
    language: str = "",
    terms: Sequence[str] = (),
    start: Seconds = 0.0,
    done: Sequence[Heard] = (),
) -> Iterator[Heard]:
    """`chunks` is mono sound at 16 kHz, whose first sample lies at `start`.

    Given the same sound again, and the pieces that an interrupted run had `done`, it yields just the pieces that
    that run still would have. Starting the sound at the last `until` is quicker, and gives nearly the same.
    """
    lanes = min(threads(), _MOST_LANES)
    # Each lane's own thread works too, beside the pool that the lanes share.
    engine = load_engine(model, threads() - lanes + 1)
    hints = hints_for(engine, language, terms)
    stream, language_before = _still_to_hear(windows(chunks, start), done)
    previous: list[Word] = []
    for window, heard in _in_lanes(engine, stream, hints, lanes, language_before):
        own = window.own()
        words = carried_over(previous, heard.words)
        words = in_order(words[: count_before(words, own.duration)], own)
        piece = replace(with_words(heard, words, own.duration), gaps=gaps(words, own))
        if not done or window.until > done[-1].until:
            yield Heard(retimed(piece, own.on_clock), window.until)
        previous = later_by(-own.duration, heard).words if window.overlap else []


def _still_to_hear(stream: Iterator[Window], done: Sequence[Heard]) -> tuple[Iterator[Window], str]:
    """The windows from the last that was done, whose overlap mends the next, and the language spoken before them."""
    if not done:
        return stream, ""
    spoken = [stretch.text for heard in done[:-1] for stretch in heard.transcript.languages]
    return dropwhile(lambda window: window.until < done[-1].until, stream), spoken[-1] if spoken else ""


def _in_lanes(
    engine: Engine, stream: Iterable[Window], hints: Hints, lanes: int, language: str
) -> Iterator[tuple[Window, Transcript]]:
    """A window to a core scales far better than all cores to a window."""

    def hear(window: Window, before: Future[tuple[Transcript, str]]) -> tuple[Transcript, str]:
        """Also gives the last language that has been spoken."""
        heard = engine.hear(window, hints, lambda: before.result()[1]) if window.spoken else Transcript()
        return heard, heard.languages[-1].text if heard.languages else before.result()[1]

    waiting: deque[tuple[Window, Future[tuple[Transcript, str]]]] = deque()
    pool = ThreadPoolExecutor(lanes, "speech")
    try:
        latest = pool.submit(lambda: (Transcript(), language))
        for window in stream:
            latest = pool.submit(hear, window, latest)
            waiting.append((window, latest))
            while waiting and (len(waiting) > 2 * lanes or waiting[0][1].done()):
                oldest, work = waiting.popleft()
                yield oldest, work.result()[0]
        for oldest, work in waiting:
            yield oldest, work.result()[0]
    finally:
        pool.shutdown(cancel_futures=True)
