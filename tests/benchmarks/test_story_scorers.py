import pytest

from analysis.text.sentences import sentences
from analysis.timeline import Segment, StoryKind, Turn
from benchmarks.bulletins import Item, read_aloud
from benchmarks.labelled import LABELS, read_pieces
from benchmarks.speakers import errors
from benchmarks.story_scores import matches, tally

SHOW = read_aloud(
    "show",
    [
        Item(["[chat] Good evening to you all.", "The old bridge has reopened to traffic."]),
        Item(["Buy one sofa and get another free."], StoryKind.COMMERCIAL),
        Item(["Rain is on the way tonight."], StoryKind.WEATHER),
    ],
)


def test_a_true_start_is_matched_once_and_only_within_five_seconds():
    assert matches([10, 50, 100], [8, 12, 56, 104]) == 2


def test_diarisation_error_ignores_numbering_and_counts_each_kind_of_mistake():
    truth = [Turn(1, 0, 10), Turn(2, 10, 20)]
    assert errors(truth, [Turn(7, 0, 10), Turn(3, 10, 20)])[1:].sum() == 0
    found = [Turn(7, 0, 4), Turn(7, 6, 13), Turn(3, 13, 22)]
    assert errors(truth, found) == pytest.approx([19, 2, 1.75, 2.75])


def test_sentences_take_their_labels_from_their_times():
    labels = SHOW.labels(sentences(SHOW.evidence.transcript))
    assert [(label.opens, label.role) for label in labels] == [
        (True, "chats"),
        (False, "reports"),
        (True, "sells"),
        (True, "reports"),
    ]


def test_an_advert_that_is_shown_and_a_story_that_is_hidden_are_both_counted():
    kinds = (StoryKind.NEWS, StoryKind.NEWS, StoryKind.TEASER)
    counts = tally(SHOW, [Segment(*piece[:2], kind) for piece, kind in zip(SHOW.pieces, kinds, strict=True)])
    assert [counts[name] for name in ("shown", "shown filler", "news", "hidden news")] == [2, 1, 2, 1]


def test_every_listed_sentence_of_the_labels_lies_inside_its_piece():
    pieces = [piece for path in LABELS.glob("t[ue]*/*.txt") for piece in read_pieces(path.read_text())]
    spans = [(piece, span) for piece in pieces for spans in piece.listed.values() for span in spans]
    assert spans
    assert all(piece.start <= span.start < span.end <= piece.end for piece, span in spans)
