"""Checks a generated sentence against the story: its words, what goes with what, and what is denied or only claimed."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from analysis.summaries.claims import is_doubt, is_negation, is_saying, subject_of, vocabulary
from analysis.summaries.syntax import Parse, parse
from analysis.text.numbers import read_number
from analysis.text.terms import STOP_WORDS, stem, tokens

_SAME = """win won; lose lost; die dead death died; say said tell told; find found; take took taken; make made; get got
    give gave given; go went gone; come came; sell sold sale; buy bought; pay paid; shoot shot; hold held; lead led
    leave left; meet met; fall fell fallen; rise rose risen; break broke broken; catch caught; steal stole stolen
    strike struck; speak spoke; see saw seen; run ran; begin began; seek sought; fight fought; build built; send sent
    keep kept; grow grew grown; throw threw thrown; flee fled; sink sank sunk; become became; bring brought; sue sued
    spend spent; man men; woman women; child children; britain british uk; america american us u.s; france french
    spain spanish; china chinese; germany german; ireland irish; wales welsh; scotland scottish"""
_FAMILIES = {
    stem(word): stem(family.split()[0])
    for line in _SAME.splitlines()
    for family in line.split(";")
    for word in family.split()
}
_GLUE = vocabulary("amid set new get go say vs near may might")  # headlines' own small words
_OFFICIAL = vocabulary(
    """police official officials authorities investigators firefighters deputies sheriff department agency forecasters
    officers spokesman spokeswoman spokesperson statement office ministry research service study report figures data
    survey researchers scientists company firm it"""
)
"""Sources whose routine statements a headline may give in its own voice."""
_RESULTS = vocabulary("up down above below before after against")  # small words that can reverse a story
NEIGHBOURS = 2  # sentences; words that a claim puts together must have been said this near each other


class Stance(NamedTuple):
    denied: bool
    doubted: bool
    reported: bool


@lru_cache(maxsize=50_000)
def _keys(word: str) -> frozenset[str]:
    """What a word is compared by: its stems, with irregular forms and numbers brought together."""
    parts = tokens(word.removesuffix("'s").removesuffix("’s"))
    keys = set()
    for at, part in enumerate(parts):
        if part[0].isdigit():
            keys.add(part.replace(",", "").rstrip("abcdefghijklmnopqrstuvwxyz"))
        elif number := read_number(parts, at):
            keys.add(number[0].rstrip("dhnrst"))
        elif part not in STOP_WORDS or part in _RESULTS or word.startswith("US"):
            keys.add(_FAMILIES.get(stem(part), stem(part)).replace(".", ""))
    return frozenset(keys)


class Source:
    """The sentences that a generated text must rest on."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._words = [text.split() for text in texts]
        self._parses: dict[int, Parse] = {}
        self._places: dict[str, list[tuple[int, int]]] = {}
        for sentence, words in enumerate(self._words):
            plain = [word.lower().strip(".,") for word in words]
            for at, word in enumerate(words):
                number = read_number(plain, at)  # "twenty five" supports 25
                initials = {"".join(each[0] for each in name).lower() for name in _names_from(words, at)}
                for key in _keys(word) | initials | ({number[0]} if number else set()):
                    self._places.setdefault(key, []).append((sentence, at))

    def support(self, claim: str, free_share: float = 0.0) -> list[int]:
        """The sentences that bear a claim out, the main one first; none if the story does not.

        `free_share` of its ordinary words may be the writer's own. Names and numbers never may.
        """
        said = parse(claim.split())
        places = {at: self._found(said.words[at]) for at in range(len(said.words)) if _is_content(said, at)}
        missing = [at for at, found in places.items() if not found]
        if len(missing) > free_share * len(places) or any(_is_exact(said, at) for at in missing):
            return []
        places = {at: found for at, found in places.items() if found}
        checks = (self._holds_together, self._has_its_objects, self._agrees)
        if not all(check(said, at, places) for at in places for check in checks):
            return []
        return _cover([{sentence for sentence, _ in found} for found in places.values()])

    def _found(self, word: str) -> list[tuple[int, int]]:
        each = [self._places.get(key) or self._related(key) for key in sorted(_keys(word))]
        return min(each, key=len, default=[])

    def _related(self, key: str) -> list[tuple[int, int]]:
        """`Russia` for `Russian`, which the stemmer keeps apart."""
        forms = [key + ending for ending in ("n", "an", "ian", "i")] + [
            key[:-cut] for cut in (1, 2, 3) if key.endswith(("n", "an", "ian")[cut - 1])
        ]
        return [place for form in forms if len(form) >= 4 and key.isalpha() for place in self._places.get(form, [])]

    def _parse(self, sentence: int) -> Parse:
        if sentence not in self._parses:
            self._parses[sentence] = parse(self._words[sentence])
        return self._parses[sentence]

    def _holds_together(self, said: Parse, at: int, places: dict[int, list[tuple[int, int]]]) -> bool:
        """A number counts what it counted, a name is whole, and a subject has not changed places with an object."""
        head, relation = said.heads[at], said.relations[at]
        if head == at or head not in places:
            return True
        pairs = [(own, other) for own in places[at][:50] for other in places[head][:50]]
        together = [(own[0], own[1], other[1]) for own, other in pairs if own[0] == other[0]]
        if relation == "nummod":
            return any(abs(own - other) <= 2 or self._parse(one).heads[own] == other for one, own, other in together)
        if relation == "compound" and said.tags[at] == said.tags[head] == "NNP":
            return bool(together)
        if relation in ("nsubj", "nsubjpass", "dobj") and together:
            roles = {self._role(self._parse(sentence), own, other) for sentence, own, other in together}
            if (own_role := self._role(said, at, head)) and roles == {"acts" if own_role == "suffers" else "suffers"}:
                return False
        if relation == "ccomp" or (relation == "parataxis" and is_saying(said.bare[at])):
            return bool(together)  # who says it
        return relation not in ("nsubj", "dobj") or any(abs(own[0] - other[0]) <= NEIGHBOURS for own, other in pairs)

    def _has_its_objects(self, said: Parse, verb: int, places: dict[int, list[tuple[int, int]]]) -> bool:
        """Who "won a contest on the stage" did not win the stage, and "a safe road to the site" is no safe site."""
        if said.relations[verb] in ("acomp", "attr") and (subject := subject_of(said, said.heads[verb])) is not None:
            about = {place for at in said.phrase(subject) for place in places.get(at, [])}
            describes = [(sentence, self._parse(sentence), at) for sentence, at in places[verb][:5]]
            return any(
                one.relations[at] != "amod" or (sentence, one.heads[at]) in about for sentence, one, at in describes
            )
        for slot, filler in _objects(said, verb).items():
            claimed = {place for at in said.phrase(filler) for place in places.get(at, [])}
            verdicts = []
            for sentence, at in places[verb][:5]:
                parsed = self._parse(sentence)
                if (told := _objects(parsed, at).get(slot)) is None or parsed.tags[told] in ("PRP", "DT"):
                    verdicts.append(True)
                else:
                    verdicts.append(any((sentence, word) in claimed for word in _core(parsed, told)))
            if not any(verdicts):
                return False
        return True

    @staticmethod
    def _role(parsed: Parse, noun: int, verb: int) -> str:
        while parsed.relations[noun] == "compound":
            noun = parsed.heads[noun]
        if parsed.heads[noun] != verb:
            return ""
        acts = parsed.relations[noun] == "nsubj" and parsed.dependants(verb, "dobj")
        return "acts" if acts else "suffers" if parsed.relations[noun] in ("dobj", "nsubjpass") else ""

    def _agrees(self, said: Parse, at: int, places: dict[int, list[tuple[int, int]]]) -> bool:
        """Somewhere the story says this verb as firmly as the claim does, and no less or more negatively."""
        predicate = said.tags[at][0] == "V" or said.relations[at] in ("root", "acomp", "attr", "oprd")
        if not predicate or said.relations[at] == "prep" or is_negation(said.bare[at]) or is_saying(said.bare[at]):
            return True
        denied = _stance(said, at).denied
        doubted = any(is_doubt(word) or word in ("would", "if") for word in said.bare) or "?" in said.words[-1]
        reported = doubted or any(map(is_saying, said.bare)) or any(":" in word for word in said.words)
        shared = [{sentence for sentence, _ in found} for found in places.values()]
        nearest = sorted(places[at], key=lambda place: -sum(place[0] in holders for holders in shared))[:3]
        stances = (_stance(self._parse(sentence), word) for sentence, word in nearest)
        return any(one.denied == denied and doubted >= one.doubted and reported >= one.reported for one in stances)


def _names_from(words: Sequence[str], at: int) -> Iterator[Sequence[str]]:
    """`General Motors` supports `GM`."""
    for end in range(at + 2, min(at + 4, len(words)) + 1):
        if all(word.istitle() for word in words[at:end]):
            yield words[at:end]


def _is_content(said: Parse, at: int) -> bool:
    word = said.bare[at]
    return bool(_keys(said.words[at])) and not (_keys(word) <= _GLUE | {"before", "after"} and not _is_exact(said, at))


def _is_exact(said: Parse, at: int) -> bool:
    word = said.words[at].lstrip("\"'(")
    named = said.tags[at].startswith("NNP") or (at > 0 and word[:1].isupper())
    return named or said.tags[at] == "CD" or any(map(str.isdigit, word))


def _objects(parsed: Parse, verb: int) -> dict[str, int]:
    """A verb's direct object, and what it is "for" or "of" doing."""
    found = dict(zip([""], parsed.dependants(verb, "dobj"), strict=False))
    return found | {
        parsed.bare[joint]: at for joint in parsed.dependants(verb, "prep") for at in parsed.dependants(joint, "pcomp")
    }


def _core(parsed: Parse, noun: int) -> list[int]:
    """The words that may stand for a phrase: not those of a clause inside it."""
    found = [noun]
    for word in found:
        found += parsed.dependants(word, "compound", "amod", "nummod", "poss", "conj", "appos", "pobj", "nmod")
        found += [at for at in parsed.dependants(word, "prep") if parsed.bare[at] in ("of", "for", "in")]
    return found


def _governors(parsed: Parse, word: int) -> Iterator[tuple[int, int]]:
    """Each word whose truth this one's hangs on, with the word above it."""
    while True:
        head = parsed.heads[word]
        yield word, head
        stands_alone = parsed.relations[word] in ("relcl", "appos", "advcl", "parataxis") or (
            parsed.relations[word] == "conj" and subject_of(parsed, word) is not None
        )
        if head == word or stands_alone:
            return
        word = head


def _stance(parsed: Parse, word: int) -> Stance:
    denied = doubted = reported = False
    for above, head in _governors(parsed, word):
        helpers = [at for at in parsed.children[above] if at < word and parsed.relations[at] not in ("advcl", "prep")]
        helpers += parsed.dependants(above, "neg") if parsed.tags[above][0] == "V" else []
        helpers += [
            at
            for noun in parsed.dependants(above, "nsubj", "nsubjpass", "dobj")
            for at in parsed.dependants(noun, "det")
        ]
        around = [parsed.bare[at] for at in (above, *helpers)]
        denied |= any(map(is_negation, around))
        doubted |= any(is_doubt(text) or text in ("if", "would") for text in around)
        if parsed.relations[above] == "ccomp" and is_saying(parsed.bare[head]):
            source = subject_of(parsed, head)
            reported |= source is None or parsed.bare[source] not in _OFFICIAL
    return Stance(denied, doubted or parsed.words[-1].endswith("?"), reported)


def _cover(holders: list[set[int]]) -> list[int]:
    """Few sentences that between them hold every word."""
    chosen: list[int] = []
    while holders:
        chosen.append(max(sorted(set().union(*holders)), key=lambda one: sum(one in each for each in holders)))
        holders = [each for each in holders if chosen[-1] not in each]
    return chosen
