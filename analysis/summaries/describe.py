"""Works out a story's title, and what each of its sentences is worth."""

from collections.abc import Sequence
from dataclasses import replace

from analysis.summaries.description import Description, Sentence, TitleOrigin
from analysis.summaries.extracts.phrases import phrases
from analysis.summaries.scoring.dialogue import Dialogue
from analysis.summaries.scoring.quotability import leans_back
from analysis.summaries.scoring.reading import Reading, terms_of
from analysis.summaries.scoring.scores import scores
from analysis.summaries.titles.banners import banner_title
from analysis.summaries.titles.lead import lead_title
from analysis.timeline import Evidence, StoryKind

STORIES_A_BATCH = 32  # for `describe_all`: headlines that are written together take half the time
FEWEST_WORDS = 15  # a shorter story is its own headline
FARTHEST_NAME = 3  # sentences between a pronoun and what it stands for
_NO_NEWS = (StoryKind.COMMERCIAL, StoryKind.TEASER)


def draft(story: Evidence, title: str = "") -> Description:
    """With no language model, in milliseconds: the title is the one given, the banner or the lead."""
    return _draft(Reading(story), title)


def describe_all(
    stories: Sequence[Evidence], kinds: Sequence[StoryKind] = (), titles: Sequence[str] = ()
) -> list[Description]:
    """Much faster than one at a time. Adverts, teasers and stories that are given a title get no headline."""
    readings = [Reading(story) for story in stories]
    drafts = [_draft(reading, titles[at] if titles else "") for at, reading in enumerate(readings)]
    wanting = [
        at
        for at, reading in enumerate(readings)
        if drafts[at].title_origin == "lead" and not (kinds and kinds[at] in _NO_NEWS) and _can_headline(reading)
    ]
    if wanting:
        from analysis.summaries.titles.headlines import headlines  # only workers load the model's runtime

        for at, title in zip(wanting, headlines([(readings[at], drafts[at]) for at in wanting]), strict=True):
            if title != drafts[at].title:
                drafts[at] = replace(drafts[at], title=title, title_origin="generated")
    return drafts


def _draft(reading: Reading, title: str) -> Description:
    origin: TitleOrigin = "given" if title else "banner"
    title = title or banner_title(reading)
    dialogue = Dialogue(reading)
    worth = scores(reading, dialogue, terms_of(title, reading.language))
    if not title:
        title, origin = lead_title(reading, worth), "lead"
    sentences = [
        Sentence(
            reading.texts[at],
            round(words[0].start, 2),
            round(words[-1].end, 2),
            round(worth[at], 3),
            needs,
            dialogue.speaker(at),
            dialogue.listener(at),
        )
        for at, (words, needs) in enumerate(zip(reading.sentences, _needs(reading, dialogue, worth), strict=True))
    ]
    return Description(
        title, origin, sentences, phrases(reading, worth) if reading.story.timed else [], reading.language
    )


def _needs(reading: Reading, dialogue: Dialogue, worth: Sequence[float]) -> list[int]:
    """An answer needs its question. "He said" needs the last sentence that stands on its own."""
    needs, standing = [], -FARTHEST_NAME - 1
    for at, text in enumerate(reading.texts):
        leaning = reading.english and not dialogue.acts and leans_back(text)
        if at in dialogue.answers:
            needs.append(at - dialogue.answers[at])
        else:
            needs.append(at - standing if leaning and at - standing <= FARTHEST_NAME else 0)
        if not leaning and worth[at] and len(reading.terms[at]) >= 2:
            standing = at
    return needs


def _can_headline(reading: Reading) -> bool:
    news = [len(words) for words, formula in zip(reading.sentences, reading.formulas, strict=True) if not formula]
    return reading.english and sum(news) >= FEWEST_WORDS
