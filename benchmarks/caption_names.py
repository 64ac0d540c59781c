"""Loads live captions as an archive, with the names that they spell in more than one way.

Each line of misspelt_names.tsv is a split and two spellings of one name. They are model-labelled: every pair of close
names in the split was read with the words around it, and those that are not listed are different names.
"""

from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tantivy import Query

from analysis.text.truecasing import in_lexicon, is_name
from analysis.timeline import Transcript
from benchmarks.programmes import newscasts, tapes
from benchmarks.search_data import Split
from benchmarks.search_systems import build_index, record_of
from search.index.snapshot import Snapshot

LABELS_FILE = Path(__file__).with_name("misspelt_names.tsv")
STORY_SECONDS = 90
MIN_QUERY_LETTERS = 4


class CaptionNames(NamedTuple):
    snapshot: Snapshot
    names: list[str]  # that somebody might type: the lexicon has them, or the captions have them twice
    ordinary: list[str]  # the words that are not names
    spellings: dict[str, set[str]]  # the other spellings of each name that has some


def caption_names(data: Path, split: Split, work: Path) -> CaptionNames:
    """Loads the tapes of 2006 for tuning, or the cable news of 2015 and 2016 for the report."""
    programmes = tapes(data) if split == "tune" else (each for year in (2015, 2016) for each in newscasts(data, year))
    stories = (
        Transcript(list(words), "en")
        for programme in programmes
        for _, words in groupby(programme.as_broadcast.words, lambda word: word.start // STORY_SECONDS)
    )
    records = (record_of(key, story, timed=True) for key, story in enumerate(stories))
    snapshot = build_index(work / f"captions-{split}", records)
    entries = map(snapshot.entry, snapshot.addresses(Query.all_query()))
    counts = Counter(form for entry in entries for form in entry.forms)
    words = sorted(word for word in counts if word.isalpha() and len(word) >= MIN_QUERY_LETTERS)
    names = [word for word in words if is_name(word) and (in_lexicon(word) or counts[word] > 1)]
    spellings = defaultdict(set)
    for part, one, other in map(str.split, LABELS_FILE.read_text().splitlines()):
        if part == split:
            spellings[one].add(other)
            spellings[other].add(one)
    return CaptionNames(
        snapshot,
        names,
        [word for word in words if not is_name(word)],
        {name: spellings[name] for name in names if name in spellings},
    )
