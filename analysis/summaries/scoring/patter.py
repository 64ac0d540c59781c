"""What is said about the programme rather than the news: lead-ins, trailers, introductions and plugs.

`analysis.stories.roles` knows the sentences that are nothing else. The ones here may also hold some news.
"""

import re
from collections.abc import Sequence

from analysis.text.entities.networks import NETWORK

FEWEST_WORDS = 4  # that must be left without a lead-in
LONGEST = 600  # characters of a sentence that are searched, since an endless word takes quadratic time
_TIME_CHECK = (
    r"(?:(?:it's|it is|the time (?:now )?is(?: now)?|about) )?\S+ minutes? (?:after|past|before|until|till|to) the "
    r"(?:top of the )?hour(?: right now| now)?"
)
_NOW = (
    r"(?:tonight|overnight|today|now|this (?:morning|afternoon|evening|hour)|at (?:\d+|five|six|ten|eleven)"
    r"(?: o'clock)?)"
)
_LEAD_IN = re.compile(
    r"(?:(?:and|but|also|meanwhile|meantime|finally|all right|alright|okay|of course|check this out|plus"
    r"|up (?:first|next)|this just in"
    rf"|good (?:morning|afternoon|evening)(?: everyone| everybody| to you)?|back (?:here )?at home|{_TIME_CHECK}"
    r"|(?:coming up|still to come|to come(?=,)|(?:just|still|straight) ahead)"
    r"""(?: next| for you| (?:in|on) (?:the )?"[^"]+")?"""
    r"|(?:(?:now|checking|in|some) ){0,2}(?:other (?:top )?|top )(?:news|stories|headlines)(?: we are following)?"
    rf"(?: {_NOW})?|(?:now )?in the news(?: {_NOW})?"
    rf"|(?:new(?: developments)?|breaking|developing|happening) {_NOW}"
    rf"|(?:we have |some )?breaking news(?: {_NOW})?(?! (?:from|out|in|on|of)\b)|here's the latest(?: now)?)[,:—]? "
    r"|(?:now|well|so|then|first|next|later|ahead|tonight|today|overseas|you know|this (?:morning|evening))[,:] "
    r"|(?:well|so|now) (?!(?:far|that|over|many|much|known)\b))+",
    re.IGNORECASE,
)
_SEGUE = re.compile(
    r"(?:(?:we|let's|let us|we'll|we want to|we're going to|i want to) (?:now )?(?:begin|start|turn|go|get|move)"
    r"|turning|now|moving|back)(?: (?:now|on|back|first|tonight|today|this \w+|right|though))* "
    r"(?:(?:with|to|in) [^,]{1,40},? where |(?:with|to) )|to [^,]{1,30} (?:now, |where )(?:where )?"
    r"|(?:let's|we'll|we will|we're going to|we want to) (?:talk about|(?:take a )?look at|examine|tell you|show you) "
    r"|(?:we're|we are|we continue to) (?:\w+ing|watch)(?: on top of)? (?=(?:\w+ )?(?:new|breaking|developments)\b)",
    re.IGNORECASE,
)
_TRAILER = re.compile(
    r"\b(?:coming up(?! with| short)|still (?:to come|ahead)|after (?:the|a) break|when we (?:come back|return)"
    r"|(?:straight|just|more|that's) ahead|(?:details|that's|up) next|tonight at \d+|right after this)\b"
    r"|^(?:we'll|we will|all of that|more on)\b.* next\.$",
    re.IGNORECASE,
)
_JOB = r"(?:correspondent|analyst|reporter|meteorologist|contributor|anchor|commentator|strategist)"
_ABOUT_THE_PROGRAMME = re.compile(
    rf"\b(?:welcome (?:back|to)|time (?:now )?is (?:now|currently)|{_TIME_CHECK}|you're watching|edition of|tune in"
    r"|(?:let's|want to|we) (?:bring (?:in|back)|go (?:back |live |now )*to|check in|get the latest|turn to)"
    r"|join(?:s|ing)? (?:us|me)|with (?:me|us) (?:now|live|today|this \w+)|(?:is|are|being) (?:here )?with us"
    r"|here (?:to discuss|to talk|with (?:more|us|me))|(?:is|are|re|m) live|has (?:more|the (?:story|latest|details))"
    r"|(?:our|special|live|continuing) coverage|our (?:viewers|panel|(?:next )?guests?)|the next hour of"
    rf"|(?:our|{NETWORK}(?:'s)?) (?:\w+ ){{0,3}}{_JOB})\b"
    r"|^It(?:'s| is) \w+(?:day|ary \d+\w*)\b|^(?:New at|We are back|We're back)\b.{0,25}$"
    r"|[®™]|\w\.(?:com|org)\b",
    re.IGNORECASE,
)
_NAME = r"\b([A-Z][\w'-]{1,30}) ([A-Z][\w'-]{0,30}[a-z])\b"
_COLLEAGUE = re.compile(
    rf"\b(?:(?i:{NETWORK}'s?|{_JOB},?|our own)|I'm|I am) {_NAME}"
    rf"|{_NAME},? (?:(?i:{NETWORK})\b|has (?:more|that|the (?:story|latest|details))|reports(?: from|\.)"
    r"|(?:is|joins us|joining us) live\b|live (?:in|at|from|for)\b|is standing by)"
)
_SENT_OUT = re.compile(rf"{_NAME} (?:is (?:at|in|on|outside|here|following)|joins us|joining us)\b")


def without_lead_in(text: str) -> str:
    """A sentence without such words as "In other news tonight", before which it was whole."""
    return _without(_LEAD_IN, text)


def without_segue(text: str) -> str:
    """Also without "We turn now to", which may leave only a phrase."""
    return _without(_SEGUE, without_lead_in(text))


def is_trailer(text: str) -> bool:
    return bool(_TRAILER.search(text))


def is_about_the_programme(text: str) -> bool:
    return bool(_ABOUT_THE_PROGRAMME.search(text, 0, LONGEST))


def colleagues(texts: Sequence[str]) -> set[str]:
    """The surnames of a story's presenters, reporters and pundits."""
    names = {found[2] or found[4] for text in texts for found in _COLLEAGUE.finditer(text, 0, LONGEST)}
    # "Ana Ruiz is in Leeds. Ana, what is the latest?" People in the news are not called by their first names.
    for at, text in enumerate(texts):
        sent = _SENT_OUT.search(text)
        if sent and re.search(rf"\b{sent[1]}\b(?! {sent[2]})", " ".join(texts[at : at + 3])):
            names.add(sent[2])
    return names


def _without(opening: re.Pattern[str], text: str) -> str:
    rest = text[found.end() :] if (found := opening.match(text)) else text
    return rest if len(rest.split()) >= FEWEST_WORDS else text
