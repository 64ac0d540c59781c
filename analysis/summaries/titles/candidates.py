"""Gathers the titles that can be made from an English story's own words: claims, and subjects that claim nothing."""

from collections.abc import Iterable, Iterator

from analysis.summaries.abstractive.source_words import keys_of
from analysis.summaries.english.compression import fluent
from analysis.summaries.english.syntax import Parse, parse
from analysis.summaries.titles.extracts import Extract, extracts
from analysis.summaries.titles.headlinese import headlinese
from analysis.summaries.titles.salience import Salience
from analysis.summaries.titles.tidying import LONGEST

WORD_COST = 0.035  # the share of a headline's terms that a word must add, to be worth its place in a shortlist
RUN_ON_WORDS = 20  # that are parsed of a long stretch without punctuation, which is several sentences


def keys_in(title: str) -> set[str]:
    return {key for word in title.split() for key in keys_of(word)}


class OwnWords:
    """The candidates in those sentences that are likeliest to state the main fact."""

    def __init__(self, salience: Salience, sentences: int) -> None:
        self._salience = salience
        self._found: list[tuple[Parse, list[Extract]]] = []
        for at in salience.best_sentences[:sentences]:
            if words := [piece.text for piece in fluent(salience.words[at])]:
                is_run_on = len(words) > 2 * RUN_ON_WORDS and all(word[-1].isalnum() for word in words)
                parsed = parse(words[:RUN_ON_WORDS] if is_run_on else words)
                self._found.append((parsed, list(extracts(parsed))))

    def claims(self, each: int) -> Iterator[str]:
        """Yields so many clauses of each sentence."""
        for parsed, found in self._found:
            yield from self._best((headlinese(parsed, one) for one in found if one.is_clause), each)

    def subjects(self, count: int) -> list[str]:
        phrases = (headlinese(parsed, one) for parsed, found in self._found for one in found if not one.is_clause)
        return self._best((phrase for phrase in phrases if len(keys_in(phrase)) > 1), count)

    def _best(self, titles: Iterable[str], count: int) -> list[str]:
        fitting = (title for title in dict.fromkeys(titles) if len(title) <= LONGEST)
        return sorted(fitting, key=lambda title: WORD_COST * title.count(" ") - self._salience.recall(keys_in(title)))[
            :count
        ]
