"""Finds the spellings that are near one another, by lookups that do not grow with the archive."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain

from django.db.models import Q, QuerySet

from analysis.text.entities import spellings as model
from library.models import Likeness, Mention, Soundbite, Spelling

MAX_CANDIDATES = 300  # that share one blocking key
COMPARED_STORIES = 40  # the latest of each spelling


def candidates(kind: str, text: str) -> list[Spelling]:
    """Returns the spellings that the model could take for this one."""
    head, tail = model.blocking_keys(text, kind)
    judged = Spelling.objects.filter(judged__gt=0)
    found = chain.from_iterable(judged.filter(block)[:MAX_CANDIDATES] for block in (Q(head=head), Q(tail=tail)))
    return [each for each in dict.fromkeys(found) if each.kind == kind and model.are_comparable(text, each.text, kind)]


def touching(spelling_ids: Collection[int]) -> QuerySet[Likeness]:
    return Likeness.objects.filter(Q(one__in=spelling_ids) | Q(other__in=spelling_ids))


def any_unjudged(spellings: Collection[Spelling]) -> bool:
    return any(each.judged != model.VERSION for each in spellings)


def judge(spellings: Collection[Spelling]) -> None:
    """Compares new spellings with their near names, and weighs again the pairs that more stories could decide."""
    if new := [each for each in spellings if each.judged != model.VERSION]:
        _compare(new)
    for pair in touching([each.id for each in spellings]).filter(undecided=True).select_related("one", "other"):
        one, other = pair.one, pair.other
        shared = model.shared_names(_company(one), _company(other), {one.key, other.key})
        # Only the latest stories are compared, so what earlier ones showed is kept.
        if (chance := model.chance_of_same(one.text, other.text, one.kind, shared)) > pair.chance:
            Likeness.objects.filter(id=pair.id).update(chance=chance, undecided=chance < model.MIN_SAME_CHANCE)


def _compare(new: list[Spelling]) -> None:
    touching([each.id for each in new if each.judged]).delete()
    Spelling.objects.filter(id__in=[each.id for each in new]).update(judged=model.VERSION)
    pairs = {
        tuple(sorted((spelling, near), key=lambda each: each.key))
        for spelling in new
        for near in candidates(spelling.kind, spelling.text)
        if near != spelling
    }
    rows = []
    for one, other in pairs:
        alone, at_best = (model.chance_of_same(one.text, other.text, one.kind, n) for n in (0, model.MAX_SHARED_NAMES))
        if at_best >= model.MIN_SIMILAR_CHANCE:
            rows.append(
                Likeness(one=one, other=other, chance=alone, undecided=alone < model.MIN_SAME_CHANCE <= at_best)
            )
    Likeness.objects.bulk_create(rows)


def _company(spelling: Spelling) -> list[set[str]]:
    """Returns the keys of the names in each of a spelling's latest stories."""
    uses = (rows.objects.filter(spelling=spelling).order_by("-id") for rows in (Mention, Soundbite))
    stories = {story for each in uses for story in each.values_list("story", flat=True)[:COMPARED_STORIES]}
    keys = defaultdict(set)
    for story, key in Mention.objects.filter(story__in=stories, surname="").values_list("story", "spelling__key"):
        keys[story].add(key)
    return list(keys.values())
