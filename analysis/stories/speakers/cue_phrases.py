"""Phrases that tell an anchor from other speakers. They are matched in bare, lower-case words."""

import re

_LEAD_IN = r"^(?:(?:and|but|well|now|so|also|all right|alright|okay) )*"
_PATTERNS = {
    "teases": (
        rf"{_LEAD_IN}(?:coming up|up next|next up|next on|just ahead|straight ahead"
        r"|ahead (?:on|in|for|at|this)|to come)\b"
        r"|\b(?:still (?:ahead|to come)|when we (?:come back|return|continue)|after (?:the|this|a short|a quick) break"
        r"|later (?:in|on) (?:the|this|our) (?:show|hour|program|programme|broadcast)"
        r"|coming up (?:next|in sports?|at \d))\b"
        r"|\b(?:(?<!is )(?<!'s )(?<!are )coming up"
        r"|(?:that's|that is|all) (?:next|ahead|coming up)|just ahead|plus this)$"
    ),
    "welcomes": (
        r"\b(?:welcome (?:back|to)|good (?:morning|afternoon|evening)|we(?:'re| are) back|hello every"
        r"|(?:past|after|before|top of|bottom of) the hour|time (?:is )?now)"
    ),
    "moves on": (
        rf"{_LEAD_IN}(?:in (?:other|world|national|local|business|political|health|sports?)"
        r"|(?:some )?other (?:news|stories)"
        r"|turning|(?:let's|we) (?:turn|move|begin|start|switch|get to|check|talk about)|moving on|switching|elsewhere"
        r"|meanwhile|meantime|overseas|finally|new (?:at|this|tonight|details|video)|breaking|developing|happening"
        r"|this just in|time (?:now )?for|checking|back (?:here|home|to our)|(?:on )?to (?:\w+ ){1,3}(?:now|where)"
        r"|we(?:'re| are) following|a (?:\w+ )?alert|first)\b|^(?:and )?now (?:to|for)\b"
    ),
    "introduces": (
        r"\b(?:join(?:s|ing) (?:us|me)|(?:let's|want to|to) bring in|with (?:me|us) now"
        r"|here (?:with|to)|(?:is|are) live"
        r"|live (?:in|at|from|outside)|has (?:more|the (?:story|latest|details))|reports$|correspondent|standing by)"
    ),
    "converses": r"\b(?:i|me|my) (?:think|mean|don't|was|know|believe|would|just)\b|\byou know\b",
}
CUES = {name: re.compile(pattern) for name, pattern in _PATTERNS.items()}
