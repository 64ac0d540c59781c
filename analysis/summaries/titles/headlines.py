"""Has a language model propose headlines. None is shown unless `choice.py` prefers it to the story's own words."""

from collections import Counter
from collections.abc import Sequence

from analysis.summaries.abstractive.reader import writer
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.titles.candidates import OwnWords, keys_in
from analysis.summaries.titles.choice import Candidate, Proposals, admitted, finalists, winners
from analysis.summaries.titles.salience import Salience
from analysis.summaries.titles.tidying import LONGEST, cased_like

GIST_PROMPT = "{}\n\nWhat is a short title for this article?"
LEAD_PROMPT = "Write a headline for this news story:\n\n{}"
GIST_WORDS = 75
LEAD_WORDS = 22
BEAMS = 5
MAX_TOKENS = 22
SENTENCES = 3  # the likeliest to state the main fact, from which candidates are cut
CLAIMS = 4  # from each sentence
SUBJECTS = 3
GUEST_SHARE = 0.35  # of a story's words


def headlines(stories: Sequence[Salience]) -> list[str]:
    """Returns each story's best title, which is empty if it has no candidate."""
    proposed = proposals(stories)
    found = winners(list(map(shortlist, stories, proposed)), proposed)
    return [with_guest(best, story.analysed) if best else "" for best, story in zip(found, stories, strict=True)]


def shortlist(salience: Salience, proposed: Proposals) -> list[Candidate]:
    own = OwnWords(salience, SENTENCES)
    return finalists(admitted([*proposed, *own.claims(CLAIMS), *own.subjects(SUBJECTS)], salience))


def prompts(salience: Salience) -> tuple[str, str]:
    """The writer reads the main fact alone, where it has little to join wrongly, and then with its context."""
    return LEAD_PROMPT.format(_passage(salience, LEAD_WORDS)), GIST_PROMPT.format(_passage(salience, GIST_WORDS))


def proposals(stories: Sequence[Salience]) -> list[dict[str, float]]:
    """Returns each story's proposed headlines, with the mean log-probability of their tokens."""
    found: list[dict[str, float]] = [{} for _ in stories]
    for alike in zip(*map(prompts, stories), strict=True):
        beams = writer().write(alike, MAX_TOKENS, BEAMS, no_repeat_ngram_size=2)
        for story, titles, texts in zip(stories, found, beams, strict=True):
            for text, score, finished in texts:
                if finished and 0 < len(title := cased_like(text, story.analysed)) <= LONGEST:
                    titles[title] = max(score, titles.get(title, score))
    return found


def with_guest(best: Candidate, analysed: AnalysedStory) -> str:
    """Adds to a subject whom it is discussed with, where one guest who was introduced by name does the talking."""
    words = Counter[str]()
    for speaker, sentence in zip(analysed.speakers, analysed.sentences, strict=True):
        words[speaker.known_name if speaker.role == "interviewee" else ""] += len(sentence)
    guests = [name for name in words if name]
    if best.trace.features["has a verb"] or ":" in best.title or len(guests) != 1:
        return best.title
    title = f"{best.title}: interview with {guests[0]}"
    is_sure = words[guests[0]] >= GUEST_SHARE * words.total() and keys_in(guests[0]).isdisjoint(keys_in(best.title))
    return title if is_sure and len(title) <= LONGEST else best.title


def _passage(salience: Salience, words: int) -> str:
    """Returns the best sentences, in the story's order, until they have so many words."""
    chosen = []
    for at in salience.best_sentences:
        if words > 0:
            chosen.append(at)
            words -= len(salience.words[at])
    return " ".join(word for at in sorted(chosen) for word in salience.words[at])
