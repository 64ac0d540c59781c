import pytest

from analysis.events.telling import Telling
from analysis.summaries.describe import draft
from analysis.text.sentences import transcript_of
from analysis.timeline import Evidence, Span

FIRST = "A footbridge collapsed at a festival in Porto on Saturday night, killing {} people. "
CAUSE = "Witnesses said that a truck struck one of the pillars shortly before the collapse."
TOLLS = [
    "The death toll from the Porto footbridge collapse has risen to {}.",
    "{} people are now known to have died in the Porto footbridge collapse.",
    "The number of dead in the Porto footbridge collapse is now {}, officials say.",
    "The number of people killed when a footbridge collapsed in Porto has climbed to {}.",
    "The collapse of a footbridge in Porto has now claimed {} lives.",
    "Officials in Porto now put the death toll at {}.",
    "A woman died in hospital overnight, bringing the toll in Porto to {}.",
    "The Porto footbridge death toll has risen from 35 to {}.",
    "Police now say {} people were killed in the Porto collapse, not 35.",
    "Another victim of the Porto collapse has died, bringing the total to {} dead.",
    "The death toll is now {}.",
]
DOUBTS = [
    "Police have denied that a truck struck the footbridge.",
    "Police now say the truck was not the cause of the collapse.",
    "Investigators say there is no evidence that a truck hit a pillar.",
    "But engineers doubt that the truck brought the bridge down.",
    "Investigators are questioning whether a truck really struck a pillar.",
    "Police have dismissed earlier reports that a truck struck a pillar.",
    "Reports that a truck struck a pillar were false, the mayor said.",
    "Police say the truck played no role in the collapse.",
    "The mayor said that the collapse had nothing to do with the truck.",
]


def told(*texts):
    stories = [draft(Evidence(transcript_of(text, "en"), Span(0, len(text)), timed=False)) for text in texts]

    def said(place):
        return place and stories[place.story].sentences[place.sentence].text

    steps = Telling(stories, ["2020-03-02"] * len(texts)).steps()
    return [(change, said(place), said(revises)) for place, change, revises in steps]


@pytest.mark.parametrize("wording", TOLLS)
@pytest.mark.parametrize(("was", "now"), [("35", "thirty-six"), ("thirty-five", "36")])
def test_a_toll_that_rises_is_shown_with_the_line_that_it_changes(wording, was, now):
    first, later = FIRST.format(was), wording.format(now.title() if wording[0] == "{" else now)
    lines = told(first + CAUSE, first + "The city has opened a hotline for relatives.", f"{later} {CAUSE}")
    assert [line for line in lines if line[2]] == [("figure", later, first.strip())]
    assert len(lines) == 4


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_cause_that_is_doubted_is_shown_with_the_line_that_gave_it(doubt):
    first = FIRST.format(35)
    assert told(first + CAUSE, first + doubt)[2:] == [("doubt", doubt, CAUSE)]


@pytest.mark.parametrize(
    "denial", ["Police say that no truck struck the pillars.", "Police now say the truck never struck the pillars."]
)
def test_a_denial_is_not_left_out_for_having_the_words_of_what_it_denies(denial):
    first = FIRST.format(35)
    assert [said for _, said, _ in told(first + CAUSE, first + denial)] == [first.strip(), CAUSE, denial]


@pytest.mark.parametrize(
    "later",
    [
        "Divers have yet to recover the bodies of 15 victims from the river in Porto.",
        "The bodies of 15 victims have not been recovered from the river in Porto.",
        "Divers are still searching for 15 bodies in the river in Porto.",
        "The driver of the truck that struck the pillars was not hurt.",
        "Police have not named the driver of the truck that struck one of the pillars.",
        "There is no doubt that a truck struck one of the pillars, police said.",
        "Police are questioning the driver of the truck that struck the pillars.",
        "Nine people were killed in a similar collapse in Braga last year.",
    ],
)
def test_what_changes_nothing_is_not_said_to(later):
    first = f"{FIRST.format(35)}{CAUSE} Divers have recovered nine bodies from the river in Porto."
    assert not any(revises for *_, revises in told(first, FIRST.format(35) + later))
