"""Holds what an English story's title is made from, and cuts candidates out of its best sentences."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from analysis.summaries.abstractive.source_words import Source, keys_of
from analysis.summaries.description import Sentence
from analysis.summaries.editing.editor import unmarked
from analysis.summaries.english.compression import fluent
from analysis.summaries.english.syntax import Parse, parse
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.scoring.salience import MAX_SENTENCE_WORDS, MAX_SENTENCES, Salience
from analysis.summaries.titles.extracts import Extract, extracts
from analysis.summaries.titles.headlinese import headlinese
from analysis.summaries.titles.tidying import LONGEST

SENTENCES = 3  # the likeliest to state the main fact, from which candidates are cut
WORD_COST = 0.025  # the share of a headline's terms that a word must add, to be worth its place in a shortlist


def keys_in(title: str) -> set[str]:
    return {key for word in title.split() for key in keys_of(word)}


class Material:
    def __init__(self, analysed: AnalysedStory, sentences: Sequence[Sentence]) -> None:
        self.analysed, self.salience = analysed, Salience(analysed)
        self.sentences = sentences[:MAX_SENTENCES]
        self.words = [(unmarked(one.edited) or one.text).split()[:MAX_SENTENCE_WORDS] for one in self.sentences]
        self.source = Source([" ".join(words) for words in self.words])
        self.worth = [one.score for one in self.sentences]
        if not analysed.story.timed:  # an article's scores are for its summary as a whole, and it leads with its point
            self.worth = [score / (1 + at) for at, score in enumerate(self.worth)]
        self.best = sorted(range(len(self.words)), key=lambda at: -self.worth[at])

    def claims(self, counts: Sequence[int]) -> Iterator[str]:
        """Yields so many clauses of the best sentence, of the second best and so on."""
        for (parsed, found), count in zip(self._extracts, counts, strict=False):
            yield from self._fullest((headlinese(parsed, one) for one in found if one.is_clause), count)

    def subjects(self, count: int) -> list[str]:
        """Returns noun phrases, which claim nothing."""
        phrases = (headlinese(parsed, one) for parsed, found in self._extracts for one in found if not one.is_clause)
        return self._fullest((phrase for phrase in phrases if len(keys_in(phrase)) > 1), count)

    def passage(self, words: int) -> str:
        """Returns the best sentences, in the story's order, until they have so many words."""
        chosen = []
        for at in self.best:
            if words > 0:
                chosen.append(at)
                words -= len(self.words[at])
        return " ".join(word for at in sorted(chosen) for word in self.words[at])

    @cached_property
    def _extracts(self) -> list[tuple[Parse, list[Extract]]]:
        said = ([piece.text for piece in fluent(self.words[at])] for at in self.best[:SENTENCES])
        return [(parsed, list(extracts(parsed))) for parsed in map(parse, filter(None, said))]

    def _fullest(self, titles: Iterable[str], count: int) -> list[str]:
        fitting = (title for title in dict.fromkeys(titles) if len(title) <= LONGEST)
        costs = {title: WORD_COST * title.count(" ") - self.salience.recall(keys_in(title)) for title in fitting}
        return sorted(costs, key=costs.__getitem__)[:count]
