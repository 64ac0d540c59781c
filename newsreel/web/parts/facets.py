"""Makes the filters beside a list of results, as links that switch one value on or off."""

from typing import NamedTuple

from django.http import HttpRequest

from newsreel.web.parts.labels import language_name, readable_date
from search.results import FACETS, FacetCount

KIND_NAMES = {
    "news": "News",
    "weather": "Weather",
    "sport": "Sport",
    "teaser": "Teaser",
    "commercial": "Advert",
    "other": "Other",
}
MEDIUM_NAMES = {"video": "Video", "audio": "Radio", "captions": "Captions", "text": "Text"}


class FacetLink(NamedTuple):
    label: str
    url: str
    stories: int | None = None
    chosen: bool = False


def _label(facet: str, value: str) -> str:
    if facet == "language":
        return language_name(value)
    return {"kind": KIND_NAMES, "medium": MEDIUM_NAMES}.get(facet, {}).get(value, value)


def _toggled(request: HttpRequest, name: str, value: str) -> str:
    query = request.GET.copy()
    values = query.getlist(name)
    query.setlist(name, [each for each in values if each != value] if value in values else [*values, value])
    query.pop("page", None)
    return f"?{query.urlencode()}"


def facet_groups(request: HttpRequest, counts: dict[str, list[FacetCount]]) -> list[tuple[str, list[FacetLink]]]:
    groups = []
    for facet in FACETS:
        chosen = request.GET.getlist(facet)
        choices = [
            FacetLink(_label(facet, value), _toggled(request, facet, value), stories, value in chosen)
            for value, stories in counts.get(facet, [])
        ]
        # All stories have a kind, a medium and a language, so a single one narrows nothing.
        if choices and (len(choices) > 1 or chosen or facet not in ("kind", "medium", "language")):
            groups.append((facet, choices))
    return groups


def chosen_filters(request: HttpRequest) -> list[FacetLink]:
    """Returns a link for each active filter, which leads to the same page without it."""
    chosen = [(facet, value, _label(facet, value)) for facet in FACETS for value in request.GET.getlist(facet)]
    for name, word in (("since", "From"), ("until", "To")):
        chosen += [(name, value, f"{word} {readable_date(value)}") for value in request.GET.getlist(name)]
    chosen += [("adverts", value, "With adverts and teasers") for value in request.GET.getlist("adverts")]
    return [FacetLink(label, _toggled(request, name, value)) for name, value, label in chosen if value]
