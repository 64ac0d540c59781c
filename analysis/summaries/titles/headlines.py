"""Has a language model propose headlines, and keeps the best one that the story bears out."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from analysis.pretrained.catalogue import HEADLINE_WRITER
from analysis.pretrained.seq2seq import Seq2Seq, Written
from analysis.summaries.abstractive.faithfulness import has_the_facts, support
from analysis.summaries.abstractive.source_words import Source
from analysis.summaries.description import Description
from analysis.summaries.english.compression import capitalised
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.scoring.patter import without_segue
from analysis.summaries.titles.merit import merits
from analysis.summaries.titles.tidying import cased_like

# The figures here were chosen on stories that benchmarks/titles.py does not report on.
FIRST_PROMPT = "{}\n\nWhat is a short title for this article?"
SECOND_PROMPT = "Write a headline for this news story:\n\n{}"
GIST_WORDS = 90
OPENING_WORDS = 55
TOKENS = 24  # in a headline, at most
GOOD = 0.5  # the merit of a title that needs no second try
POOR = -0.8  # the merit of a title that loses to any lead
LEAD = -1.2  # the confidence in a title cut from the lead, beside the model's mean log-probabilities
QUESTION = '{}\n\nDoes this imply that "{}"?\n\nOPTIONS:\n- yes\n- no'
MOST_QUESTIONS = 2
SURE = 0.9  # the probability of a "yes" from which a title passes
LANES = 4


@cache
def _writer() -> Seq2Seq:
    return Seq2Seq(HEADLINE_WRITER, LANES)


def headlines(drafts: Sequence[tuple[AnalysedStory, Description]]) -> list[str]:
    """For each story, a generated headline, or the draft's own title if that is better.

    The model first reads the story's best sentences. If that gives nothing good, it tries again from the opening.
    """
    rankers = [HeadlineRanker(*each) for each in drafts]
    proposed = _proposals([FIRST_PROMPT.format(ranker.gist) for ranker in rankers], beams=6)
    found = _winners(rankers, proposed, GOOD)
    again = [at for at, title in enumerate(found) if not title]
    proposed = _proposals([SECOND_PROMPT.format(_opening(drafts[at][0])) for at in again], beams=4)
    for at, title in zip(again, _winners([rankers[at] for at in again], proposed, POOR), strict=True):
        found[at] = title or drafts[at][1].title
    return found


def _winners(rankers: Sequence["HeadlineRanker"], proposed: Sequence[list[Written]], enough: float) -> list[str]:
    with ThreadPoolExecutor(_writer().lanes) as pool:  # each may put questions to the model
        return list(pool.map(lambda ranker, titles: ranker.winner(titles, enough), rankers, proposed))


def _proposals(prompts: Sequence[str], beams: int) -> list[list[Written]]:
    return _writer().write(prompts, TOKENS, beams, no_repeat_ngram_size=2)


class HeadlineRanker:
    """All the titles that were proposed for one story, beginning with its draft's."""

    def __init__(self, analysed: AnalysedStory, drafted: Description) -> None:
        self._analysed, self._source = analysed, Source(analysed.texts)
        self.gist = _gist(analysed, drafted)
        self._proposed = {drafted.title: LEAD}
        self._refused: set[str] = set()

    def winner(self, proposed: Sequence[Written], enough: float) -> str:
        """The best title so far that is true and has enough merit. Empty if there is none."""
        for written in proposed:
            if written.finished:
                title = cased_like(written.text, self._analysed)
                self._proposed[title] = max(written.score, self._proposed.get(title, written.score))
        merit = merits(self._analysed, self._source, self._proposed)
        worthy = [title for title in merit if merit[title] >= enough and title not in self._refused]
        most_refused = len(self._refused) + MOST_QUESTIONS
        for title in sorted(worthy, key=lambda title: -merit[title]):
            # A title that keeps to one sentence's words and syntax passes as it is. Most false ones are stitched
            # together from several, so the model is asked whether the story implies those.
            if len(support(self._source, title)) == 1:
                return title
            if len(self._refused) < most_refused and has_the_facts(self._source, title):
                if _writer().chance(QUESTION.format(self.gist, title), "yes") >= SURE:
                    return title
                self._refused.add(title)
        return ""


def _gist(analysed: AnalysedStory, drafted: Description) -> str:
    """The best sentences, in the story's order."""
    worth = [sentence.score for sentence in drafted.sentences]
    best_first = sorted((at for at, score in enumerate(worth) if score > 0.05), key=lambda at: -worth[at])
    return _passage(analysed, best_first, GIST_WORDS)


def _opening(analysed: AnalysedStory) -> str:
    """The first sentences that say something. A presenter's introduction may, if it names the topic."""
    news = (
        at
        for at, text in enumerate(analysed.texts)
        if len(analysed.terms[at]) >= 3 and not analysed.formulas[at]
        if not analysed.is_patter(text) or analysed.topic_share(text) >= 0.25
    )
    return _passage(analysed, news, OPENING_WORDS)


def _passage(analysed: AnalysedStory, places: Iterable[int], words: int) -> str:
    texts: dict[int, str] = {}
    for at in places:
        if words <= 0:
            break
        text = without_segue(analysed.texts[at])
        first, _, rest = text.partition(" ")
        # The model would take a garbled first word for the story's subject.
        texts[at] = capitalised(rest if analysed.garbled_words(first) else text)
        words -= len(analysed.sentences[at])
    return " ".join(texts[at] for at in sorted(texts))
