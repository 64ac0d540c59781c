"""A story's title."""

from analysis.text.sentences import sentences
from analysis.timeline import Evidence, join_words


def lead_title(story: Evidence) -> str:
    found = sentences(story.transcript)
    lead = next((one for one in found if len(one) > 5), found[0] if found else [])
    return join_words(lead[:12]).rstrip(".,") + ("…" if len(lead) > 12 else "")
