"""Has a language model propose headlines, and keeps the best one that the story bears out."""

from collections.abc import Sequence
from functools import cache

from analysis.pretrained.catalogue import HEADLINE_WRITER
from analysis.pretrained.seq2seq import Seq2Seq, Written
from analysis.summaries.description import Description
from analysis.summaries.english.compression import capitalised
from analysis.summaries.generated.sources import Source
from analysis.summaries.generated.support import has_the_facts, support
from analysis.summaries.scoring.patter import without_segue
from analysis.summaries.scoring.reading import Reading
from analysis.summaries.titles.keywords import keyword_title
from analysis.summaries.titles.merit import ranked
from analysis.summaries.titles.wording import cased_like

# The figures here were chosen on stories that benchmarks/titles.py does not report on.
GIST_WORDS = 90
TRIES = (
    ("{}\n\nWhat is a short title for this article?", GIST_WORDS),
    ("Write a headline for this news story:\n\n{}", GIST_WORDS // 2),  # for the stories that the first fails
)
BEAMS, TOKENS = 6, 24
WRITTEN_LEAD, SPOKEN_LEAD = -0.9, -1.1  # the score of a title cut from the lead, as if the model had written it
A_SEAM = 0.1  # what a title loses for each further sentence that its words come from
QUESTION = '{}\n\nDoes this imply that "{}"?\n\nOPTIONS:\n- yes\n- no'
MOST_QUESTIONS, SURE = 2, 0.95
RAMBLES = 150  # words; a broadcast story this long may be titled with its keywords
ON_TOPIC = 0.25  # share of such a story's topic that its lead must name


@cache
def _writer() -> Seq2Seq:
    return Seq2Seq(HEADLINE_WRITER)


def headlines(drafts: Sequence[tuple[Reading, Description]]) -> list[str]:
    """For each story, a generated headline, or the draft's own title if that is better."""
    found = [""] * len(drafts)
    for prompt, length in TRIES:
        wanting = [at for at, title in enumerate(found) if not title]
        prompts = [prompt.format(_gist(*drafts[at], length)) for at in wanting]
        for at, proposed in zip(wanting, _writer().write(prompts, TOKENS, BEAMS, no_repeat_ngram_size=2), strict=True):
            found[at] = best_headline(*drafts[at], proposed)
    return [title or _last_resort(*drafted) for title, drafted in zip(found, drafts, strict=True)]


def best_headline(reading: Reading, drafted: Description, proposed: Sequence[Written]) -> str:
    """Empty if none will do. The draft's title competes too.

    A title that keeps to the words and syntax of one sentence passes as it is. Most false ones are paraphrases, or
    stitched together from several sentences, so the model is asked whether the story implies those.
    """
    source, questions = Source(reading.texts), 0
    titles = [(cased_like(written.text, reading), written.score) for written in proposed if written.finished]
    titles.append((drafted.title, SPOKEN_LEAD if reading.is_english_speech else WRITTEN_LEAD))
    seams = {title: len(source.cover(title.split())) - 1 for title, _ in titles}
    for title in ranked(reading, [(title, score - A_SEAM * seams[title]) for title, score in titles]):
        if not seams[title] and support(source, title):
            return title
        if questions < MOST_QUESTIONS and has_the_facts(source, title):
            questions += 1
            if _writer().chance(QUESTION.format(_gist(reading, drafted, GIST_WORDS), title), "yes") >= SURE:
                return title
    return ""


def _gist(reading: Reading, drafted: Description, length: int) -> str:
    """What the model reads: the best sentences, in order."""
    worth = [sentence.score for sentence in drafted.sentences]
    chosen, words = [], 0
    for at in sorted(range(len(worth)), key=lambda at: -worth[at]):
        if worth[at] > 0.05 and words < length:
            chosen.append(at)
            words += len(reading.sentences[at])
    return " ".join(capitalised(without_segue(reading.texts[at])) for at in sorted(chosen))


def _last_resort(reading: Reading, drafted: Description) -> str:
    rambles = reading.is_english_speech and len(reading.story.transcript.words) >= RAMBLES
    weak = reading.is_patter(drafted.title) or reading.topic_share(drafted.title) < ON_TOPIC
    return (keyword_title(reading) if rambles and weak else "") or drafted.title
