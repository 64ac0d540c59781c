"""Searches live captions for names that they also misspell: `python -m benchmarks.misspelt_names DATA_FOLDER`."""

import time
from collections.abc import Sequence
from statistics import fmean, median

from analysis.text.tokenisation import fold
from benchmarks.caption_names import CaptionNames, caption_names
from benchmarks.search_data import arguments, sample
from search import engine
from search.evaluation import table
from search.results import SearchRequest


def measure(captions: CaptionNames, words: Sequence[str], capital: bool = True) -> dict[str, float]:
    """Searches for each word. A story that is listed for a sound-alike alone is false unless that is labelled."""
    found, false, misled, seconds = [], [], [], []
    for word in words:
        query, spellings = word.title() if capital else word, captions.spellings.get(word, set())
        started = time.process_time()
        offered = engine.search(captions.snapshot, SearchRequest(query)).did_you_mean
        seconds.append(time.process_time() - started)
        misled.append(bool(offered) and fold(offered) not in spellings)
        batches = engine.every_result(captions.snapshot, SearchRequest(query))
        stories = [result.hits for batch in batches for result in batch]
        heard = [{fold(hit.text).removesuffix("'s") for hit in hits if hit.match == "sound"} for hits in stories]
        found += [any(spelling in each for each in heard) for spelling in spellings]
        false.append(
            sum(
                bool(sounds) and sounds.isdisjoint(spellings) and all(hit.match != "word" for hit in hits)
                for sounds, hits in zip(heard, stories, strict=True)
            )
        )
    return {
        "other spellings found": fmean(found) if found else float("nan"),
        "queries with a false story": fmean(map(bool, false)),
        "false stories a query": fmean(false),
        "false suggestions": fmean(misled),
        "processor ms, median": 1000 * median(seconds),
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=("tune", "report"), default="report")
    parser.add_argument("--queries", type=int, default=200, help="of other names, and of ordinary words")
    options = parser.parse_args()
    captions = caption_names(options.data, options.split, options.work)
    misspelt = list(captions.spellings)
    others = sample([name for name in captions.names if name not in captions.spellings], options.queries)
    ordinary = sample(captions.ordinary, options.queries)
    scores = {
        f"{len(misspelt)} names with other spellings": measure(captions, misspelt),
        "the same, typed without the capital": measure(captions, misspelt, capital=False),
        f"{len(others)} names with one spelling": measure(captions, others),
        f"{len(ordinary)} ordinary words": measure(captions, ordinary, capital=False),
    }
    print(table(scores, f"{captions.snapshot.size:,} stories"))


if __name__ == "__main__":
    main()
