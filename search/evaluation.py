"""TREC's files and measures: topics, qrels and runs."""

from collections.abc import Iterator, Mapping, Sequence
from math import log2
from pathlib import Path
from statistics import fmean

from analysis.errors import NewsreelError
from analysis.text.decoding import read_text
from search.results import EVIDENCE

Run = dict[str, list[tuple[str, float]]]
Qrels = Mapping[str, Mapping[str, int]]
SYSTEMS = {
    **{name: frozenset({name}) for name in ("words", "sounds", "meaning")},
    "fused": EVIDENCE - {"rerank"},
    "fused and reranked": EVIDENCE,
}


class BadEvaluationFile(NewsreelError):
    pass


def read_topics(path: Path) -> dict[str, str]:
    """Lines of an id, a tab and a query."""
    topics: dict[str, str] = {}
    for number, line in _lines(path):
        topic, _, query = (part.strip() for part in line.partition("\t"))
        if "\t" not in line or not topic:
            raise BadEvaluationFile(f"Line {number} of {path.name} should be a topic's id, a tab and its query.")
        if _one_word(topic) in topics:
            raise BadEvaluationFile(f"Line {number} of {path.name} uses the id {topic} for a second time.")
        topics[_one_word(topic)] = query
    return topics


def read_qrels(path: Path) -> dict[str, dict[str, int]]:
    """Lines of a topic's id, a column that is ignored and may be left out, a story's ref and a grade."""
    qrels: dict[str, dict[str, int]] = {}
    for number, line in _lines(path):
        columns = [_one_word(column) for column in line.strip().split("\t" if line.count("\t") > 1 else None)]
        if len(columns) in (3, 4) and columns[-1].removeprefix("-").isdecimal():
            qrels.setdefault(columns[0], {})[columns[-2]] = int(columns[-1])
        elif qrels or len(columns) not in (3, 4):  # the first line may be a header
            raise BadEvaluationFile(f"Line {number} of {path.name} should be a topic, 0, a story's ref and a grade.")
    return qrels


def trec_lines(run: Run) -> Iterator[str]:
    for topic, ranked in run.items():
        for rank, (ref, score) in enumerate(ranked, 1):
            yield f"{topic} Q0 {_one_word(ref)} {rank} {score:g} newsreel"


def judged(topics: Mapping[str, str], qrels: Qrels) -> dict[str, str]:
    """The topics for which some story is relevant."""
    found = {topic: query for topic, query in topics.items() if any(g > 0 for g in qrels.get(topic, {}).values())}
    if not found:
        raise BadEvaluationFile("No topic has a relevant story in the qrels. Check that both files use the same ids.")
    return found


def measures(ranked: Sequence[str], grades: Mapping[str, int]) -> dict[str, float]:
    """For one topic, as trec_eval defines map, ndcg_cut_10, recip_rank and 11pt_avg."""
    relevant = sum(grade > 0 for grade in grades.values())
    ranks = [rank for rank, ref in enumerate(ranked, 1) if grades.get(ref, 0) > 0]
    precisions = [found / rank for found, rank in enumerate(ranks, 1)]
    interpolated = (
        max((each for found, each in enumerate(precisions, 1) if 10 * found >= tenths * relevant), default=0.0)
        for tenths in range(11)
    )
    return {
        "MAP": sum(precisions) / relevant,
        "nDCG@10": _gain([grades.get(ref, 0) for ref in ranked]) / _gain(sorted(grades.values(), reverse=True)),
        "MRR": 1 / ranks[0] if ranks else 0.0,
        "11-point precision": fmean(interpolated),
    }


def mean_measures(run: Run, qrels: Qrels) -> dict[str, float]:
    each = [measures([_one_word(ref) for ref, _ in ranked], qrels[topic]) for topic, ranked in run.items()]
    return {name: fmean(topic[name] for topic in each) for name in each[0]}


def table(scores: Mapping[str, Mapping[str, float]], heading: str = "evidence") -> str:
    """As Markdown."""
    columns = list(next(iter(scores.values())))
    rows = [[name, *(f"{row[column]:.3f}" for column in columns)] for name, row in scores.items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in ([heading, *columns], ["---"] * (1 + len(columns)), *rows))


def _gain(grades: Sequence[int]) -> float:
    return sum(max(grade, 0) / log2(rank + 1) for rank, grade in enumerate(grades[:10], 1))


def _one_word(name: str) -> str:
    """TREC's columns are parted by spaces."""
    return "_".join(name.split())


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(read_text(path).splitlines(), 1) if line.strip())
