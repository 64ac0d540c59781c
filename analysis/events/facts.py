"""Tells whether a sentence repeats a fact that has been stated, in whatever words."""

from collections.abc import Sequence

from analysis.text.tokenisation import content_terms


def repeats(sentence: str, earlier: Sequence[str], language: str = "en") -> bool:
    """Says whether a reader of the earlier sentences would learn nothing from this one."""
    terms = set(content_terms(sentence, language))
    known = {term for each in earlier for term in content_terms(each, language)}
    return 2 * len(terms & known) > len(terms) and not any(term[0].isdigit() for term in terms - known)
