"""Groups spellings into identities. The groups follow from the spellings and the edits, in whatever order they came."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple, Protocol

from analysis.text.entities.spellings import MIN_SAME_CHANCE, contradict, key_of

MAX_STRAY_USES = 2  # a spelling that is used more often is taken to be meant
Chances = Mapping[tuple[str, str], float]  # that two keys are one name; the lower key is first


class Attested(NamedTuple):
    text: str
    uses: int


class Ruling(Protocol):
    """A ruling is an editor's decision about some keys. `library.models.NameEdit` describes the fields."""

    @property
    def action(self) -> str: ...
    @property
    def subject(self) -> str: ...
    @property
    def target(self) -> str: ...
    @property
    def parted(self) -> Sequence[str]: ...
    @property
    def kept(self) -> Sequence[str]: ...
    @property
    def value(self) -> str: ...


@dataclass(eq=False)
class Group:
    keys: set[str]
    name: str = ""
    identifier: str = ""
    removed: bool = False


def attestation(spelling: Attested) -> tuple[object, ...]:
    """Orders spellings by their claim to be shown. Of two that are used as often, one has usually lost a letter."""
    text, uses = spelling
    return -uses, text.isupper() or text.islower(), text.count(" "), -len(text), text


def groups_of(kind: str, spellings: Mapping[str, Attested], chances: Chances, rulings: Iterable[Ruling]) -> list[Group]:
    """Joins what the model takes for one name, and then follows the rulings, oldest first."""
    grouping = _Grouping(kind, spellings, chances)
    grouping.join_alike()
    for ruling in rulings:
        grouping.follow(ruling)
    groups = list(dict.fromkeys(grouping.of[key] for key in sorted(spellings)))
    for group in groups:
        group.name = group.name or spellings[grouping.leader(group)].text
    return groups


class _Grouping:
    def __init__(self, kind: str, spellings: Mapping[str, Attested], chances: Chances) -> None:
        self._kind, self._spellings, self._chances = kind, spellings, chances
        self.of = {key: Group({key}) for key in spellings}

    def leader(self, group: Group) -> str:
        return min(group.keys, key=lambda key: attestation(self._spellings[key]))

    def join_alike(self) -> None:
        links = sorted((-chance, pair) for pair, chance in self._chances.items() if chance >= MIN_SAME_CHANCE)
        neighbours = defaultdict(list)
        for _, (one, other) in links:
            neighbours[one].append(other)
            neighbours[other].append(one)
        # A name without its middle initial could be the father's or the son's, so it joins neither.
        torn = {
            (key, each)
            for key, near in neighbours.items()
            for pair in combinations(near, 2)
            if self._contradict(*pair)
            for each in pair
        }
        for _, (one, other) in links:
            if torn.isdisjoint({(one, other), (other, one)}) and self._may_join(self.of[one], self.of[other]):
                self._join(one, other)

    def _may_join(self, ours: Group, theirs: Group) -> bool:
        """Two established names that are not alike stay apart, even if one misspelling is close to both."""
        leaders = self.leader(ours), self.leader(theirs)
        is_stray = min(self._spellings[key].uses for key in leaders) <= MAX_STRAY_USES
        is_near = is_stray or self._chance(*leaders) > 0
        return is_near and not any(self._contradict(*pair) for pair in product(ours.keys, theirs.keys))

    def _contradict(self, one: str, other: str) -> bool:
        return contradict(self._spellings[one].text, self._spellings[other].text, self._kind)

    def _chance(self, one: str, other: str) -> float:
        return self._chances.get((min(one, other), max(one, other)), 0.0)

    def _join(self, key: str, target: str) -> Group:
        leaving, group = self.of[key], self.of[target]
        group.keys |= leaving.keys
        group.identifier = group.identifier or leaving.identifier
        self.of |= dict.fromkeys(leaving.keys, group)
        return group

    def _part(self, keys: Collection[str]) -> Group:
        for key in keys:
            old = self.of[key]
            old.keys.remove(key)
            if old.name and key_of(old.name, self._kind) == key:
                old.name = ""
        group = Group(set(keys))
        self.of |= dict.fromkeys(keys, group)
        return group

    def follow(self, ruling: Ruling) -> None:
        if ruling.action in ("merge", "rename"):
            group = self._join(ruling.subject, ruling.target)
            # A merge into a name that an editor made up does not keep that name once the renaming is undone.
            is_spelt = key_of(ruling.value, self._kind) == ruling.target
            group.name, group.removed = ruling.value if is_spelt else group.name, False
        elif ruling.action == "identify":
            self.of[ruling.subject].identifier = ruling.value
        elif ruling.action == "remove":
            # A later spelling is not removed with these: it may be the right one, of which they were garbles.
            self._part(ruling.parted).removed = True
        else:
            self._part([*ruling.parted, *self._followers(ruling)])

    def _followers(self, split: Ruling) -> list[str]:
        """Returns the spellings that came after a split, and are closer to those that left than to the rest."""
        later = self.of[split.parted[0]].keys - {*split.parted, *split.kept}
        return [
            key
            for key in later
            if max(self._chance(key, each) for each in split.parted)
            > max(self._chance(key, each) for each in split.kept)
        ]
