"""Joins words that were heard separately, so that none is lost or doubled where they meet."""

from collections.abc import Sequence

from analysis.text.sentences import sentences
from analysis.timeline import Seconds, Transcript, Word

_SLACK = 0.15  # seconds by which two hearings of one word may differ
_SURE = 0.6


def bare(text: str) -> str:
    """For comparing words: without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def count_before(words: Sequence[Word], cut: Seconds) -> int:
    return sum(word.start + word.end < 2 * cut for word in words)


def echoes(earlier: Sequence[Word], later: Sequence[Word]) -> int:
    """How many words end the one and also start the other."""
    ends, starts = [bare(word.text) for word in earlier[-3:]], [bare(word.text) for word in later[:3]]
    return max((count for count in range(1, len(ends) + 1) if ends[-count:] == starts[:count]), default=0)


def carried_over(previous: Sequence[Word], words: Sequence[Word]) -> list[Word]:
    """A window's words, mended by those of the window before, which heard the cut at time 0 from both sides."""
    kept = count_before(previous, 0.0)
    last = previous[max(0, kept - 1) : kept]
    mended = _without_loss_or_echo(last, previous[kept:], words)
    if last and mended and mended[0].text.islower() and last[0].text.endswith((".", "?", "!")):
        # Whisper often takes a window to start in mid-sentence.
        opener = mended[0]._replace(text=mended[0].text.capitalize())
        if len(sentences(Transcript([last[0], opener]))) > 1:
            mended[0] = opener
    return mended


def _without_loss_or_echo(last: Sequence[Word], foreseen: Sequence[Word], words: Sequence[Word]) -> list[Word]:
    """The window before had `last` just before the cut, and `foreseen` after it."""
    if not words:
        return []
    first = words[0]
    if last and last[0].end > -_SLACK and echoes(last, words) and not echoes(last, foreseen):
        return list(words[1:])
    if len(foreseen) > 1 and echoes(foreseen[1:2], words[1:2]) and foreseen[0].confidence > first.confidence:
        first = first._replace(text=foreseen[0].text, confidence=foreseen[0].confidence)  # the cut clipped it
    for place, word in enumerate(foreseen):
        if bare(word.text) == bare(first.text) and word.start < first.end + _SLACK:
            # Only the window before knows whether a sentence starts here, and so whether the capital belongs.
            if word.text[0].isalpha() and first.text[0].isalpha():
                first = first._replace(text=word.text[0] + first.text[1:])
            lost = [word for word in foreseen[:place] if word.confidence > _SURE]
            return [*lost, first, *words[1:]]
    lost = [word for word in foreseen[:-1] if word.end < first.start + _SLACK / 3 and word.confidence > _SURE]
    return [*lost, *words]
