"""Measures translators of subtitles by chrF, on news that people translated.

    python -m benchmarks.translation NTREX_FOLDER [MODEL...]

The folder is `NTREX-128` of github.com/MicrosoftTranslator/NTREX, or has the same lines of each of its files.
A model is the hub name of a T5, and by default Newsreel's own. Needs sacrebleu, which Newsreel itself does not.
"""

import sys
import time
from pathlib import Path

from sacrebleu import corpus_chrf

from analysis.pretrained.catalogue import TRANSLATOR, abstract_model
from analysis.summaries.subtitles.t5_translator import t5_translations
from analysis.summaries.writers.translation_check import is_translation
from benchmarks.summary_data import print_table

REFERENCES = {"fr": "newstest2019-ref.fra.txt", "de": "newstest2019-ref.deu.txt"}


def main(folder: Path, models: list[str]) -> None:
    english, lines = (folder / "newstest2019-src.eng.txt").read_text().splitlines(), []
    for language, name in REFERENCES.items():
        references = (folder / name).read_text().splitlines()
        candidates = {"the references": (references, 0.0)}
        for model in models:
            began = time.process_time()
            candidates[model] = t5_translations(english, language, abstract_model(model)), time.process_time() - began
        for model, (texts, seconds) in candidates.items():
            refused = sum(not is_translation(*pair, "en", language) for pair in zip(texts, english, strict=True))
            lines.append([model, language, f"{corpus_chrf(texts, [references]).score:.1f}", refused, f"{seconds:.1f}"])
    print_table([f"{len(english)} sentences", "into", "chrF", "refused by the check", "CPU seconds"], lines)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or [TRANSLATOR.source])
