"""Finds a story's named entities: its people, places and organisations."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from analysis.stories.roles import sentence_roles
from analysis.text.entities.aliases import LEADER_BY_SURNAME, merge_variants, resolve_alias, spelt_alike
from analysis.text.entities.capitalised_runs import CapitalisedRun, capitalised_runs, count_entities
from analysis.text.entities.networks import NETWORK
from analysis.text.sentences import sentences
from analysis.text.truecasing import in_lexicon, is_name, truecase
from analysis.timeline import Entity, Evidence, StoryName, Transcript, join_words

# The tagger reads so many words on each side of a name, which take most of its time. Tuned with benchmarks/entities.py.
CONTEXT_WORDS_IN_TEXT = 1
CONTEXT_WORDS_IN_BROADCAST = 3  # more, since a broadcast's capitals are only guesses
MAX_HAND_OVER_WORDS = 10  # a longer introduction says something of the story
_NETWORK = re.compile(rf"\b(?=[A-Z])(?i:{NETWORK})\b")
_EMPLOYER = re.compile(
    rf"{_NETWORK.pattern}(?=['’]s? [A-Z]\w+ [A-Z]|(?: \w+){{0,3}} (?:correspondent|reporter|analyst|contributor))"
)


class EntityFinder:
    """Finds the entities in the stories of one recording, any of which may tell who is meant in another."""

    def __init__(self, recording: Evidence) -> None:
        self._recording = recording
        self._context = CONTEXT_WORDS_IN_BROADCAST if recording.timed else CONTEXT_WORDS_IN_TEXT
        self._people_by_word: dict[str, Counter[str]] = {}

    def entities(self, story: Evidence) -> list[StoryName]:
        """Returns each entity once, under one name, the most mentioned first. The tagger knows English only."""
        if story.transcript.language not in ("en", ""):
            return []
        said = (text for text in _sentences(story.transcript) if text.lower() not in self._courtesies)
        runs = capitalised_runs(said, self._context)
        titled = {run.text for run in runs if run.title}
        uses: Counter[Entity] = Counter()
        for (name, kind), count in merge_variants(
            count_entities([run for run in runs if not self._is_garbled(run)])
        ).items():
            if kind == "person":
                name = self._usual_spelling(name) if " " in name else self._full_name(name, name in titled or count > 1)
            if name and not self._is_incidental(entity := Entity(name, kind)):
                uses[entity] += count
        return [StoryName(*entity) for entity, _ in uses.most_common()]

    def _is_garbled(self, run: CapitalisedRun) -> bool:
        """Returns whether a run looks made up. Live captions and recognisers seldom make up the same word twice."""
        if not self._recording.timed or resolve_alias(run.text):
            return False
        return not any(
            (len(word) > 2 and in_lexicon(word)) or sum(other.uses for other in self._runs_by_word.get(word, ())) > 1
            for word in run.text.split()
        )

    def _usual_spelling(self, name: str) -> str:
        spellings = {
            run.text: run.uses
            for run in (self._runs_by_word.get(name.split()[0], ()) if self._recording.timed else ())
            if run.text.count(" ") == name.count(" ") and spelt_alike(name, run.text)
        }
        return max([name, *spellings], key=lambda spelling: spellings.get(spelling, 1))

    def _full_name(self, word: str, prominent: bool) -> str:
        """Returns the full name for a lone word, or else the word. A form of address in talk gives an empty string."""
        if word in LEADER_BY_SURNAME:
            return LEADER_BY_SURNAME[word]
        people = self._people_with(word)
        full_names = [person for person in people if person.endswith(f" {word}")]
        # One passing mention of Bill Clinton does not make him the "Clinton" of another story.
        if len(full_names) == 1 and people[full_names[0]] > 1:
            return self._usual_spelling(full_names[0])
        given_name = any(person.startswith(f"{word} ") for person in people)
        return word if not self._recording.timed or (prominent and not given_name) else ""

    def _people_with(self, word: str) -> Counter[str]:
        if word not in self._people_by_word:
            found = merge_variants(count_entities([run for run in self._runs_by_word.get(word, ()) if " " in run.text]))
            self._people_by_word[word] = Counter(
                {name: uses for (name, kind), uses in found.items() if kind == "person"}
            )
        return self._people_by_word[word]

    def _is_incidental(self, entity: Entity) -> bool:
        """Returns whether this is the broadcaster, one of its staff, or an ordinary word.

        Truecasing and recognisers give some ordinary words a capital.
        """
        if not self._recording.timed:
            return False
        if " " not in entity.name and not entity.name.isupper() and not is_name(entity.name):
            return True
        if entity.kind == "person":
            return any(spelt_alike(entity.name, member) for member in self._staff)
        return entity.name.split()[0] in self._broadcasters

    @cached_property
    def _sentences(self) -> list[str]:
        return _sentences(self._recording.transcript)

    @cached_property
    def _courtesies(self) -> set[str]:
        """Returns a broadcast's greetings, hand-overs and sign-offs in lower case. Their names are not in the news."""
        # A text that names no broadcaster is seldom a transcript, and is not worth the model's time.
        if not self._recording.timed and not any(map(_NETWORK.search, self._sentences)):
            return set()
        said = sentences(self._recording.transcript)
        roles = sentence_roles(self._recording, said)
        return {
            join_words(words).lower()
            for words, chats, introduces in zip(said, roles.chats, roles.introduces, strict=True)
            if chats + introduces * (len(words) <= MAX_HAND_OVER_WORDS) > 0.5
        }

    @cached_property
    def _runs_by_word(self) -> dict[str, list[CapitalisedRun]]:
        runs = defaultdict(list)
        for run in capitalised_runs(self._sentences, self._context):
            for word in set(run.text.split()):
                runs[word].append(run)
        return runs

    @cached_property
    def _broadcasters(self) -> set[str]:
        """Returns the first words of the networks that keep being named in sign-offs, or as somebody's employer."""
        named = Counter(
            network.split()[0]
            for text in self._sentences
            for network in (_NETWORK if text.lower() in self._courtesies else _EMPLOYER).findall(text)
        )
        return {network for network, uses in named.items() if uses > 1}

    @cached_property
    def _staff(self) -> set[str]:
        speakers = self._recording.voices.speakers
        ours = "|".join(["[Oo]ur own", *(rf"{re.escape(network)}(?: News)?['’]s?" for network in self._broadcasters)])
        return {
            *(speaker.name for speaker in speakers if speaker.name and speaker.role in ("anchor", "reporter")),
            *re.findall(rf"\b(?:{ours}) ([A-Z]\w+ [A-Z]\w+)", "\n".join(self._sentences)),
        }


def _sentences(transcript: Transcript) -> list[str]:
    """Returns truecased sentences. The tagger needs capitals, which Vosk omits and some texts use throughout."""
    if all(word.text.lower() == word.text for word in transcript.words):
        transcript = Transcript([word._replace(text=word.text.upper()) for word in transcript.words], "en")
    return [" ".join(word.text for word in sentence) for sentence in sentences(truecase(transcript))]
