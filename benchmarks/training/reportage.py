"""Fits the model that tells reporting from talk.

    python -m benchmarks.training.reportage DATA_FOLDER

Nobody labelled anything. Reporting is the opening sentences of articles, and the short items that one presenter reads.
Talk is whatever is said in a captioned item whose speaker changes often.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from analysis.summaries.scoring.quotability import MODEL, features
from analysis.text.sentences import sentences, transcript_of
from analysis.timeline import join_words
from benchmarks.programmes import LabelledProgramme, newscasts, tapes
from benchmarks.search_data import rows
from benchmarks.summary_data import bbc, meetings, utterance_text

OPENING_SENTENCES = 3
READ_ITEM_WORDS = range(35, 130)
FEWEST_CHANGES = 6  # of speaker, in an item that is talk
FEWEST_WORDS = 7  # so that the model does not learn that talk is short
FEWEST_USES = 8  # in each year's captions and in the AMI meetings, which share no topic


def captioned(programmes: Iterable[LabelledProgramme]) -> Iterator[tuple[str, bool]]:
    """Yields each sentence with whether it reports."""
    for programme in programmes:
        marked = replace(programme.evidence, transcript=replace(programme.evidence.transcript, marks=programme.marks))
        for start, end in pairwise(programme.starts or ()):
            item = marked.during(start, end).transcript
            texts = list(map(join_words, sentences(item)))
            changes = sum(mark.kind == "speaker" for mark in item.marks)
            if changes >= FEWEST_CHANGES:
                yield from ((text, False) for text in texts[OPENING_SENTENCES:])
            elif not changes and len(item.words) in READ_ITEM_WORDS:
                yield from ((text, True) for text in texts[:2])


def written(data: Path) -> Iterator[str]:
    articles = [row["body"] for row in bbc(data, "tune")]
    for article in articles + [row["article"] for row in rows(data / "text/cnndm/train.jsonl")]:
        opening = map(join_words, sentences(transcript_of(article[:1000]))[:OPENING_SENTENCES])
        yield from (text for text in opening if '"' not in text)


def common_features(*corpora: Iterable[str]) -> list[str]:
    uses = [Counter(chain.from_iterable(map(features, texts))) for texts in corpora]
    return sorted(name for name in uses[0] if all(each[name] >= FEWEST_USES for each in uses))


def main(data: Path) -> None:
    years = [dict(captioned(newscasts(data, 2015))), dict(captioned(tapes(data)))]
    talk = (
        utterance_text(utterance, "manual") for meeting in meetings(data, "tune") for utterance in meeting["utterances"]
    )
    names = common_features(*years, talk)
    examples = years[0] | years[1] | dict.fromkeys(written(data), True)
    texts = [text for text in examples if len(text.split()) >= FEWEST_WORDS]
    labels = [examples[text] for text in texts]
    table = CountVectorizer(analyzer=features, vocabulary=names).transform(texts)
    model = LogisticRegression(C=0.3, class_weight="balanced", fit_intercept=False, max_iter=500).fit(table, labels)
    weights = {name: round(weight, 2) for name, weight in zip(names, model.coef_[0], strict=True) if abs(weight) >= 0.1}
    MODEL.write_text(json.dumps(weights) + "\n")
    print(f"{len(weights)} weights from {len(texts)} sentences, of which {sum(labels)} report.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
