"""Tells which of a feed's items are episodes that were seen before.

No one field will do. Guids change when a programme moves to another host, addresses change with each tracking prefix,
and titles are edited, while an hourly bulletin may keep all three and change only its date. So an item has several
fingerprints, each a hash of two or three fields, and is the episode with which it shares one.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import time

from ingest.feeds.parsing import Item, file_name
from ingest.models import Episode
from library.hashing import content_hash


def fingerprints(item: Item) -> list[str]:
    """Returns them with the surest first. One that the item lacks the fields for is empty."""
    details, guid, address = item.details, item.guid, item.enclosure.partition("//")[2] or item.enclosure
    title, date = details.title.casefold(), item.published.isoformat() if item.published else ""
    has_time = "T" in details.date and not details.date.endswith(time().isoformat())
    combinations = (
        guid and (guid, address),
        guid and (guid, date),
        guid and title and (guid, title),
        (address, date or title),
        title and (details.programme, title, date, "" if has_time else str(file_name(address))),
        (item.length or not guid) and title and (address, title, item.length),
    )
    # A programme may have one feed of sound and another of video.
    is_video = item.media_type.startswith("video")
    return [content_hash(n, is_video, parts)[:16] if parts else "" for n, parts in enumerate(combinations)]


def matched(items: Sequence[Item], known: Sequence[Episode]) -> list[Episode | None]:
    """Returns the episode that each item is, or None for a new one. `known` has the latest last."""
    own = [fingerprints(item) for item in items]
    uses = Counter(each for prints in own for each in prints)
    by_print = {each: episode for episode in known for each in episode.fingerprints if each}
    found: list[Episode | None] = [None] * len(items)
    taken: set[Episode] = set()
    for column in zip(*own, strict=True):
        for index, each in enumerate(column):
            # What several items have in common tells nothing.
            if not found[index] and uses[each] == 1 and (episode := by_print.get(each)) and episode not in taken:
                found[index] = episode
                taken.add(episode)
    return [None] if len(items) == 1 and _is_next_bulletin(items[0], found[0]) else found


def _is_next_bulletin(item: Item, episode: Episode | None) -> bool:
    """A feed of one item puts each bulletin in the place of the last. If it was only dated anew, its content tells."""
    return bool(episode and item.published and episode.published and item.published > episode.published)


def fetched_elsewhere(episode: Episode) -> Episode | None:
    """Finds it among the episodes of other and earlier subscriptions, where a guid such as "12" proves little."""
    namesakes = Episode.objects.filter(title=episode.title, published=episode.published, original__isnull=False)
    own = set(episode.fingerprints) - {""}
    return next((each for each in namesakes.exclude(feed=episode.feed) if own.intersection(each.fingerprints)), None)
