"""Builds Tantivy's queries for the facet and date filters of a request."""

import re

from tantivy import FieldType, Query

from analysis.errors import NewsreelError
from search.index.clauses import one_of, term, without
from search.index.schema import SCHEMA, date_number, filter_token
from search.query.tree import DateRange
from search.results import FACETS, Filters

HIDDEN = term("hidden", 1)
NOT_HIDDEN = without(Query.all_query(), HIDDEN)


class BadFilter(NewsreelError):
    pass


def filter_queries(filters: Filters) -> list[Query]:
    if unknown := set(filters.facets) - set(FACETS):
        raise BadFilter(f"There is no filter named {min(unknown)!r}. The filters are {', '.join(FACETS)}.")
    for date in (filters.since, filters.until):
        if not re.fullmatch(r"([0-9]{4}(-(0?[1-9]|1[0-2])(-(0?[1-9]|[12][0-9]|3[01]))?)?)?", date):
            raise BadFilter(f"{date[:40]!r} is not a date. Write it as 2016, 2016-01 or 2016-01-31.")
    chosen = [
        one_of("chosen", (filter_token(facet, value) for value in values))
        for facet, values in filters.facets.items()
        if values
    ]
    return (
        [*chosen, date_range_query(DateRange(filters.since, filters.until))]
        if filters.since or filters.until
        else chosen
    )


def date_range_query(dates: DateRange) -> Query:
    first, last = max(date_number(dates.since), 1), date_number(dates.until or "9999", filler="9")
    return Query.range_query(SCHEMA, "date", FieldType.Integer, first, last)
