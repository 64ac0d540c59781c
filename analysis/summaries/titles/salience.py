"""Says which of an English story's terms a headline would use, and which sentence states its main fact.

The first is the content selection of Informedia's titles (Witbrock and Mittal, 1999), learnt from reference headlines.
"""

from collections import defaultdict
from functools import cached_property
from heapq import nlargest
from itertools import accumulate
from math import log, log1p

from analysis.summaries.abstractive.source_words import Source, keys_of
from analysis.summaries.english.syntax import bare
from analysis.summaries.linear_models import NamedFeatures, chance
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.scoring.topic_signature import surprisal
from analysis.text.tokenisation import STOP_WORDS
from analysis.text.truecasing import in_lexicon

MAX_SENTENCES = 40  # a title comes from these first ones, which bounds the time for a story of any length
MAX_SENTENCE_WORDS = 70
LEAD_SENTENCES = 20  # among which the main fact is looked for
HEADLINE_TERMS = 8  # the most salient, which a title is measured against
_ROLES = ("teases", "chats", "introduces", "garbled")


class Salience:
    def __init__(self, analysed: AnalysedStory) -> None:
        self.analysed = analysed
        self.words = [text.split()[:MAX_SENTENCE_WORDS] for text in analysed.texts[:MAX_SENTENCES]]
        self.source = Source([" ".join(words) for words in self.words])
        self.roles: list[NamedFeatures] = [{} for _ in self.words]
        self.reports = [1.0] * len(self.words)
        if analysed.story.timed:  # a text has no presenter and no captioner
            roles = analysed.roles
            self.reports = (1 - roles.chats - roles.introduces)[:MAX_SENTENCES].tolist()
            self.roles = [{name: float(getattr(roles, name)[at]) for name in _ROLES} for at in range(len(self.words))]
        self.keys = [{key for word in words for key in keys_of(word)} for words in self.words]
        self.uses: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for sentence, words in enumerate(self.words):
            for at, word in enumerate(words):
                for key in sorted(keys_of(word)):
                    self.uses[key].append((sentence, at))
        self._reported_before = [0.0, *accumulate(self.reports)]

    @cached_property
    def terms(self) -> dict[str, float]:
        """The chance that a headline has each term."""
        return {key: chance("term", self.term_features(key)) for key in self.uses}

    @cached_property
    def main_terms(self) -> list[str]:
        return nlargest(HEADLINE_TERMS, self.terms, key=self.terms.__getitem__)

    @cached_property
    def main(self) -> list[float]:
        """The chance that each sentence states the main fact."""
        lead = [chance("main", self.sentence_features(at)) for at in range(min(len(self.words), LEAD_SENTENCES))]
        return lead + [0.0] * (len(self.words) - len(lead))

    @cached_property
    def best_sentences(self) -> list[int]:
        return sorted(range(len(self.words)), key=lambda at: -self.main[at])

    def recall(self, keys: set[str]) -> float:
        """Returns the share of a headline's terms that these are expected to hold."""
        expected = sum(self.terms[key] for key in self.main_terms)
        return sum(self.terms.get(key, 0) for key in sorted(keys)) / (expected or 1)

    def is_name(self, key: str) -> bool:
        inner = [self.words[sentence][at] for sentence, at in self.uses.get(key, ()) if at]
        return 2 * sum(word.lstrip("\"“'")[:1].isupper() for word in inner) > len(inner)

    def patter(self, key: str) -> float:
        """Returns how far a term belongs to greetings and hand-overs, as a presenter's name does."""
        sentences = [sentence for sentence, _ in self.uses.get(key, ())]
        return sum(1 - self.reports[at] for at in sentences) / (len(sentences) or 1)

    def is_addressed(self, key: str) -> bool:
        """Returns whether a name stands alone before or after a comma, as that of somebody spoken to does."""
        for sentence, at in self.uses.get(key, ()):
            words = self.words[sentence]
            opens = at < 2 and words[at].endswith(",") and words[0].lower() not in STOP_WORDS
            if opens or (0 < at == len(words) - 1 and words[at - 1].endswith(",")):
                return True
        return False

    def term_features(self, key: str) -> NamedFeatures:
        uses = self.uses[key]
        (first, place), sentences = uses[0], sorted({sentence for sentence, _ in uses})
        word, named = bare(self.words[first][place]), self.is_name(key)
        before = bare(self.words[first][place - 1]) if place else "|"
        often, late = log1p(sum(self.reports[at] for at in sentences)), log1p(self._reported_before[first])
        rarity = surprisal(key) / 10
        following = self.words[first][place + 1 : place + 2]
        features = {
            "often": often,
            "often and rare": often * rarity,
            "early uses": sum(self.reports[at] / (1 + self._reported_before[at]) for at in sentences),
            "late": late,
            "far in its sentence": log1p(place),
            "rarity": rarity,
            f"rarity {int(10 * rarity)}": 1,
            "story's length": log(len(self.uses)),
            "name": named,
            "name, often": named * often,
            "name, patter": named * self.patter(key),
            "first name": named and any(each.istitle() for each in following),
            "patter": self.patter(key),
            "number": key[0].isdigit(),
            "unknown": len(uses) == 1 and not in_lexicon(word),
            "first speaker": self.analysed.speakers[first] == self.analysed.speakers[0],
            f"ends {word[-2:]}": 1,
            f"after {before if before in STOP_WORDS or not place else ''}": 1,
            f"is {'' if named else key}": 1,
        }
        return features if self.analysed.story.timed else features | {"text": 1, "text, late": late}

    def sentence_features(self, at: int) -> NamedFeatures:
        words, keys = self.words[at], self.keys[at]
        plain, said = [bare(word) for word in words], set().union(*self.keys[:at])
        late, timed = log1p(self._reported_before[at]), self.analysed.story.timed
        new = self.recall(keys - said)
        features = {
            "late": late,
            "first": at == 0,
            "recall": self.recall(keys),
            "new recall": new,
            "precision": sum(self.terms[key] for key in sorted(keys)) / (len(keys) + 1),
            "top term": bool(keys.intersection(self.main_terms[:1])),
            f"length {min(len(words) // 5, 8)}": 1,
            "story's length": log(len(self.words)),
            "names": min(sum(map(self.is_name, keys)), 4),
            "number": any(key[0].isdigit() for key in keys),
            "past": any(word.endswith("ed") for word in plain),
            "question": words[-1].endswith("?"),
            "first speaker": self.analysed.speakers[at] == self.analysed.speakers[0],
            f"opens {plain[0] if plain[0] in STOP_WORDS else ''}": 1,
            "leans back": self.analysed.leaning[at],
            "personal": self.analysed.personal[at],
            **self.roles[at],
            **{f"has {word}": 1 for word in plain if word in STOP_WORDS},
        }
        return features if timed else features | {"text": 1, "text, late": late, "text, first": at == 0}
