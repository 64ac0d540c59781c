"""Makes a spoken English sentence fit to print. `…` shows what was left out, and square brackets what was mended."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from analysis.summaries.editing.lead_ins import lead_in, place_in
from analysis.summaries.editing.mending import mended
from analysis.summaries.editing.slips import slip_odds, surprisals
from analysis.summaries.english.compression import ELLIPSIS, capitalised
from analysis.summaries.english.syntax import bare
from analysis.summaries.linear_models import Floats
from analysis.summaries.scoring.analysed_story import AnalysedStory

MIN_SLIP_ODDS = 0.4  # of a word that counts against a title


class Edited(NamedTuple):
    text: str
    clean: float  # the chance that no slip is left in it
    slips: tuple[str, ...]  # the likeliest ones, in bare form


class Editor:
    """Reads a story's sentences with a language model, which takes about 20 ms each, so only those asked for."""

    def __init__(self, analysed: AnalysedStory) -> None:
        self._texts = analysed.texts
        self.uses = Counter(bare(word) for text in analysed.texts for word in text.split())
        self._read: dict[int, Floats] = {}
        self.edited: dict[int, Edited] = {}

    def edit(self, places: Sequence[int], follows: bool = False) -> list[Edited]:
        """Edits some sentences. One that `follows` another keeps a lead-in of one word, such as "But"."""
        new = [at for at in places if at not in self._read]
        self._read.update(zip(new, surprisals([self._texts[at].split() for at in new]), strict=True))
        for at in places if follows else new:
            self.edited[at] = self._edited(self._texts[at].split(), self._read[at], follows)
        return [self.edited[at] for at in places]

    def _edited(self, said: list[str], surprisal: Floats, follows: bool) -> Edited:
        odds = slip_odds(said, surprisal, self.uses)
        start = lead_in(said, surprisal, self.uses)
        start *= not (follows and start == 1 and said[0][-1].isalnum())
        words, odds = said[start:], odds[start:]
        if (shown := mended(words, odds, self.uses)) != words:
            words = unmarked(" ".join(shown)).split()
            odds = slip_odds(words, surprisals([words])[0], self.uses)
        if place := " ".join(said[at] for at in place_in(said[:start])):
            shown = ["[In]", place.rstrip(","), ELLIPSIS, *shown]
        elif start and shown[0] != ELLIPSIS:
            shown = [ELLIPSIS, capitalised(shown[0]), *shown[1:]]
        slips = tuple(bare(word) for word, own in zip(words, odds, strict=True) if own >= MIN_SLIP_ODDS)
        return Edited(" ".join(shown), float(1 / (1 + odds.sum())), slips)


def unmarked(edited: str) -> str:
    """Returns an edited sentence without its signs, for a title to be made from."""
    plain = re.sub(rf"^\[In\] (.*?) {ELLIPSIS}", r"In \1,", edited)
    return " ".join(re.sub(rf"[][{ELLIPSIS}]", "", plain).split())
