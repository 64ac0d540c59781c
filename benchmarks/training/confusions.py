"""Learns which phonemes recognisers confuse: `python -m benchmarks.training.confusions DATA_FOLDER`.

It learns from the places where clean and recognised text differ, in the odd-numbered Spoken-SQuAD articles and the AMI
meetings kept for tuning. It writes analysis/text/confusions.json.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from analysis.text.normalisation import terms_in
from analysis.text.phonemes import ALPHABET, VOWELS, pronounce
from analysis.text.phonetic_match import CONFUSIONS_FILE
from analysis.text.tokenisation import STOP_WORDS
from benchmarks.search_data import ami_meetings, squad_paragraphs
from benchmarks.training.sources import checked

GAP = len(ALPHABET)
EM_ROUNDS = 4
SMOOTHING = 30  # imaginary observations of each phoneme, spread over its relatives


def text_pairs(data: Path) -> Iterator[tuple[str, str]]:
    for paragraph in squad_paragraphs(data):
        if paragraph["number"] % 2:
            yield from ((paragraph["clean"], paragraph[condition]) for condition in ("wer23", "wer44"))
    for meeting in ami_meetings(data, "tune"):
        yield from ((utterance["manual"], utterance["asr"]) for utterance in meeting["utterances"])


def mishearings(clean: str, recognised: str) -> Iterator[tuple[str, str]]:
    """Yields the phonemes of each short run of wrong words, as said and as heard."""
    said, heard = terms_in(clean), terms_in(recognised)
    blocks = Indel.opcodes([term.form for term in said], [term.form for term in heard]).as_matching_blocks()
    said_at = heard_at = 0
    for block in blocks:
        ours, theirs = said[said_at : block.a], heard[heard_at : block.b]
        said_at, heard_at = block.a + block.size, block.b + block.size
        if 0 < len(ours) <= 2 and 0 < len(theirs) <= 4 and not any(term.form in STOP_WORDS for term in ours):
            one, other = ("".join(pronounce(term.spoken) for term in terms) for terms in (ours, theirs))
            if 4 <= len(one) <= 18 and abs(len(one) - len(other)) <= 3:
                yield one, other


def aligned(said: list[int], heard: list[int], scores: list[list[float]]) -> list[tuple[int, int]]:
    best = {(0, 0): (0.0, 0, 0)}
    for i in range(len(said) + 1):
        for j in range(i == 0, len(heard) + 1):
            best[i, j] = max(
                (best[i - a, j - b][0] + scores[said[i - 1] if a else GAP][heard[j - 1] if b else GAP], a, b)
                for a, b in ((1, 1), (1, 0), (0, 1))
                if i >= a and j >= b
            )
    pairs, i, j = [], len(said), len(heard)
    while i or j:
        _, a, b = best[i, j]
        pairs.append((said[i - 1] if a else GAP, heard[j - 1] if b else GAP))
        i, j = i - a, j - b
    return pairs


def log_odds(counts: NDArray[np.float64], background: NDArray[np.float64]) -> NDArray[np.float64]:
    """Returns log P(heard | said) / P(heard). The last row is for insertions and the last column for deletions."""
    is_vowel = np.array([letter in VOWELS for letter in ALPHABET])
    prior = np.where(is_vowel[:, None] == is_vowel, 0.5, 0.05) * background + 0.6 * np.eye(GAP)
    prior = np.column_stack([prior, np.full(GAP, 0.07)])
    said = counts[:GAP] + SMOOTHING * prior / prior.sum(axis=1, keepdims=True)
    inserted = (counts[GAP, :GAP] + SMOOTHING * background) / (counts.sum() + 20 * SMOOTHING)
    likelihood = np.vstack([said / said.sum(axis=1, keepdims=True), np.append(inserted, 1)])
    return np.log(likelihood / np.append(background, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    texts = list(text_pairs(checked(parser.parse_args().data, "confusions")))
    pairs = sorted({pair for clean, recognised in texts for pair in mishearings(clean, recognised)})
    running = "".join(pronounce(term.spoken) for _, recognised in texts for term in terms_in(recognised))
    # The floor keeps a sound that English seldom has from counting for too much in other languages.
    background = np.maximum([running.count(letter) / len(running) for letter in ALPHABET], 0.004)
    coded = [[[ALPHABET.index(letter) for letter in sounds] for sounds in pair] for pair in pairs]
    scores = log_odds(np.zeros((GAP + 1, GAP + 1)), background)
    for _ in range(EM_ROUNDS):
        counts, table = np.zeros((GAP + 1, GAP + 1)), scores.tolist()
        for said, heard in coded:
            for pair in aligned(said, heard, table):
                counts[pair] += 1
        scores = log_odds(counts, background)
    rows = [
        f'"{letter}": {json.dumps(row.round(1).tolist())}' for letter, row in zip(f"{ALPHABET}-", scores, strict=True)
    ]
    CONFUSIONS_FILE.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    print(f"{len(pairs)} distinct mishearings")


if __name__ == "__main__":
    main()
