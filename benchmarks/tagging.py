"""Measures what reading only around capitals costs the NER model: `python -m benchmarks.tagging DATA_FOLDER`.

The reference is the same model reading every sentence of an article whole, one at a time.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from analysis.text.entities.aliases import merge_variants, resolve_alias
from analysis.text.entities.finder import EntityFinder
from analysis.text.entities.ner import tag_entities
from analysis.text.sentences import transcript_of
from analysis.timeline import Entity, Evidence, Span
from benchmarks.programmes import articles

ARTICLES = 60


def by_sentence(sentences: list[str]) -> list[Entity]:
    return list(
        merge_variants(
            Counter(resolve_alias(each.name) or each for text in sentences for each in tag_entities([text])[0])
        )
    )


def as_shipped(sentences: list[str]) -> list[Entity]:
    text = " ".join(sentences)
    story = Evidence(transcript_of(text, "en"), Span(0, len(text)), timed=False)
    return [Entity(each.name, each.kind) for each in EntityFinder(story).entities(story)]


def timed(method: Callable[[list[str]], list[Entity]], texts: list[list[str]]) -> tuple[set[tuple[int, Entity]], float]:
    started = time.process_time()
    found = {(number, entity) for number, text in enumerate(texts) for entity in method(text)}
    return found, (time.process_time() - started) / len(texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    texts = [sentences for _, sentences in articles(parser.parse_args().data, "report")[:ARTICLES]]
    as_shipped(texts[0])  # loads the model
    results = {"every sentence": timed(by_sentence, texts), "Newsreel": timed(as_shipped, texts)}
    reference, _ = results["every sentence"]
    print("| reading | names | of them in the reference | of the reference found | CPU seconds an article |")
    print("|---|---|---|---|---|")
    for title, (found, seconds) in results.items():
        both = len(found & reference)
        print(f"| {title} | {len(found)} | {both / len(found):.1%} | {both / len(reference):.1%} | {seconds:.3f} |")


if __name__ == "__main__":
    main()
