from dataclasses import replace

import numpy as np
import pytest

from analysis.stories.roles import ROLES, sentence_roles
from analysis.text.sentences import sentences
from analysis.timeline import Evidence, Span, Transcript
from tests.newscasts import ADVERTS, FIRE, RATES, TEASER, WHALE, newscast


def likeliest(evidence):
    roles = sentence_roles(evidence)._asdict()
    return [ROLES[at] for at in np.argmax([roles[role] for role in ROLES], axis=0)]


def test_a_story_alone_has_its_report_told_from_its_hand_over_and_its_thanks():
    evidence, _ = newscast(FIRE, "Our correspondent Susan Park joins us now live from the scene. Susan, thank you.")
    assert likeliest(evidence) == ["reports", "reports", "reports", "introduces", "chats"]


def test_a_programmes_teasers_and_adverts_are_told_from_its_reports():
    found = likeliest(newscast(FIRE, TEASER, ADVERTS, RATES)[0])
    assert found[:4] == ["reports", "reports", "reports", "teases"]
    assert found[5:] == ["sells"] * 7 + ["reports"] * 3


def test_the_first_sentence_of_each_item_opens_a_story():
    assert np.flatnonzero(sentence_roles(newscast(FIRE, RATES, WHALE)[0]).opens > 0.5).tolist() == [0, 3, 6]


def test_a_captioners_slips_make_a_sentence_likelier_to_be_garbled():
    clean, slipped = (
        sentence_roles(newscast(FIRE, last)[0]).garbled[-1]
        for last in ("The owner says that he will rebuild it.", "The ow ner says tht he will will rebld it.")
    )
    assert slipped > 3 * clean


def test_each_given_sentence_has_roles_that_add_up_to_one():
    evidence, _ = newscast(FIRE, TEASER)
    roles = sentence_roles(evidence, sentences(evidence.transcript)[1:])._asdict()
    assert sum(roles[role] for role in ROLES) == pytest.approx([1] * 4)


def test_in_another_language_every_sentence_reports():
    evidence, _ = newscast(TEASER, ADVERTS)
    assert set(likeliest(replace(evidence, transcript=replace(evidence.transcript, language="de")))) == {"reports"}


def test_a_recording_without_words_has_no_roles():
    assert not any(map(len, sentence_roles(Evidence(Transcript(), Span(0, 10)))))
