"""Charts an event's minutes by source over time or, where it has no airtime, its stories."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from library.wording import counted
from newsreel.coverage import Airing, Coverage
from newsreel.links import event_url
from newsreel.web.parts import plots
from newsreel.web.parts.cards import COLOURS
from newsreel.web.parts.labels import readable_date
from search.index.schema import date_number
from search.mentions.periods import Slot, period_ranges, period_start, slot_of, suitable_period
from search.results import Period

MAX_HOURLY_SPAN = timedelta(hours=48)


class CoveragePlot(NamedTuple):
    plot: plots.Plot
    period: Period
    in_minutes: bool
    sources: list[str]  # in the order of their colours
    rows: list[tuple[str, list[plots.Bar]]]  # the periods that have stories
    left_out: int  # stories that are not in it


def coverage_plot(event_id: str, sources: Sequence[Coverage]) -> CoveragePlot | None:
    """Takes the sources, largest first. There is no chart of fewer than two periods."""
    everything = [each for source in sources for each in source.airings]
    in_minutes = 2 * sum(bool(each.seconds) for each in everything) >= len(everything)
    drawn = [each for each in sources if each.seconds or not in_minutes][:COLOURS]
    plotted = [[each for each in own.airings if each.clock.date and (each.seconds or not in_minutes)] for own in drawn]
    period = _period([each for own in plotted for each in own])
    cells: dict[datetime | None, dict[int, list[Airing]]] = defaultdict(lambda: defaultdict(list))
    for colour, own in enumerate(plotted):
        for each in own:
            cells[period_start(_slot(each), period)][colour].append(each)
    cells.pop(None, None)
    if len(cells) < 2:
        return None
    several_years = len({first.year for first in cells if first}) > 1
    names, columns, rows = [each.first.source for each in drawn], [], []
    for first, since, until in period_ranges([slot_of(each) for each in cells if each], period):
        label = readable_date(since, with_time=True)
        bars = [
            _bar(cells[first][colour], in_minutes, colour, f"{name or 'No source'}, {label}")._replace(
                url=f"{event_url(event_id, source=name, sourceless=not name, since=since, until=until)}#stories"
            )
            for colour, name in enumerate(names)
        ]
        columns.append(plots.Column(_short(label, period, several_years), bars))
        rows += [(label, bars)] if any(bar.value for bar in bars) else []
    left_out = len(everything) - sum(len(own) for cell in cells.values() for own in cell.values())
    chart = plots.plot(columns, plots.axis_maximum(plots.highest(columns)))
    return CoveragePlot(chart, period, in_minutes, names, rows, left_out)


def _short(label: str, period: Period, several_years: bool) -> str:
    """Returns what the axis needs of a label such as `1 Jan 2016, 18:00`."""
    day, _, time = label.partition(", ")
    if period == "hour" and time != "00:00":
        return time
    return day if several_years or period == "year" else day[:-5]


def _bar(own: Sequence[Airing], in_minutes: bool, colour: int, name: str) -> plots.Bar:
    minutes, stories = sum(each.seconds for each in own) / 60, counted(len(own), "story", "stories")
    if in_minutes:
        return plots.Bar(minutes, "", f"{name}: {minutes:,.1f} minutes in {stories}", colour)
    return plots.Bar(len(own), "", f"{name}: {stories}", colour)


def _slot(airing: Airing) -> Slot:
    return slot_of(airing.began) if airing.clock.tells_time else Slot(date_number(airing.clock.date))


def _period(found: Sequence[Airing]) -> Period:
    times = [each.began for each in found if each.clock.tells_time]
    if 2 * len(times) > len(found) and max(times) - min(times) <= MAX_HOURLY_SPAN:
        return "hour"
    return suitable_period(Counter(_slot(each).day for each in found))
