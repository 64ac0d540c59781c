"""Scores answers to labelled questions, beside the results' snippets: `python -m benchmarks.answers DATA_FOLDER`.

With --times, it measures how long an answer takes through the page, the API and the command.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import NamedTuple
from urllib.parse import urlencode
from urllib.request import urlopen

from analysis.text.tokenisation import content_terms
from benchmarks.labelled import Split
from benchmarks.question_data import ARCHIVES, Archive, LabelledQuestion, in_each_archive, opened, questions
from benchmarks.search_data import arguments, sample
from benchmarks.timing import command, seconds
from search.evaluation import table
from search.results import SearchRequest
from studio.processes import serving

TIMED_QUESTIONS = 20


class Reply(NamedTuple):
    sentence: str
    marked: str = ""
    uncertain: bool = False


class Outcome(NamedTuple):
    archive: Archive
    question: LabelledQuestion
    recognised: bool  # as a question, so that the page looks for an answer
    answers: list[Reply]
    snippets: list[Reply]


def outcomes(data: Path, work: Path, split: Split, archive: Archive) -> list[Outcome]:
    opened(data, work, split, archive)
    from search import service

    def outcome(question: LabelledQuestion) -> Outcome:
        answers = service.ask(question.text).answers
        results = service.search(SearchRequest(question.text, limit=3, suggestions=False)).results
        replies = [Reply(each.airing.sentence, each.text, each.uncertain) for each in answers]
        snippets = [Reply(each.snippet_text) for each in results]
        return Outcome(archive, question, service.is_question(question.text), replies, snippets)

    return [outcome(question) for question in questions(split, archive)]


def accuracy(replied: Sequence[tuple[LabelledQuestion, list[Reply]]]) -> dict[str, float]:
    rights = [[asked.is_answered_in(each.sentence) for each in replies] for asked, replies in replied if asked.answers]
    return {
        "right first": fmean(any(right[:1]) for right in rights),
        "right in three": fmean(any(right) for right in rights),
        "nothing, though answerable": fmean(not right for right in rights),
        "nothing, when unanswerable": fmean(not replies for asked, replies in replied if not asked.answers),
    }


def trust(found: Sequence[Outcome]) -> list[str]:
    firsts = [(each.question, each.answers[0]) for each in found if each.answers]
    lines = [f"Recognised as questions: {sum(each.recognised for each in found)} of {len(found)}"]
    for label, uncertain in (("not marked uncertain", False), ("marked uncertain", True)):
        rights = [asked.is_answered_in(reply.sentence) for asked, reply in firsts if reply.uncertain == uncertain]
        lines.append(f"First answers {label}: {len(rights)}, of which {sum(rights)} are right")
    marks = [_marks_answer(asked, reply) for asked, reply in firsts if asked.is_answered_in(reply.sentence)]
    lines.append(f"Right first answers whose marked words have a word of the label: {sum(marks)} of {len(marks)}")
    return [
        *lines,
        f"Answers shown, when there are any: {fmean(len(each.answers) for each in found if each.answers):.2f}",
    ]


def _marks_answer(asked: LabelledQuestion, reply: Reply) -> bool:
    wanted = set(content_terms(" ".join(asked.answers))) - set(content_terms(asked.text))
    return not wanted.isdisjoint(content_terms(reply.marked))


def print_times(home: Path, asked: Sequence[str]) -> None:
    with serving(home, "--no-worker") as site:

        def fetched(path: str, question: str) -> float:
            return seconds(lambda: urlopen(f"{site}{path}?{urlencode({'q': question})}").read())

        for question in asked[:5]:  # while the server loads its models
            fetched("/api/ask", question)
        paths = {"results page": "/search/", "its answers": "/search/answers/", "API": "/api/ask"}
        times = {name: [fetched(path, question) for question in asked] for name, path in paths.items()}
        with ThreadPoolExecutor(2) as pool:
            times["API, two people at once"] = list(pool.map(lambda question: fetched("/api/ask", question), asked))
    times["command, from its start"] = [command(home, "ask", question, "--json") for question in asked]
    summary = {
        name: {"median": median(each), "90th percentile": quantiles(each, n=10)[-1]} for name, each in times.items()
    }
    print(table(summary, "seconds"))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    parser.add_argument("--times", action="store_true")
    options = parser.parse_args()
    if options.times:
        asked = [each.text for each in sample(questions(options.split, "cable"), TIMED_QUESTIONS)]
        print_times(opened(options.data, options.work, options.split, "cable"), asked)
        return
    found = in_each_archive(outcomes, options.data, options.work, options.split)
    scores = {}
    for name, archives in {"both": ARCHIVES, **{each: (each,) for each in ARCHIVES}}.items():
        own = [each for each in found if each.archive in archives]
        counts = f"{sum(bool(each.question.answers) for each in own)} answerable of {len(own)}"
        scores[f"answers, {name} ({counts})"] = accuracy([(each.question, each.answers) for each in own])
        scores[f"snippets, {name}"] = accuracy([(each.question, each.snippets) for each in own])
    print(table(scores, "method"), "", *trust(found), sep="\n")


if __name__ == "__main__":
    main()
