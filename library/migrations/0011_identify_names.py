"""Gives the stored names their spellings and identities. An upgrade then joins those that are spelt alike."""

import json
from collections import defaultdict
from itertools import groupby
from typing import Any

from django.db import migrations
from django.db.models import Count, Exists, OuterRef, Subquery

from analysis.text.entities.grouping import Attested, attestation
from analysis.text.entities.spellings import blocking_keys, key_of, surname_of
from library.hashing import checksum

BATCH = 400  # stories


def identify_names(apps: Any, schema_editor: Any) -> None:
    Identity, Mention, Name, Spelling, Story, StoryResult = (
        apps.get_model("library", name) for name in ("Identity", "Mention", "Name", "Spelling", "Story", "StoryResult")
    )
    forms: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for kind, text, uses in Name.objects.values_list("kind", "name").annotate(uses=Count("*")):
        forms[kind, key_of(text, kind)][text] = uses
    spellings = {}
    for (kind, key), own in forms.items():
        text = min(map(Attested._make, own.items()), key=attestation).text
        head, tail = blocking_keys(text, kind)
        spellings[kind, key] = Spelling(
            identity=Identity(kind=kind, name=text),
            **{"kind": kind, "key": key, "text": text, "forms": own, "head": head, "tail": tail},
            surname=surname_of(text) if kind == "person" else "",
        )
    Identity.objects.bulk_create([each.identity for each in spellings.values()], batch_size=BATCH)
    Spelling.objects.bulk_create(spellings.values(), batch_size=BATCH)

    stories = list(Name.objects.order_by("story").values_list("story", flat=True).distinct())
    for some in (stories[first : first + BATCH] for first in range(0, len(stories), BATCH)):
        old = Name.objects.filter(story__in=some)
        rows = list(old.order_by("story", "id").values_list("story", "story__recording__date", "kind", "name"))
        tagged = set(StoryResult.objects.filter(story__in=some, name="entities").values_list("story", flat=True))
        mentions, results = [], []
        names: dict[tuple[int, int], Any] = {}
        for (story, date), listed in groupby(rows, lambda row: row[:2]):
            found = [(text, kind) for _, _, kind, text in listed]
            for rank, (text, kind) in enumerate(found):
                spelling = spellings[kind, key_of(text, kind)]
                shared = {"story_id": story, "kind": kind, "rank": rank}
                mentions.append(Mention(spelling=spelling, text=text, **shared))
                name = Name(identity=spelling.identity, name=spelling.text, date=date, **shared)
                names.setdefault((story, spelling.id), name)
            if story not in tagged:  # the first release kept only the rows
                stored = json.dumps(found)
                results.append(StoryResult(story_id=story, name="entities", json=stored, checksum=checksum(stored)))
        old.delete()
        Mention.objects.bulk_create(mentions)
        Name.objects.bulk_create(names.values())
        StoryResult.objects.bulk_create(results)
    counts = Name.objects.filter(identity=OuterRef("id")).values("identity").annotate(count=Count("*")).values("count")
    Identity.objects.filter(Exists(counts)).update(story_count=Subquery(counts))


class Migration(migrations.Migration):
    dependencies = [("library", "0010_identities")]
    operations = [migrations.RunPython(identify_names, migrations.RunPython.noop)]
