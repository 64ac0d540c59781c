"""A title for talk that makes no one point: the things that it keeps coming back to."""

from collections import Counter
from collections.abc import Iterator

from analysis.summaries.english.syntax import bare, parse, split_punctuation
from analysis.summaries.scoring.reading import Reading, terms_of

MOST_PHRASES, LONGEST_PHRASE = 3, 4
MOST_SENTENCES = 40  # that are parsed


def keyword_title(reading: Reading) -> str:
    """Such as `Topics: gas prices, OPEC and the stock market`. Empty if the story repeats nothing."""
    uses = Counter(_noun_phrases(reading))
    totals = Counter(phrase.lower() for phrase in uses.elements())
    worth = {
        phrase: reading.topic_share(phrase) * totals[phrase.lower()] ** 0.5 * len(phrase.split())
        for phrase, _ in uses.most_common()
        if totals[phrase.lower()] > 1
    }
    chosen: list[str] = []
    for phrase in sorted(filter(worth.get, worth), key=lambda phrase: -worth[phrase]):
        if len(chosen) < MOST_PHRASES and set(terms_of(phrase, "en")).isdisjoint(terms_of(" ".join(chosen), "en")):
            chosen.append(phrase)
    return f"Topics: {', '.join(chosen[:-1])} and {chosen[-1]}" if len(chosen) > 1 else ""


def _noun_phrases(reading: Reading) -> Iterator[str]:
    """Each noun of the most topical sentences, alone and with the words before it that belong to it."""
    texts = [text for text, formula in zip(reading.texts, reading.formulas, strict=True) if not formula]
    texts = [text for text in texts if reading.topic_share(text) and not reading.is_patter(text)]
    for text in sorted(texts, key=reading.topic_share)[-MOST_SENTENCES:]:
        parsed = parse(text.split())
        for last, tag in enumerate(parsed.tags):
            modifies = parsed.relations[last] == "compound" and parsed.words[last][-1].isalnum()
            numbers = tag == "CD" and last > 0 and parsed.tags[last - 1] == "NNP"  # "Flight 370"
            if not (tag[0] == "N" or numbers) or modifies or "'" in parsed.bare[last]:
                continue
            for first in range(last, max(last - LONGEST_PHRASE, -1), -1):
                word = parsed.words[first]
                if first < last and not (parsed.tags[first][0] in "NJ" and word[-1].isalnum()):
                    break
                if parsed.tags[first] != "CD" and terms_of(bare(word), "en"):
                    yield split_punctuation(" ".join(parsed.words[first : last + 1]))[1]
