"""Repeats Witbrock and Hauptmann's experiment on BBC stories: `python -m benchmarks.informedia DATA_FOLDER`."""

import random
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from unittest.mock import patch

import jiwer
import numpy as np
from rapidfuzz.distance import Levenshtein

from analysis.text import embeddings
from analysis.text.normalisation import terms_in
from analysis.text.phonemes import pronounce
from analysis.text.sentences import words_of
from analysis.text.tokenisation import STOP_WORDS, tokens
from analysis.timeline import Origin, Transcript, Word, join_words
from benchmarks.line_chart import line_charts
from benchmarks.search_data import RetrievalCollection, Row, arguments, bbc_stories, rows
from benchmarks.search_systems import Ranked, bm25_scores, build_index, by_score, newsreel, record_of
from benchmarks.spoken_stories import SPOKEN_STORIES, opening, recognised
from search.evaluation import mean_measures, table
from search.results import ALL_RETRIEVERS

SIZES = (105, 602, 2000)  # stories
USUAL_SIZE = 602  # stories
ERROR_RATES = (0.0, 0.2, 0.55, 0.78)  # word error rates aimed at, beside the recogniser's own
VOCABULARY_WORDS = 20_000
WORDS = frozenset({"words"})
SOUNDS = frozenset({"sounds"})

# Most texts come up again at every error rate and size.
_embedded = cache(lambda text: embeddings.embed([text])[0])
_relevance = cache(lambda query, passage, model=embeddings.cross_encoder_scores: model(query, [passage])[0])


@cache
def plain_words(text: str) -> list[str]:
    return [token for token in tokens(text) if token not in STOP_WORDS]


@cache
def phoneme_substrings(text: str) -> list[str]:
    sounds = "".join(pronounce(term.spoken) for term in terms_in(text))
    return [sounds[at : at + length] for length in range(3, 7) for at in range(len(sounds) - length + 1)]


class Experiment:
    """The first 105 stories are the spoken ones, and their headlines are the queries."""

    def __init__(
        self, stories: Sequence[Row], transcripts: Sequence[Transcript], asked: slice = slice(SPOKEN_STORIES)
    ) -> None:
        self._transcripts = transcripts
        texts = {str(key): join_words(transcript.words) for key, transcript in enumerate(transcripts)}
        topics = dict([(str(key), story["headline"]) for key, story in enumerate(stories)][asked])
        self._collection = RetrievalCollection("", texts, topics, {topic: {topic: 1} for topic in topics})

    def base(self, retrievers: frozenset[str] = WORDS) -> float:
        """Scores the paper's baseline: term weights and stop words, with no stems and no length normalisation.

        The scores of two retrievers are added half and half.
        """
        total = {topic: Counter() for topic in self._collection.topics}
        for terms in ({"words": plain_words, "sounds": phoneme_substrings}[kind] for kind in sorted(retrievers)):
            for topic, scores in bm25_scores(self._collection, terms, b=0).items():
                best = max(scores.values(), default=1)
                total[topic].update({name: score / best for name, score in scores.items()})
        return self._precision(by_score(total))

    def best(self, retrievers: frozenset[str] = ALL_RETRIEVERS) -> float:
        records = (record_of(key, transcript, timed=True) for key, transcript in enumerate(self._transcripts))
        with (
            tempfile.TemporaryDirectory() as scratch,
            patch.object(
                embeddings,
                "cross_encoder_scores",
                lambda query, passages: [_relevance(query, each) for each in passages],
            ),
        ):
            snapshot = build_index(Path(scratch, "index"), records, lambda texts: np.array(list(map(_embedded, texts))))
            return self._precision(newsreel(self._collection, snapshot, retrievers))

    def _precision(self, ranked: Ranked) -> float:
        return mean_measures(ranked, self._collection.qrels)["11-point precision"]


def evenly_timed(words: Sequence[Word]) -> Transcript:
    return Transcript([word._replace(start=at / 3, end=(at + 1) / 3) for at, word in enumerate(words)])


def error_rate(perfect: Sequence[Transcript], heard: Sequence[Transcript]) -> float:
    texts = ([" ".join(t.form for t in terms_in(join_words(each.words))) for each in side] for side in (perfect, heard))
    return jiwer.wer(*texts)


def interpolated(
    perfect: Transcript, heard: Transcript, own_rate: float, rate: float, chance: random.Random
) -> Transcript:
    """Returns a transcript with the given word error rate, made as in the paper.

    Below the recogniser's own rate errors are put right, and above it right words are deleted.
    """
    words: list[Word] = []
    for block in Levenshtein.opcodes(
        *([" ".join(tokens(word.text)) for word in each.words] for each in (perfect, heard))
    ):
        right, written = perfect.words[block.src_start : block.src_end], heard.words[block.dest_start : block.dest_end]
        if block.tag == "equal":
            words += [word for word in written if chance.random() >= (rate - own_rate) / (1 - own_rate)]
        elif chance.random() < rate / own_rate:
            words += written
        else:
            words += [word._replace(confidence=0.95, origin=Origin.RECOGNISED) for word in right]
    return evenly_timed(words)


def thinned(perfect: Transcript, keeps: Callable[[Word], bool]) -> Transcript:
    return evenly_timed([word for word in perfect.words if keeps(word)])


def transcript_table(data: Path, stories: Sequence[Row], perfect: list[Transcript], heard: list[Transcript]) -> None:
    other_news = Counter(
        word for file in data.glob("text/cnndm/*.jsonl") for row in rows(file) for word in tokens(row["article"])
    )
    vocabulary = {
        word for word, _ in sorted(other_news.items(), key=lambda item: (-item[1], item[0]))[:VOCABULARY_WORDS]
    }
    known = [thinned(each, lambda word: vocabulary.issuperset(tokens(word.text))) for each in perfect[:SPOKEN_STORIES]]
    text, speech, limited = (
        Experiment(stories, [*first, *perfect[SPOKEN_STORIES:USUAL_SIZE]])
        for first in (perfect[:SPOKEN_STORIES], heard, known)
    )
    conditions = {
        "words from text": (text, WORDS),
        "words from speech": (speech, WORDS),
        "words from text, without those outside the vocabulary": (limited, WORDS),
        "phonemes from text": (text, SOUNDS),
        "phonemes from speech": (speech, SOUNDS),
        "words and phonemes from text": (text, WORDS | SOUNDS),
        "words and phonemes from speech": (speech, WORDS | SOUNDS),
    }
    scores = {
        name: {"base": each.base(kinds), "Newsreel": each.best(kinds)} for name, (each, kinds) in conditions.items()
    }
    print(table(scores, "11-point precision, 602 stories"), end="\n\n")
    whole = {"text": text.best(), "speech": speech.best()}
    whole |= {"speech / text": whole["speech"] / whole["text"], "speech / base on text": whole["speech"] / text.base()}
    print(table({"Newsreel, all evidence": whole}, "602 stories"), end="\n\n")
    clean_asked = Experiment(
        stories, [*heard, *perfect[SPOKEN_STORIES:USUAL_SIZE]], slice(SPOKEN_STORIES, 2 * SPOKEN_STORIES)
    )
    corrected = {"recognised stories": whole["speech"], "clean stories": clean_asked.best()}
    with patch("search.ranking.scoring.WER_COMPENSATION", 0):
        uncorrected = {"recognised stories": speech.best(), "clean stories": clean_asked.best()}
    print(table({"uncorrected": uncorrected, "corrected": corrected}, "headlines of"), end="\n\n", flush=True)


def sweep(stories: Sequence[Row], perfect: list[Transcript], heard: list[Transcript], plot: Path | None) -> None:
    own_rate, chance = error_rate(perfect[:SPOKEN_STORIES], heard), random.Random(0)
    scores: dict[float, dict[str, float]] = {}
    for aim in sorted([*ERROR_RATES, own_rate]):
        spoken = [interpolated(*pair, own_rate, aim, chance) for pair in zip(perfect, heard, strict=False)]
        rate = error_rate(perfect[:SPOKEN_STORIES], spoken)
        thin = [
            thinned(each, lambda _, rate=rate: chance.random() >= rate) for each in perfect[SPOKEN_STORIES:USUAL_SIZE]
        ]
        collections = {str(size): [*spoken, *perfect[SPOKEN_STORIES:size]] for size in SIZES} | {
            "602 all damaged": spoken + thin
        }
        experiments = {name: Experiment(stories, transcripts) for name, transcripts in collections.items()}
        scores[rate] = {f"Newsreel {name}": each.best() for name, each in experiments.items()}
        scores[rate] |= {f"base {name}": each.base() for name, each in experiments.items()}
    print(table({f"{rate:.0%}": row for rate, row in scores.items()}, "word error rate"))
    if plot:
        panels = {
            "Collections of three sizes": [f"{engine} {size}" for engine in ("Newsreel", "base") for size in SIZES],
            "Mixed and uniform collections": [name for name in scores[rate] if "602" in name],
        }
        lines = {
            title: {name: [(x, row[name]) for x, row in scores.items()] for name in names}
            for title, names in panels.items()
        }
        plot.write_text(line_charts(lines, "word error rate", "11-point precision"))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    options = parser.parse_args()
    stories = bbc_stories(options.data)[: max(SIZES)]
    perfect = [evenly_timed(words_of(opening(story))) for story in stories]
    heard = [recognised(story, number, options.work) for number, story in enumerate(stories[:SPOKEN_STORIES])]
    print(f"Word error rate: {error_rate(perfect[:SPOKEN_STORIES], heard):.1%}\n")
    transcript_table(options.data, stories, perfect, heard)
    sweep(stories, perfect, heard, options.plot)


if __name__ == "__main__":
    main()
