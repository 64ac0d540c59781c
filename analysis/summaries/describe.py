"""Works out a story's title, and what each of its sentences is worth."""

from collections.abc import Sequence

from analysis.summaries.description import Description, Phrase, Sentence
from analysis.summaries.titles import lead_title
from analysis.text.sentences import sentences
from analysis.timeline import Evidence, Progress, StoryKind, no_progress, passage_of


def draft(story: Evidence, title: str = "") -> Description:
    found = [
        Sentence(*passage_of(words), round(min(len(words), 15) / 15 / (1 + place / 4), 3))
        for place, words in enumerate(sentences(story.transcript))
    ]
    phrases = [Phrase(one.start, one.end, one.score, place) for place, one in enumerate(found) if story.timed]
    return Description(
        title or lead_title(story), "given" if title else "lead", found, phrases, story.transcript.language
    )


def describe(story: Evidence, title: str = "") -> Description:
    return draft(story, title)


def describe_all(
    stories: Sequence[Evidence], kinds: Sequence[StoryKind] = (), progress: Progress = no_progress
) -> list[Description]:
    return [describe(story) for story in stories]
