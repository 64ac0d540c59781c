"""Tells a name banner from a headline, and takes the name out of it."""

import re

HONORIFIC = re.compile(
    r"(?:(?:senator|representative|congress(?:man|woman)|delegate|governor|mayor|judge|sheriff|chief|president|"
    r"professor|councill?or|captain|sergeant|officer|sir|dame)\s+|"
    r"(?:sen|rep|del|gov|dr|prof|rev|gen|col|lt|sgt|capt|det|supt|mr|mrs|ms)(?:\.\s*|\s+))+",
    re.IGNORECASE,
)
JOB = re.compile(
    r"\b(?:correspondent|reporter|reporting|anchor|presenter|host|editor|analyst|contributor|meteorologist|journalist|"
    r"spokes\w+|secretary|minister|president|speaker|senator|governor|mayor|ambassador|commissioner|council\w*|"
    r"chair\w*|director|manager|leader|head|chief|officer|official|ceo|founder|owner|member|candidate|advis[eo]r|"
    r"professor|researcher|expert|author|attorney|lawyer|doctor|nurse|teacher|student|coach|captain|master|engineer|"
    r"resident|neighbou?r|witness|eyewitness|survivor|victim|mother|father|worker|farmer|volunteer|organi[sz]er|"
    r"former|university|institute|department|police|committee|\w{3,}(?:ogist|omist|entist|ivist|ician))\b",
    re.IGNORECASE,
)
PARTICLES = {"al", "bin", "da", "de", "del", "della", "der", "di", "du", "el", "la", "le", "van", "von"}
NOT_IN_NAMES = re.compile(
    r"\b(?:the|and|of|to|in|on|at|for|with|from|by|after|over|is|are|as|new|news|live|says)\b", re.IGNORECASE
)
# The recogniser reads a dividing bar as a letter I.
DIVIDER = re.compile(r"\s*[|•·,/]\s*|\s+[-–—Il]\s+|\s*(?=\()")


def name_in(text: str, neighbour: str = "") -> tuple[str, str] | None:
    """The name with which a line starts and the rest of the line, given the smaller line beneath it, if any."""
    head, *others = DIVIDER.split(text, maxsplit=1)
    rest = re.sub(r"\) [Il] ", ") | ", "".join(others))
    honorific = HONORIFIC.match(head)
    name = head[honorific.end() :] if honorific else head
    if not _is_shaped_like_a_name(name):
        return None
    described = JOB.search(f"{rest} {neighbour}") or re.match(r"\([DRI]\b", rest)
    return (name, rest) if described or (honorific and len(re.findall(r"\w\w+", name)) == 2) else None


def _is_shaped_like_a_name(text: str) -> bool:
    words = [word for word in text.split() if word.lower() not in PARTICLES]
    return (
        2 <= len(words) <= 4
        and all(word[0].isupper() and re.fullmatch(r"[^\W\d]+(?:[-'’.][^\W\d]+)*\.?", word) for word in words)
        and not NOT_IN_NAMES.search(text)
    )
