"""Gives stories names without running the tagger."""

from analysis.timeline import StoryName
from library import results
from library.publish import publish


def add_name(story, *names, kind="person"):
    found = [*(results.ENTITIES.of(story) or ()), *(StoryName(name, kind) for name in names)]
    results.save_rows([results.ENTITIES.row(story, found)])
    publish(story.recording)
