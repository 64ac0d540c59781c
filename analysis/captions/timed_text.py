"""Reads TTML and EBU STL, and the cues of anything else that ttconv has read into its model."""

import html
import io
import logging
import re
from collections.abc import Iterator
from xml.etree.ElementTree import ElementTree

from defusedxml.ElementTree import fromstring
from ttconv import model
from ttconv.imsc import reader as ttml_reader
from ttconv.stl import reader as stl_reader

from analysis.captions.write import timestamp
from analysis.timeline import Passage, Seconds

logging.getLogger("ttconv").setLevel(logging.CRITICAL + 1)  # it reports every style that it does not know


def ttml_cues(text: str) -> list[Passage]:
    text = re.sub(r"http://www\.w3\.org/2006/(?:04|10)/ttaf1", "http://www.w3.org/ns/ttml", text)  # DFXP's drafts
    text = re.sub(r"<tt(?![^<>]*xmlns=)(?=[\s>])", '<tt xmlns="http://www.w3.org/ns/ttml"', text, count=1)
    document = ttml_reader.to_model(ElementTree(fromstring(text.strip())))
    return cues_of_model(document.get_body()) if document and document.get_body() is not None else []


def stl_cues(data: bytes) -> list[Passage]:
    whole_blocks = data[: len(data) - len(data) % 128]
    return cues_of_model(stl_reader.to_model(io.BytesIO(whole_blocks)).get_body())


def cues_of_model(element: model.ContentElement, offset: Seconds = 0.0, until: Seconds | None = None) -> list[Passage]:
    """Returns the cues under an element. Each element's times count from its parent's start."""
    start = offset + float(element.get_begin() or 0)
    end = until if element.get_end() is None else offset + float(element.get_end())
    if isinstance(element, model.P):
        return [Passage("".join(_markup(element, start)), start, start if end is None else end)]
    return [cue for child in element for cue in cues_of_model(child, start, end)]


def _markup(parent: model.ContentElement, start: Seconds) -> Iterator[str]:
    for child in parent:
        if isinstance(child, model.Br):
            yield "\n"
        elif isinstance(child, model.Text):
            yield html.escape(re.sub(r"\s+", " ", child.get_text()), quote=False)
        elif not isinstance(child, model.Rt | model.Rp | model.Rtc):  # readings printed above Japanese characters
            delay = float(child.get_begin() or 0)
            if delay:
                yield f"<{timestamp(start + delay)}>"
            yield from _markup(child, start + delay)
