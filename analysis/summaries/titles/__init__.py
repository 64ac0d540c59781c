"""Makes a story's title, and checks one that a language model wrote."""

from analysis.summaries.titles.verification import is_faithful

__all__ = ["is_faithful"]
