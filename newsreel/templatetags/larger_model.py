"""Tells pages what the larger model is sent, and what it has yet to write."""

from urllib.parse import urlsplit

from django import template
from django.conf import settings

from ingest.stages.summaries import ABSTRACT, HEADLINE
from library.models import Story

register = template.Library()


@register.simple_tag
def larger_model_host() -> str:
    return urlsplit(settings.LLM.url).netloc if settings.LLM else ""


@register.simple_tag
def stood_in_for(story: Story) -> str:
    """Names what the built-in writer has written of this story although a larger model is set."""
    if not settings.LLM:
        return ""
    recipes = dict(story.results.values_list("name", "recipe"))
    stages = {"title": HEADLINE, "generated summary": ABSTRACT}
    if story.title_origin in ("given", "banner", "edited"):
        del stages["title"]
    return " and ".join(
        what for what, stage in stages.items() if recipes.get(stage.result.name) == stage.built_in_recipe
    )
