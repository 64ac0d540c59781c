"""Knows the set phrases of English-language broadcasting: greetings, thanks, hand-overs and sign-offs."""

import re

from analysis.text.entities.networks import NETWORK

_GREETING = (
    r"(?:a (?:very )?)?good (?:morning|afternoon|evening|day|night)(?: to you| again| from)?|hello|hi|goodbye|bye"
    r"|welcome(?: back| to)?|you're welcome|(?:good|great|nice|glad|happy) to (?:see|have|be with) you"
    r"|(?:good|great|nice|glad|happy) to be here|my pleasure|happy new year|merry christmas"
    r"|have a (?:good|great|nice|wonderful) (?:day|night|evening|weekend|one)|take care"
)
_THANKS = (
    r"(?:many |our )?thanks(?! to (?!you))|thank you|(?:i |we )?appreciate (?:it|that|your time)"
    r"|for (?:joining|watching|listening|having|being with|being here|coming|talking|staying)"
)
_HAND_OVER = (
    r"(?:back|over) to you|take a (?:look|listen)|here are (?:the|today's|our|some) (?:\w+ )?(?:headlines|stories)"
    r"|(?:we'll|i'll|we will) (?:be (?:right )?back|see you|take a (?:quick |short )?break|leave it there)"
    r"|that's a look at|let's go back(?: now)? to|(?:the time is |it's )?\w+ minutes (?:after|past|before) the hour"
    r"|stay (?:with us|tuned)|don't go away|see you (?:tomorrow|next|then|soon|back)"
    r"|that(?:'s| is| does) (?:all|it|the news|our \w+) (?:for|from)|you(?:'re| are) (?:watching|listening to)"
    r"|(?:closed )?caption(?:s|ing|ed) (?:provided |brought to you |sponsored )?by"
)
_OPENS_CLAUSE = r"(?:^|(?<=[,;:-] ))(?:(?:and|well|so|now|okay|all right|alright) )?"
_PHRASE = re.compile(
    rf"{_OPENS_CLAUSE}(?:{_GREETING}|{_THANKS}|{_HAND_OVER})\b"
    r"|\b(?:thank you|back to you|for (?:joining|watching|having) (?:us|me))\b"
    r"|\b(?:reporting(?: live)?(?: from| in| for us|,|\.?$)|reports(?: from|\.?$)"
    r"|(?:starts|begins|continues) (?:right )?now"
    r"|has (?:more|the (?:story|latest|details))\.?$|joins? us(?: now| live)?|live (?:for us|in the studio))"
    rf"|(?<=, ){NETWORK}(?=[,.]| with | in |$)|^(?:this is|from|for) {NETWORK}\b",
    re.IGNORECASE,
)
_OWN_NAME = re.compile(r"(?:^|, |[Aa]nd |[Ii]n \w+ )(?:I'm|I am|[Mm]y name is) [A-Z][\w'-]+ [A-Z][\w'-]+")
_FILLER = re.compile(
    r"\b(?:a|again|all|and|at|both|everybody|everyone|folks|for|from|guys|here|i|i'm|in|is|it|live|me|morning|much|news"
    r"|now|of|okay|on|our|report|right|so|that|the|there|this|to|today|tonight|too|us|very|well|with|you|your)\b"
)
MOST_WORDS = 22
MOST_OTHER_WORDS = 1  # besides set phrases, names and fillers: more would be news


def is_formula(sentence: str) -> bool:
    """Whether a sentence is only a greeting, thanks, a hand-over or a sign-off, and so says nothing of the story."""
    text = sentence.replace("’", "'").replace('"', "").strip()
    if text.count(" ") >= MOST_WORDS:
        return False
    rest, own_names = _OWN_NAME.subn(", ", text)
    rest, phrases = _PHRASE.subn(" ", rest)
    if not own_names and not phrases:
        return False
    if text.isupper() or text.islower():
        # Without letter case a name looks like any other word, so leave room for one.
        return len(re.findall(r"[\w']+", _FILLER.sub("", rest.lower()))) <= MOST_OTHER_WORDS + 2
    return len(re.findall(r"(?<![\w'])[a-z][\w']+", _FILLER.sub("", rest))) <= MOST_OTHER_WORDS
