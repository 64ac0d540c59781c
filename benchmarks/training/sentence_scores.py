"""Counts the terms of news in general, and fits the two models that score sentences.

    python -m benchmarks.training.sentence_scores DATA_FOLDER

The news model learns from cnndm/train and the conversation model from the AMI meetings that are kept for tuning.
"""

import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log2
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from analysis.captions.formats import read_cues
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.scoring.dialogue import Dialogue
from analysis.summaries.scoring.scores import MODELS_FILE
from analysis.summaries.scoring.sentence_features import FeatureMatrix, news_features, talk_features
from analysis.summaries.scoring.topic_signature import BACKGROUND_FILE
from analysis.text.tokenisation import content_terms
from benchmarks.search_data import rows
from benchmarks.summary_data import bbc, meeting_story, meetings, rouge, text_story, utterance_places

MIN_DOC_FREQ = 6  # texts that must use a term for it to be in the table
_BYLINE = re.compile(r"^By\. .{0,250}?UPDATED:\. [^.]*\. |^By\. [^.]*\. ")


def write_background(data: Path) -> None:
    texts = [row["body"] for row in bbc(data, "tune")] + [
        row["article"] for row in rows(data / "text/cnndm/train.jsonl")
    ]
    for path in sorted(data.glob("captions/newscasts/*_2015*.srt")):
        cues = [cue.text for cue in read_cues(path)]
        texts += [" ".join(cues[first : first + 100]) for first in range(0, len(cues), 100)]
    counts, doc_freq = Counter[str](), Counter[str]()
    for terms in map(content_terms, texts):
        counts.update(terms)
        doc_freq.update(set(terms))
    steps, total = defaultdict(list), counts.total()
    for term in sorted(term for term, times in doc_freq.items() if times >= MIN_DOC_FREQ):
        steps[round(-2 * log2(counts[term] / total))].append(term)
    table = {step: " ".join(terms) for step, terms in sorted(steps.items())}
    BACKGROUND_FILE.write_bytes(gzip.compress(json.dumps(table).encode(), mtime=0))


def news_examples(data: Path) -> Iterator[tuple[FeatureMatrix, Sequence[float]]]:
    """Yields each article's features, and each sentence's ROUGE-2 against the editor's highlights."""
    for row in rows(data / "text/cnndm/train.jsonl"):
        analysed = AnalysedStory(text_story(_BYLINE.sub("", row["article"])))
        highlights = [" ".join(row["highlights"])] * len(analysed.texts)
        yield news_features(analysed), rouge(analysed.texts, highlights, ("rouge2",))[:, 0].tolist()


def talk_examples(data: Path) -> Iterator[tuple[FeatureMatrix, Sequence[bool]]]:
    for meeting in meetings(data, "tune"):
        for version in ("asr", "manual"):
            story, utterances = meeting_story(meeting, version)
            analysed = AnalysedStory(story)
            if analysed.is_conversation:
                places = utterance_places(utterances, (sentence[0].start for sentence in analysed.sentences))
                table = np.hstack([news_features(analysed), talk_features(analysed, Dialogue(analysed))])
                yield table, [utterances[place]["extractive"] for place in places]


def fitted(model: Any, examples: Iterator[tuple[FeatureMatrix, Sequence[float]]]) -> list[float]:
    tables, labels = zip(*examples, strict=True)
    model.fit(np.vstack(tables), np.concatenate(labels))
    return np.append(model.coef_, model.intercept_).round(3).tolist()


def main(data: Path) -> None:
    write_background(data)
    news = fitted(PoissonRegressor(alpha=1e-4, max_iter=1000), news_examples(data))
    talk = fitted(LogisticRegression(max_iter=1000), talk_examples(data))
    MODELS_FILE.write_text(json.dumps({"news": news, "talk": talk}) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
