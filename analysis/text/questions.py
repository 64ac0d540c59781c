"""Strips the request from a query as people speak one: "tell me about", "what did she say about"."""

import re

_ITEMS = "(?:news|stor(?:y|ies)|clips?|videos?|reports?|coverage|discussions?|anything|everything|something)"
_ABOUT = "(?:about|regarding|concerning)"
_REQUEST = re.compile(
    rf"""^(?:(?:please|can\ you|could\ you)\ )*
        (?:(?:(?:tell|show|find|give|get)\ me|find|show|search\ for|look\ for|summari[sz]e|(?:is|are)\ there)\ )?
        (?:(?:all|any|some|the)\ )*{_ITEMS}\ (?:{_ABOUT}|on)[ ]
      | ^(?:(?:please|can\ you|could\ you)\ )*(?:(?:tell|show|find)\ me|summari[sz]e)\ (?:{_ABOUT}\ )?""",
    re.IGNORECASE | re.VERBOSE,
)
_QUESTION = re.compile(
    r"(?:what|who|whom|whose|which|why|how|when|where)\b.* |.*\b(?:what|which)\b|.* .*\?$", re.IGNORECASE
)
_SAYING = re.compile(rf"\b(?:said|(?:say|think|talk|discuss)(?:s|es|ed|ing)?) (?={_ABOUT} )", re.IGNORECASE)


def is_question(query: str) -> bool:
    return bool(_QUESTION.match(query))


def query_topic(query: str) -> str:
    """Returns what a query asks about. "Show trial" and "talks about peace" are left as they are."""
    subject = _REQUEST.sub("", query)
    return _SAYING.sub("", subject) if is_question(subject) else subject
