"""Words the state of a feed for its page."""

from datetime import datetime

from django import template
from django.utils import timezone

from ingest.feeds.addresses import web_address
from newsreel.templatetags.newsreel import roughly

register = template.Library()


@register.filter
def next_try(at: datetime) -> str:
    seconds = (at - timezone.now()).total_seconds()
    return f"It is tried again in about {roughly(seconds)}." if seconds > 0 else "It is about to be tried again."


@register.filter
def without_login(address: str) -> str:
    return web_address(address)._replace(auth=None).url
