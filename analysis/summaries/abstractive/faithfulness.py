"""Checks a generated sentence against the story: its words, what goes with what, and how firmly it is said."""

from collections.abc import Iterator
from itertools import product

from analysis.summaries.abstractive.source_words import Place, Source, keys_of
from analysis.summaries.abstractive.stance import allows, stance
from analysis.summaries.english.claims import is_negation, is_saying, subject_of, vocabulary
from analysis.summaries.english.syntax import Parse, parse

_GLUE = vocabulary("amid set new get go say vs near may might")  # headlines' own small words
_PARTIES = vocabulary("to for of with from against")  # a verb has only one of each, unlike "in" and "on"
_SUBJECTS = ("nsubj", "nsubjpass")
NEIGHBOURS = 2  # sentences; how far a pronoun or "the company" may lie from its name
MOST_PLACES = 8  # of a word's places in the story, those that are examined


def support(source: Source, claim: str, free_share: float = 0.0) -> list[int]:
    """The sentences that bear a claim out, the main one first; none if the story does not.

    `free_share` of its ordinary words may be the writer's own. Names and numbers never may.
    """
    found = _traced(source, claim, free_share)
    if found is None or not all(map(found.is_borne_out, found.places)):
        return []
    return source.cover(found.said.words[at] for at in found.places)


def has_the_facts(source: Source, claim: str) -> bool:
    """A looser check, for where the parser may be wrong: the story's words and counts, said no more firmly."""
    found = _traced(source, claim, 0.0)
    return found is not None and all(found.is_as_firm(word) and found.counts_alike(word) for word in found.places)


def _traced(source: Source, claim: str, free_share: float) -> "_Claim | None":
    said = parse(claim.split())
    places = {at: source.find(word) for at, word in enumerate(said.words) if _is_content(said, at)}
    own = [at for at, found in places.items() if not found]
    if len(own) > free_share * len(places) or any(_is_exact(said, at) for at in own):
        return None
    return _Claim(said, {at: places[at] for at in places if places[at]}, source)


class _Claim:
    """A parsed claim, with the places in the story of each of its words."""

    def __init__(self, said: Parse, places: dict[int, list[Place]], source: Source) -> None:
        self.said, self.source = said, source
        holders = [{place.sentence for place in found} for found in places.values()]

        def likeness(place: Place) -> int:
            return sum(place.sentence in each for each in holders)

        self.places = {at: sorted(found, key=likeness, reverse=True)[:MOST_PLACES] for at, found in places.items()}

    def is_borne_out(self, word: int) -> bool:
        return self._is_attached(word) and self._has_its_objects(word) and self.is_as_firm(word)

    def counts_alike(self, verb: int) -> bool:
        """Where "one was killed and 11 wounded", nobody "kills 11"."""
        counted = (at for filler in _objects(self.said, verb).values() for at in self.said.phrase(filler))
        return all(self.said.tags[at] != "CD" for at in counted) or self._has_its_objects(verb)

    def _told(self, word: int) -> Iterator[tuple[Parse, Place]]:
        return ((self.source.parse(place.sentence), place) for place in self.places[word])

    def _together(self, word: int, other: int) -> list[tuple[Parse, int, int]]:
        pairs = product(self.places[word], self.places[other])
        return [(self.source.parse(a.sentence), a.word, b.word) for a, b in pairs if a.sentence == b.sentence]

    def _places_of_phrase(self, word: int) -> set[Place]:
        return {place for at in self.said.phrase(word) for place in self.places.get(at, [])}

    def _is_attached(self, word: int) -> bool:
        """Whether the story, too, puts this word with the one that it depends on."""
        said, relation, head = self.said, self.said.relations[word], self.said.heads[word]
        if relation == "pobj":
            return self._is_a_place(word) and self._is_in_its_clause(word, said.heads[head])
        if relation in ("acomp", "attr") and (subject := subject_of(said, head)) is not None:
            about = self._places_of_phrase(subject)  # "a safe road to the site" is no safe site
            # What a thing is must be said where it is named, or straight after.
            near = {place.sentence + later for place in about for later in (0, 1)}
            return any(
                (told.relations[at] != "amod" or (sentence, told.heads[at]) in about) and (sentence in near or not near)
                for told, (sentence, at) in self._told(word)
            )
        if head == word or head not in self.places:
            return True
        together = self._together(word, head)
        if relation == "nummod":
            return any(abs(number - noun) <= 2 or told.heads[number] == noun for told, number, noun in together)
        if relation == "poss":  # "the port city Leeds" is not "Leeds's port city"
            return not together or any(_may_own(*each) for each in together)
        if relation in (*_SUBJECTS, "dobj"):
            opposite = {"acts": "suffers", "suffers": "acts"}.get(_role(said, word, head))
            return {_role(*each) for each in together} != {opposite} if together else self._is_referred_to(word, head)
        names_one = relation == "compound" and said.tags[word] == said.tags[head] == "NNP"
        says_who = relation == "ccomp" or (relation == "parataxis" and is_saying(said.bare[word]))
        return bool(together) or not (names_one or says_who)

    def _is_referred_to(self, noun: int, verb: int) -> bool:
        """The story has the verb in another sentence. That will do if "he" or "the firm" there can be this noun."""
        mentions = {place.sentence for place in self._places_of_phrase(noun)}
        is_object = self.said.relations[noun] == "dobj"
        for told, (sentence, at) in self._told(verb):
            before = any(0 <= sentence - mention <= NEIGHBOURS for mention in mentions)
            if before and (not is_object or told.dependants(at, "dobj", "nsubjpass")):
                return True
            if not is_object and sentence == 0 and told.tags[at][0] == "V" and 1 in mentions:
                return True  # a lead says "a firm", and the next sentence names it
        return False

    def _is_a_place(self, noun: int) -> bool:
        """What "the New York Daily News" obtained did not happen in New York."""
        if self.said.tags[noun] != "NNP" or self.said.bare[self.said.heads[noun]] != "in":
            return True
        heads = ((told, told.heads[at]) for told, (_, at) in self._told(noun) if told.relations[at] == "compound")
        return sum(told.tags[head] == "NNP" for told, head in heads) < len(self.places[noun])

    def _is_in_its_clause(self, noun: int, verb: int) -> bool:
        """Who "earned a place in the final, beating Leeds" did not beat Leeds in the final."""
        if self.said.tags[verb][0] != "V" or verb not in self.places:
            return True
        verdicts = []
        for told, told_noun, told_verb in self._together(noun, verb):
            owner = told.heads[told.heads[told_noun]]
            of_an_object = told.relations[told_noun] == "pobj" and told.relations[owner] == "dobj"
            verdicts.append(not of_an_object or told_noun in told.phrase(told_verb) or told_verb in told.phrase(owner))
        return any(verdicts) or not verdicts

    def _has_its_objects(self, verb: int) -> bool:
        """Who "won a contest on the stage" did not win the stage."""
        for slot, filler in _objects(self.said, verb).items():
            claimed = self._places_of_phrase(filler)
            if not any(_may_fill(told, place, slot, claimed) for told, place in self._told(verb)):
                return False
        return True

    def is_as_firm(self, word: int) -> bool:
        said, text = self.said, self.said.bare[word]
        predicate = said.tags[word][0] == "V" or said.relations[word] in ("root", "acomp", "attr", "oprd")
        if not predicate or said.relations[word] == "prep" or is_negation(text) or is_saying(text):
            return True
        return any(allows(stance(self.source.parse(one), at), said, word) for one, at in self.places[word][:3])


def _is_content(said: Parse, at: int) -> bool:
    keys = keys_of(said.words[at])
    return bool(keys) and (not keys <= _GLUE or _is_exact(said, at))


def _is_exact(said: Parse, at: int) -> bool:
    word = said.words[at].lstrip("\"'(")
    named = said.tags[at].startswith("NNP") or (at > 0 and word[:1].isupper())
    return named or said.tags[at] == "CD" or any(map(str.isdigit, word))


def _may_own(parsed: Parse, owner: int, thing: int) -> bool:
    describes = parsed.heads[thing] == owner and parsed.relations[thing] in ("compound", "nmod", "appos")
    return not describes and not (parsed.heads[owner] == thing and parsed.relations[owner] == "appos")


def _role(parsed: Parse, noun: int, verb: int) -> str:
    while parsed.relations[noun] == "compound" and parsed.heads[noun] != noun:
        noun = parsed.heads[noun]
    joint = parsed.heads[noun]
    while parsed.relations[joint] == "prep" and parsed.heads[joint] != joint:
        joint = parsed.heads[joint]
    if joint != verb:
        return ""
    # With no object, a past form may be a headline's passive: "Banker arrested in Leeds".
    objects = ("dobj",) if parsed.tags[verb] in ("VBD", "VBN") else ("dobj", "prep")
    acts = parsed.relations[noun] == "nsubj" and parsed.dependants(verb, *objects)
    return "acts" if acts else "suffers" if parsed.relations[noun] in ("dobj", "nsubjpass", "pobj") else ""


def _objects(parsed: Parse, verb: int) -> dict[str, int]:
    """What a verb is done to, under "", and the other parties to it, under their prepositions."""
    found = dict(zip([""], parsed.dependants(verb, "dobj", "nsubjpass"), strict=False))
    for joint in parsed.dependants(verb, "prep") if parsed.tags[verb][0] == "V" else ():
        if parsed.bare[joint] in _PARTIES:
            found |= dict(zip([parsed.bare[joint]], parsed.dependants(joint, "pobj", "pcomp"), strict=False))
    return found


def _may_fill(told: Parse, verb: Place, slot: str, claimed: set[Place]) -> bool:
    """Whether the story leaves this object of a verb open, or has one of the claimed words at its core."""
    filler = _objects(told, verb.word).get(slot)
    if filler is None or told.tags[filler] in ("PRP", "DT"):
        return True
    core = [filler]
    for word in core:
        core += told.dependants(word, "compound", "amod", "nummod", "poss", "conj", "appos", "pobj", "nmod")
        core += [at for at in told.dependants(word, "prep") if told.bare[at] in ("of", "for", "in")]
    return any((verb.sentence, word) in claimed for word in core)
