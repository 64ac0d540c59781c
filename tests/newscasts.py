"""Invented newscasts as timed words, for the tests of stories and speakers."""

from analysis.text.sentences import words_of
from analysis.timeline import Evidence, Origin, Span, Transcript, Turn, Voices, Word

GREETING = "Good evening. I'm Helen Marsh."
FIRE = (
    "A fire has destroyed a furniture warehouse in Portland, injuring three firefighters. "
    "The blaze broke out in the warehouse shortly after midnight and burned for six hours. "
    "Investigators say the fire probably began in a faulty heater."
)
RATES = (
    "The Federal Reserve has raised interest rates for the third time this year. "
    "The central bank says that inflation is still too high, and that rates may rise again. "
    "Higher rates will make mortgages and other loans more expensive."
)
WHALE = (
    "Scientists in Australia have discovered a new species of whale. "
    "The whales live in deep water and had been seen by researchers only twice. "
    "The scientists say that they identified the species from its song."
)
WEATHER = (
    "Now for a look at the weather forecast. Tomorrow will be cloudy with scattered showers and highs in the 60s. "
    "A cold front brings rain and gusty winds overnight, and then the skies turn sunny for the weekend."
)
SPORT = (
    "In sports, the Lions have won the football championship. "
    "Their quarterback threw three touchdowns in the second half of the game. "
    "The coach says that his players deserved the title after a hard season."
)
TEASER = "Coming up after the break, why your morning coffee may soon cost a lot more. Stay with us."
ADVERTS = (
    "Save big this weekend at Sleep Palace, where all mattresses are half price. "
    "You'll get free delivery and zero percent financing. Hurry in, this offer ends Monday. "
    "Tired of dry, itchy skin? Try new Softina lotion for relief that lasts all day. "
    "Ask your doctor if Softina is right for you. Call now for your free sample, or visit softina.com today."
)
WORD = 0.36  # seconds


def newscast(*parts: str | tuple[int, str] | float, pause: float = 0.5) -> tuple[Evidence, list[float]]:
    """Takes texts, texts with their speaker, and seconds of silence. Also gives the time at which each text starts."""
    words: list[Word] = []
    turns, starts, now = [], [], 0.0
    for part in parts:
        if isinstance(part, float):
            now += part
            continue
        speaker, text = (0, part) if isinstance(part, str) else part
        starts.append(now)
        for word in words_of(text):
            words.append(Word(word.text, now, now + WORD, 1.0, Origin.RECOGNISED))
            now += WORD + pause * word.text.endswith((".", "?"))
        if speaker:
            turns.append(Turn(speaker, starts[-1], words[-1].end))
    return Evidence(Transcript(words, "en"), Span(0.0, now + 1), voices=Voices(turns)), starts
