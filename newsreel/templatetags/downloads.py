"""Provides the entries of download menus that depend on what a recording has."""

from django import template

from library.models import Recording, Story
from newsreel.web.files.subtitles import translations_of

register = template.Library()


@register.inclusion_tag("parts/translated_subtitles.html")
def translated_subtitles(recording: Recording, story: Story | None = None) -> dict[str, object]:
    return {"recording": recording, "story": story, "kinds": translations_of(recording, story)}
