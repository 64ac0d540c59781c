"""Makes the rows by which a person's turns are listed and searched."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from analysis.text.entities.spellings import is_lone, surname_of
from analysis.text.normalisation import terms_of
from analysis.text.tokenisation import stem
from analysis.timeline import Word, join_words
from library.edits.overlay import is_named
from library.models import Mention, Paragraph, Soundbite, Story
from library.models.stories import SpokenTurn
from library.utterances import utterances


def stems_of(words: Iterable[str], language: str) -> list[str]:
    language = language.partition("-")[0].lower() or "en"
    return [stem(term.form, language) for term in terms_of(list(words), language)]


def full_name(label: str, mentions: Iterable[Mention]) -> str:
    """Returns the one person among a story's names who bears the surname that a speaker goes by, or else the label."""
    if not is_lone(label):
        return label
    people = (each.text for each in mentions if each.kind == "person" and not is_lone(each.text))
    bearers = {name for name in people if surname_of(name) == surname_of(label)}
    # A title, as in "Mrs Marsh", may tell the speaker from the one who is named.
    return (
        bearers.pop() if len(bearers) == 1 and not label.lower().startswith(("mrs", "ms ", "ms.", "miss ")) else label
    )


def _without_label(words: list[Word], name: str) -> list[Word]:
    """A written interview has the speaker's label among its words."""
    length = len(name.split())
    return words[length:] if join_words(words[:length]).casefold() == f"{name.casefold()}:" else words


def soundbites_in(stories: Collection[Story], mentions: Sequence[Mention]) -> Iterator[Soundbite]:
    """Yields unsaved rows, which lack their spelling and identity."""
    turns = Paragraph.objects.filter(story__in=stories).values_list("story", "speakers")
    named = {story for story, rows in turns if any(is_named(SpokenTurn.of(row).label) for row in rows)}
    paragraphs = defaultdict(list)
    for paragraph in Paragraph.objects.filter(story__in=named):
        paragraphs[paragraph.story_id].append(paragraph)
    for story in (story for story in stories if story.id in named):
        own = [each for each in mentions if each.story_id == story.id]
        for voice, words in utterances((each, each.words) for each in paragraphs[story.id]):
            if (credit := voice.credit) and (words := _without_label(words, credit.name)):
                stems = stems_of((word.text for word in words), story.recording.language)
                yield Soundbite(
                    story=story,
                    label=(label := full_name(credit.name, own)),
                    start=words[0].start,
                    end=words[-1].end,
                    inferred=credit.inferred or label != credit.name,
                    role=credit.title,
                    date=story.recording.date,
                    stems=f" {' '.join(stems)} ",
                )
