"""Turns ranked stories into a page: their order, duplicates, snippets and suggestions."""
