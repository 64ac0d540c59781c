"""Scores the digest, the skim and the briefings of a day of cable news: `python -m benchmarks.day DATA_FOLDER`.

It goes through the API, against the labels of events and questions. The day is ingested once, and kept.
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

from analysis.summaries.extractive.skim import skim
from analysis.summaries.extractive.skim_usage import Usage, with_usage
from analysis.text.embeddings import embed
from analysis.timeline import Span, Timed, overlap
from benchmarks.cable_days import DAYS, day_arguments, open_day
from benchmarks.labelled import LABELS
from benchmarks.search_data import rows, sample
from search.evaluation import table

BIGGEST = 10
LISTED = 15
SKIM_SECONDS = (60, 120, 300, 600)
MIN_REPEAT_COSINE = 0.8  # between two lines' embeddings, by which the briefing itself judges too
USES = {"one replay": (1, 0, 0), "a replay, a quotation and a clip": (1, 1, 1), "five of each": (5, 5, 5)}
NO_NEWS = ""
Json = dict[str, Any]


class Piece(NamedTuple):
    programme: str
    span: Span
    event: str


class Topic(NamedTuple):
    query: str
    event: str
    answers: list[str]


class Labels:
    def __init__(self, split: str) -> None:
        with (LABELS / "events" / f"broadcast-{split}.tsv").open() as file:
            own = (row for row in csv.reader(file, delimiter="\t") if DAYS[split].replace("-", "") in row[0])
            self.pieces = [Piece(name, Span(float(first), float(last)), event) for name, first, last, event in own]

    def biggest(self) -> dict[str, list[str]]:
        """There is more than one fair measure of an event's size, so each gives its ten."""
        own: dict[str, list[Piece]] = defaultdict(list)
        for piece in self.pieces:
            own[piece.event].append(piece)

        def seconds(event: str) -> float:
            return sum(piece.span.end - piece.span.start for piece in own[event])

        sizes: dict[str, Callable[[str], Any]] = {
            "airtime times channels": lambda event: seconds(event) * len({each.programme[:3] for each in own[event]}),
            "airtime": seconds,
            "pieces": lambda event: (len(own[event]), seconds(event)),
        }
        return {name: sorted(own, key=size, reverse=True)[:BIGGEST] for name, size in sizes.items()}

    def event_of(self, stretches: Sequence[tuple[str, float, float]]) -> str:
        """Returns the event that fills most of some stretches of files, or none if most of their time is no news."""
        seconds = Counter[str]()
        for name, first, last in stretches:
            for piece in (piece for piece in self.pieces if name.startswith(piece.programme)):
                seconds[piece.event] += overlap(piece.span, Span(first, last))  # type: ignore[assignment]
        is_news = 2 * seconds.total() >= sum(last - first for _, first, last in stretches)
        return seconds.most_common(1)[0][0] if is_news and stretches else NO_NEWS

    def event_of_line(self, line: Json) -> str:
        return self.event_of([(line["story"]["recording"], line["start"], line["end"])])


def get(path: str, **parameters: object) -> Any:
    from django.test import Client

    return Client(SERVER_NAME="localhost").get(f"/api/{path}", parameters).json()


def digest(day: str, labels: Labels) -> dict[str, str]:
    """Returns the labelled event of each of the digest's, by its id and in order."""
    from library.models import Story

    stretches = {ref: rest for ref, *rest in Story.objects.values_list("ref", "recording__name", "start", "end")}
    events = get("digest", date=day)["events"]
    return {event["id"]: labels.event_of([tuple(stretches[ref]) for ref in event["stories"]]) for event in events}


def report_digest(day: str, labels: Labels) -> None:
    events = digest(day, labels)
    first = list(events.values())[:LISTED]
    for measure, biggest in labels.biggest().items():
        print(f"Of the {BIGGEST} biggest by {measure}, in the first {LISTED}: {len(set(biggest) & set(first))}")
    news = [each for each in first if each != NO_NEWS]
    print(f"Chat, teasers or adverts: {len(first) - len(news)}")
    print(f"Events that are listed a second time: {len(news) - len(set(news))}")
    print("\n| skim, s | lasts, s | pieces | on their event | in no news |\n|--:|--:|--:|--:|--:|")
    for seconds in SKIM_SECONDS:
        pieces = get("digest/skim", date=day, length=seconds)
        found = [(labels.event_of_line(each), events[each["event"]["id"]]) for each in pieces]
        lasts, right = sum(each["end"] - each["start"] for each in pieces), sum(own == its for own, its in found)
        print(f"| {seconds} | {lasts:.0f} | {len(pieces)} | {right} | {sum(own == NO_NEWS for own, _ in found)} |")


def report_usage() -> None:
    """Gives uses to a sentence that a story's skim left out, and sees whether it comes in."""
    from library.models import Story
    from library.results import descriptions

    stories = descriptions([each for each in Story.objects.filter(kind="news") if 60 <= each.end - each.start <= 300])
    entered: dict[str, list[bool]] = defaultdict(list)
    for story in stories:
        seconds = (story.sentences[-1].end - story.sentences[0].start) / 4
        plain = skim(story, seconds)
        left_out = [one for one in story.sentences if one.score and 3 <= one.end - one.start <= seconds / 2]
        for one in sample([one for one in left_out if not _is_played(one, plain)], 1):
            for name, counts in USES.items():
                used = with_usage(story, [Usage(one.start, one.end, *counts)])
                entered[name].append(_is_played(one, skim(used, seconds)))
    print(f"\nOf {len(entered['one replay'])} sentences that a skim left out, it takes after:")
    print("\n".join(f"  {name}: {fmean(own):.0%}" for name, own in entered.items()))


def _is_played(sentence: Timed, spans: Sequence[Span]) -> bool:
    return 2 * sum(overlap(sentence, span) for span in spans) > sentence.end - sentence.start


def repeated(lines: Sequence[Json]) -> int:
    vectors = embed([line["text"] for line in lines]) if lines else []
    pairs = combinations(range(len(lines)), 2)
    return len({later for one, later in pairs if vectors[one] @ vectors[later] >= MIN_REPEAT_COSINE})


def strays(lines: Sequence[Json], event: str, labels: Labels) -> int:
    """Counts the lines that are not on the event or, where that is not known, on the one that most are on."""
    counts = Counter(map(labels.event_of_line, lines))
    return len(lines) - (counts[event] if event else max(counts.values(), default=0))


def topics(split: str, labels: Labels) -> dict[str, list[Topic]]:
    """The biggest events are asked for by their labels' words. Every third question is asked."""
    biggest = dict.fromkeys(event for events in labels.biggest().values() for event in events)
    asked = [row for row in rows(LABELS / f"questions-{split}.jsonl") if row["archive"] == "cable" and row["answers"]]
    questions = [Topic(row["question"], "", row["answers"]) for row in asked[::3]]
    return {"big events": [Topic(event.replace("-", " "), event, []) for event in biggest], "questions": questions}


def briefing_figures(asked: Sequence[Topic], labels: Labels) -> dict[str, float]:
    briefed = [(get("search/briefing", q=topic.query), topic) for topic in asked]
    count = sum(len(lines) for lines, _ in briefed)
    return {
        "lines each": count / len(briefed),
        "strays": sum(strays(lines, topic.event, labels) for lines, topic in briefed) / count,
        "repeats": sum(repeated(lines) for lines, _ in briefed) / count,
        "holds the answer": fmean(
            any(answer.lower() in line["text"].lower() for line in lines for answer in topic.answers)
            for lines, topic in briefed
        ),
    }


def report_briefings(day: str, split: str, labels: Labels) -> None:
    figures = {f"{len(own)} {name}": briefing_figures(own, labels) for name, own in topics(split, labels).items()}
    print(f"\n{table(figures, 'briefings on')}\n")
    lines = get("search/briefing", since=day, until=day)
    told = set(map(labels.event_of_line, lines)) & set(labels.biggest()["airtime times channels"])
    print(f"The day's briefing: {len(lines)} lines, {len(told)} of the biggest events, {repeated(lines)} repeats")


def main() -> None:
    parser = day_arguments(__doc__)
    parser.add_argument("--only", choices=("digest", "briefings"))
    options = parser.parse_args()
    open_day(options)
    day, labels = DAYS[options.split], Labels(options.split)
    if options.only != "briefings":
        report_digest(day, labels)
        report_usage()
    if options.only != "digest":
        report_briefings(day, options.split, labels)


if __name__ == "__main__":
    main()
