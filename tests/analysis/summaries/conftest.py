import pytest

from analysis.text.sentences import transcript_of
from analysis.timeline import Evidence, Span, Transcript, Word

FLOOD = """Good evening. Heavy rain has flooded the town of Millbrook, forcing 300 families out of their homes.
The river Ash burst its banks at dawn after three days of storms. Mayor Helen Ortiz has declared an emergency in
Millbrook. She said the flood was the worst in forty years. Volunteers served soup at the school all afternoon.
Heavy rain has flooded Millbrook and forced 300 families from their homes. Engineers fear that the old railway bridge
could collapse, and trains have been stopped until Friday. The weather should improve over the weekend. Back to you."""

INTERVIEW = """Dana: Why did you close the Leeds factory last spring?
Marek: Um, I closed it because the orders for steel pipes had fallen by half.
Dana: Uh-huh.
Marek: I think we lost our biggest customer in Norway.
Dana: Yeah.
Dana: Will you hire the welders again?
Marek: Yes.
Marek: I have promised every welder a job at our new plant in Hull.
Dana: Okay."""


@pytest.fixture(scope="session")
def spoken():
    """Makes a timed story from a text, with a pause at each comma and full stop."""

    def make(text, start=0.0, pace=15, language="en", **evidence):
        words, now = [], start + 0.5
        for word in text.split():
            words.append(Word(word, now, now + (len(word) + 1) / pace))
            now = words[-1].end + {",": 0.2, ".": 0.5, "?": 0.5}.get(word[-1], 0)
        return Evidence(Transcript(words, language), Span(start, now + 0.5), **evidence)

    return make


@pytest.fixture(scope="session")
def written():
    return lambda text, language="en": Evidence(transcript_of(text, language), Span(0, len(text)), timed=False)


@pytest.fixture(scope="session")
def flood(spoken):
    return spoken(FLOOD)


@pytest.fixture(scope="session")
def interview(written):
    return written(INTERVIEW)
