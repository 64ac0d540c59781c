"""From typed text to the terms to look for and the conditions that a story must meet."""
