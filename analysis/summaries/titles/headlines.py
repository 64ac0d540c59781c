"""Has a language model propose headlines, and keeps the best one that the story bears out."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain

from analysis.pretrained.catalogue import HEADLINE_WRITER
from analysis.pretrained.seq2seq import Seq2Seq, Written
from analysis.stories.formulas import is_formula
from analysis.summaries.description import Description
from analysis.summaries.english.breaks import LEANS_FORWARD
from analysis.summaries.english.claims import is_saying, subject_of
from analysis.summaries.english.compression import ELLIPSIS
from analysis.summaries.english.syntax import Parse, parse
from analysis.summaries.generated.sources import Source
from analysis.summaries.generated.support import support
from analysis.summaries.scoring.reading import Reading, terms_of
from analysis.summaries.scoring.scores import leans_back
from analysis.summaries.scoring.topics import topic_weights
from analysis.summaries.titles.lead import LONGEST, without_lead_in
from analysis.summaries.titles.wording import cased_like

# All chosen on BBC stories that benchmarks/titles.py does not report on.
PROMPTS = ("Write a headline for this news story:\n\n{}", "{}\n\nWhat is a short title for this article?")
BEAMS, TOKENS = 4, 24
GIST_WORDS = (95, 30)  # a story that gets no good headline from the first gets another try
VERB, TOPIC, A_WORD_OVER, BEST_WORDS = 0.35, 1.0, 0.07, 8
POOR = -1.0
LEAD_SCORE = -0.9  # as if the model had written it
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Yy]our?|[Mm]y|[Oo]ur|me)\b")
_ABOUT_THE_NEWS = re.compile(
    r"^(?:watch|video|photos?|live|news|update|breaking news|tonight|an? (?:video|look))\b|\s[|–—-]\s|[(\[]|\.com\b",
    re.IGNORECASE,
)
_TWO_SENTENCES = re.compile(r"(?:[?!]|[a-z]{4}\.) ")


@cache
def _writer() -> Seq2Seq:
    return Seq2Seq(HEADLINE_WRITER)


def headlines(drafts: Sequence[tuple[Reading, Description]]) -> list[str]:
    """For each story, a generated headline, or the draft's own title if that is better."""
    found = [""] * len(drafts)
    gists: dict[int, str] = {}
    for length in GIST_WORDS:
        new = {at: _gist(*drafts[at], length) for at, title in enumerate(found) if not title}
        gists = {at: gist for at, gist in new.items() if gist != gists.get(at)}
        for at, proposed in zip(gists, _proposals(list(gists.values())), strict=True):
            found[at] = best_headline(drafts[at][0], proposed, drafts[at][1].title)
    return [title or drafted.title for title, (_, drafted) in zip(found, drafts, strict=True)]


def _proposals(gists: Sequence[str]) -> list[list[Written]]:
    written = _writer().write(
        [prompt.format(gist) for gist in gists for prompt in PROMPTS], TOKENS, BEAMS, no_repeat_ngram_size=2
    )
    return [list(chain(*written[first : first + len(PROMPTS)])) for first in range(0, len(written), len(PROMPTS))]


def _gist(reading: Reading, drafted: Description, length: int) -> str:
    """What the model reads: the best sentences, in order."""
    worth = [sentence.score for sentence in drafted.sentences]
    chosen, words = [], 0
    for at in sorted(range(len(worth)), key=lambda at: -worth[at]):
        if worth[at] > 0.1 and words < length:
            chosen.append(at)
            words += len(reading.sentences[at])
    return " ".join(without_lead_in(reading.texts[at]) for at in sorted(chosen))


def best_headline(reading: Reading, proposed: Sequence[Written], lead: str = "") -> str:
    """Empty if none will do. The title cut from the lead competes too."""
    topic = topic_weights(chain.from_iterable(reading.terms))
    most = sum(sorted(topic.values())[-5:]) or 1
    merits: dict[str, float] = {}
    for written in [*proposed, Written(lead, LEAD_SCORE, not lead.endswith(ELLIPSIS))]:
        title = cased_like(written.text, reading)
        if written.finished and _is_presentable(title) and _is_whole(parsed := parse(title.split())):
            has_verb = any(tag[0] in "VM" for tag in parsed.tags[1:])
            covered = min(1, sum(topic.get(term, 0) for term in set(terms_of(title, "en"))) / most)
            over = max(len(parsed.words) - BEST_WORDS, 0)
            merit = written.score + VERB * has_verb + TOPIC * covered - A_WORD_OVER * over
            merits[title] = max(merit, merits.get(title, POOR))
    source = Source(reading.texts)
    ranked = sorted(merits, key=lambda title: -merits[title])
    return next((title for title in ranked if merits[title] > POOR and support(source, title)), "")


def _is_presentable(title: str) -> bool:
    terms = [term for term in terms_of(title, "en") if term != "new"]
    if title.count(" ") < 2 or len(title) > LONGEST or len(terms) < 2 or len(set(terms)) < len(terms):
        return False
    quoted = ": " in title or any(map(is_saying, title.split()))
    unpaired = len(re.findall(r"(?:^|\s)'", title)) > len(re.findall(r"'(?:$|[\s,:])", title))
    chatty = leans_back(title) or is_formula(title) or (_PERSONAL.search(title) and not quoted)
    return not (
        unpaired
        or chatty
        or _TWO_SENTENCES.search(title)
        or _ABOUT_THE_NEWS.search(title)
        or title.endswith(("?", "..."))
    )


def _is_whole(parsed: Parse) -> bool:
    """Not broken off, and not a list of keywords."""
    last = parsed.bare[-1]
    open_ended = (last in LEANS_FORWARD and parsed.tags[-1] != "RP") or last.endswith("'s")
    says_nothing = (
        is_saying(last) and parsed.root == len(parsed.words) - 1 and not parsed.dependants(parsed.root, "ccomp")
    )
    headless = parsed.tags[0] in ("VBZ", "VBD", "CC", "WDT") and subject_of(parsed, parsed.root) is None
    listed = sum(word.endswith(",") for word in parsed.words) >= 2 and not any(tag[0] == "V" for tag in parsed.tags)
    return not (open_ended or says_nothing or headless or listed)
