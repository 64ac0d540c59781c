"""Makes the rows by which a person's turns are listed and searched."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from analysis.text.normalisation import terms_of
from analysis.text.tokenisation import stem
from library.edits.overlay import is_named
from library.models import Paragraph, Soundbite, Story
from library.models.stories import SpokenTurn
from library.utterances import utterances


def stems_of(words: Iterable[str], language: str) -> list[str]:
    language = language.partition("-")[0].lower() or "en"
    return [stem(term.form, language) for term in terms_of(list(words), language)]


def soundbites_in(stories: Collection[Story]) -> Iterator[Soundbite]:
    """Yields unsaved rows, which lack their spelling and identity."""
    turns = Paragraph.objects.filter(story__in=stories).values_list("story", "speakers")
    named = {story for story, rows in turns if any(is_named(SpokenTurn.of(row).label) for row in rows)}
    paragraphs = defaultdict(list)
    for paragraph in Paragraph.objects.filter(story__in=named):
        paragraphs[paragraph.story_id].append(paragraph)
    for story in stories:
        for voice, words in utterances((each, each.words) for each in paragraphs[story.id]):
            if credit := voice.credit:
                stems = stems_of((word.text for word in words), story.recording.language)
                yield Soundbite(
                    story=story,
                    label=credit.name,
                    start=words[0].start,
                    end=words[-1].end,
                    inferred=credit.inferred,
                    role=credit.title,
                    date=story.recording.date,
                    stems=f" {' '.join(stems)} ",
                )
