"""Makes titles, summaries, skims and subtitles. `describe.py` is the way in, and `description.py` is what it stores.

scoring/      what each sentence of a story is worth
editing/      the best spoken sentences, made fit to print: slips found and mended, and lead-ins left out
titles/       a title from the banner, the lead or a language model
extractive/   summaries, briefings and skims, chosen from a stored description
abstractive/  summaries in a model's words, and the check that all generated text must pass
subtitles/    cues: verbatim, condensed or translated
writers/      the built-in writer and a larger model on a server, behind one interface
english/      parsing and shortening one sentence, for all of the above

`linear_models.py` applies the regressions that all of these learn.
"""

from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights")
