"""Turns typed text into the terms to look for and the conditions that a story must meet."""
