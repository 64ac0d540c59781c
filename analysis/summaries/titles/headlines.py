"""Has a language model propose headlines, and keeps the best one that the story bears out."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from analysis.pretrained.catalogue import HEADLINE_WRITER
from analysis.pretrained.seq2seq import Seq2Seq, Written
from analysis.summaries.description import Description
from analysis.summaries.english.compression import ELLIPSIS, capitalised
from analysis.summaries.generated.sources import Source
from analysis.summaries.generated.support import has_the_facts, support
from analysis.summaries.scoring.patter import without_segue
from analysis.summaries.scoring.quotability import leans_back
from analysis.summaries.scoring.reading import Reading
from analysis.summaries.titles.keywords import keyword_title
from analysis.summaries.titles.merit import merits
from analysis.summaries.titles.wording import cased_like


class _Try(NamedTuple):
    prompt: str
    words: int  # of the story, that go into it
    beams: int
    enough: float  # the merit at which a story needs no further try


# The figures here were chosen on stories that benchmarks/titles.py does not report on.
GIST_WORDS, TOKENS = 90, 24
TRIES = (
    _Try("{}\n\nWhat is a short title for this article?", GIST_WORDS, beams=6, enough=0.5),
    _Try("Write a headline for this news story:\n\n{}", 55, beams=4, enough=-0.8),
)
LEAD = -1.2  # the confidence in a title cut from the lead, beside the model's mean log-probabilities
QUESTION = '{}\n\nDoes this imply that "{}"?\n\nOPTIONS:\n- yes\n- no'
MOST_QUESTIONS, SURE = 2, 0.9
RAMBLES = 150  # words; a broadcast story this long may be titled with its keywords
ON_TOPIC = 0.25  # share of such a story's topic that its lead must name


@cache
def _writer() -> Seq2Seq:
    return Seq2Seq(HEADLINE_WRITER)


def headlines(drafts: Sequence[tuple[Reading, Description]]) -> list[str]:
    """For each story, a generated headline, or the draft's own title if that is better."""
    contests = [Contest(*each) for each in drafts]
    found = [""] * len(drafts)
    for prompt, words, beams, enough in TRIES:
        wanting = [at for at, title in enumerate(found) if not title]
        prompts = [prompt.format(_gist(*drafts[at], words)) for at in wanting]
        for at, proposed in zip(wanting, _writer().write(prompts, TOKENS, beams, no_repeat_ngram_size=2), strict=True):
            found[at] = contests[at].winner(proposed, enough)
    return [title or _last_resort(*drafted) for title, drafted in zip(found, drafts, strict=True)]


class Contest:
    """All the titles that were proposed for one story, beginning with its draft's."""

    def __init__(self, reading: Reading, drafted: Description) -> None:
        self._reading, self._source = reading, Source(reading.texts)
        self._gist = _gist(reading, drafted, GIST_WORDS)
        self._proposed = {drafted.title: LEAD}
        self._refused: set[str] = set()

    def winner(self, proposed: Sequence[Written], enough: float) -> str:
        """The best title so far that is true and has enough merit. Empty if there is none."""
        for written in proposed:
            if written.finished:
                title = cased_like(written.text, self._reading)
                self._proposed[title] = max(written.score, self._proposed.get(title, written.score))
        merit = merits(self._reading, self._source, self._proposed)
        worthy = [title for title in merit if merit[title] >= enough and title not in self._refused]
        most_refused = len(self._refused) + MOST_QUESTIONS
        for title in sorted(worthy, key=lambda title: -merit[title]):
            # A title that keeps to one sentence's words and syntax passes as it is. Most false ones are stitched
            # together from several, so the model is asked whether the story implies those.
            if len(support(self._source, title)) == 1:
                return title
            if len(self._refused) < most_refused and has_the_facts(self._source, title):
                if _writer().chance(QUESTION.format(self._gist, title), "yes") >= SURE:
                    return title
                self._refused.add(title)
        return ""


def _gist(reading: Reading, drafted: Description, length: int) -> str:
    """What the model reads: the best sentences, in order."""
    worth = [sentence.score for sentence in drafted.sentences]
    chosen, words = [], 0
    for at in sorted(range(len(worth)), key=lambda at: -worth[at]):
        if worth[at] > 0.05 and words < length:
            chosen.append(at)
            words += len(reading.sentences[at])
    return " ".join(_cleaned(reading.texts[at], reading) for at in sorted(chosen))


def _cleaned(text: str, reading: Reading) -> str:
    """The model takes a garbled first word for the story's subject."""
    first, _, rest = (text := without_segue(text)).partition(" ")
    return capitalised(rest if reading.garbled_words(first) else text)


def _last_resort(reading: Reading, drafted: Description) -> str:
    rambles = reading.is_english_speech and len(reading.story.transcript.words) >= RAMBLES
    lead = drafted.title
    is_fragment = leans_back(lead) or lead.endswith(f"{ELLIPSIS}”")
    weak = is_fragment or reading.is_patter(lead) or reading.topic_share(lead) < ON_TOPIC
    return (keyword_title(reading) if rambles and weak else "") or lead
