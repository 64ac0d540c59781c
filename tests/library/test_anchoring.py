"""People's work follows its words through alignment, new recognition and new cuts."""

import random
from bisect import bisect_right
from contextlib import suppress
from itertools import pairwise

import pytest

from analysis.timeline import Origin, Segment, Span, StoryKind, Transcript, Turn, Word
from library import collections, results
from library.edits import corrections, notes, transactions
from library.edits.transactions import BadEdit
from library.models import Outbox, Paragraph
from library.publish import publish
from tests.bulletins import analysed, bare_recording, timed_words

SAID = [f"w{n}" for n in range(400)]  # two a second


def bulletin(cuts=(), lag=0.0, said=SAID, recording=None):
    words = timed_words(" ".join(said), start=lag)
    return analysed(recording or bare_recording(), words, cuts, approximate=bool(lag))


def stories(recording, *columns):
    return list(recording.stories.values_list(*columns, flat=len(columns) == 1))


def edited_titles(recording):
    return [(story.start, story.title) for story in recording.stories.filter(title_origin="edited")]


def words_of(recording):
    return [
        word for part in Paragraph.objects.filter(story__recording=recording).order_by("start") for word in part.words
    ]


def test_an_advert_s_kind_stays_on_its_own_words_when_analysis_drops_its_cuts(archive):
    recording = bulletin([90, 110])
    corrections.set_kind(recording, 90, "news", "commercial")
    bulletin(recording=recording)
    assert stories(recording, "start", "kind") == [(0, "news"), (90, "commercial"), (110, "news")]


def test_two_titles_both_stay_when_analysis_joins_their_stories_or_cuts_them(archive):
    recording = bulletin([100])
    corrections.retitle(recording, 0, "", "First")
    corrections.retitle(recording, 100, "", "Second")
    for cuts in ([], [20, 150], [101.5]):
        bulletin(cuts, recording=recording)
        assert edited_titles(recording) == [(0, "First"), (100, "Second")] and recording.stories.count() == 2


def test_a_split_a_note_and_a_clip_on_late_captions_move_with_their_words(archive):
    recording = bulletin(lag=8)
    corrections.split(recording, 68)
    notes.add_note(recording, 78, "check")
    collections.keep_clip(recording, Span(88, 89.4), "Reel")
    bulletin([60], recording=recording)
    assert stories(recording, "start") == [0, 60] and recording.notes.get().start == 70
    assert recording.clips.values_list("start", "end", "text").get() == (80, 81.4, "w160 w161 w162")


def test_a_speaker_that_was_named_on_late_captions_keeps_their_words(archive):
    recording = bulletin(lag=8)
    corrections.attribute(recording, 28, 29.4, "Ida Lund")
    bulletin(recording=recording)
    assert [turn[:3] for part in Paragraph.objects.all() for turn in part.speakers] == [["Ida Lund", 20, 21.4]]


@pytest.mark.parametrize("teaser", [0, 100])
def test_news_that_is_merged_with_a_teaser_stays_news(archive, teaser):
    recording = bulletin([100])
    corrections.set_kind(recording, teaser, "news", "teaser")
    corrections.merge_with_previous(recording, 100)
    assert stories(recording, "kind") == ["news"]


def test_two_adverts_that_are_merged_stay_hidden(archive):
    recording = bulletin([100])
    for start in (0, 100):
        corrections.set_kind(recording, start, "news", "commercial")
    corrections.merge_with_previous(recording, 100)
    assert stories(recording, "kind") == ["commercial"]


def test_a_title_stays_on_the_first_part_of_a_split_story_and_moves_with_a_moved_cut(archive):
    recording = bulletin([100])
    corrections.retitle(recording, 100, "", "Storm")
    corrections.split(recording, 102)
    assert edited_titles(recording) == [(102, "Storm")] and recording.stories.count() == 2
    corrections.split(recording, 110)
    assert edited_titles(recording) == [(102, "Storm")] and stories(recording, "start") == [0, 102, 110]


@pytest.mark.parametrize("at", [4, 8, 207.8])
def test_a_split_that_would_make_a_story_without_words_is_refused(archive, at):
    with pytest.raises(BadEdit, match="no words"):
        corrections.split(bulletin(lag=8), at)


def test_a_split_or_a_merge_can_be_undone_after_its_story_was_titled(archive):
    recording = bulletin([100])
    split = corrections.split(recording, 50)
    corrections.retitle(recording, 0, "", "Storm")
    corrections.set_kind(recording, 50, "news", "teaser")
    transactions.undo(split.batch)
    assert stories(recording, "start", "kind") == [(0, "news"), (100, "news")]
    merge = corrections.merge_with_previous(recording, 100)
    corrections.retitle(recording, 0, "Storm", "All of it")
    transactions.undo(merge.batch)
    assert edited_titles(recording) == [(0, "All of it")] and stories(recording, "start") == [0, 100]


def test_a_clip_quotes_its_words_as_they_now_read(archive):
    recording = bulletin()
    collections.keep_clip(recording, Span(10, 11.4), "Reel")
    correction = corrections.correct_words(recording, 10.5, 10.9, "w21", "Booker")
    assert recording.clips.get().text == "w20 Booker w22"
    transactions.undo(correction.batch)
    assert recording.clips.get().text == "w20 w21 w22"


@pytest.mark.parametrize("lag", [0, 8])
@pytest.mark.parametrize("kept", [40, 299, 300])
def test_work_past_the_end_of_a_shortened_transcript_waits_for_its_words(archive, lag, kept):
    recording = bulletin(lag=lag)
    corrections.correct_words(recording, 150 + lag, 150.4 + lag, "w300", "Booker")
    corrections.correct_words(recording, 160.4 + lag, 160.5 + lag, "", "indeed")
    notes.add_note(recording, 170 + lag, "check")
    collections.keep_clip(recording, Span(180 + lag, 180.9 + lag), "Reel")
    bulletin(lag=lag, said=SAID[:kept], recording=recording)
    assert [word.text for word in words_of(recording)] == SAID[:kept]
    assert recording.notes.get().orphaned and recording.clips.values_list("orphaned", "text").get() == (
        True,
        "w360 w361",
    )
    bulletin(recording=recording)
    assert [word.text for word in words_of(recording)] == [*SAID[:300], "Booker", *SAID[301:321], "indeed", *SAID[321:]]
    assert recording.notes.values_list("orphaned", "start").get() == (False, 170)


def test_a_clip_of_music_keeps_its_time_when_the_words_around_it_shift(archive):
    def heard(shift):
        return timed_words(" ".join(SAID[:20]), shift) + timed_words(" ".join(SAID[20:40]), 60 + shift)

    recording = analysed(bare_recording(), heard(0))
    collections.keep_clip(recording, Span(20, 40), "Reel")
    analysed(recording, heard(0.3))
    assert recording.clips.values_list("start", "end").get() == (20, 40)


def test_work_follows_captions_that_are_retimed_by_an_hour(archive):
    recording = bulletin(lag=3600, said=[f"w{n}" for n in range(1500)])
    notes.add_note(recording, 3650, "check")
    bulletin(lag=1, said=[f"w{n}" for n in range(1500)], recording=recording)
    assert recording.notes.values_list("orphaned", "start").get() == (False, 51)


class Programme:
    """One analysis of some speech. It knows which of the words that were said stands at each time."""

    def __init__(self, chance, said, lag, errors):
        self.words, self.numbers, now = [], [], lag
        for number, text in enumerate(said):
            slip = chance.random() / errors if errors and number % 3 == 1 else 1
            for heard in [text[:2] + "x", "er"] if slip < 0.2 else [text[::-1]] if slip < 1 else [text]:
                self.words.append(Word(heard, round(now, 2), round(now + 0.25, 2), 0.9, Origin.CAPTION))
                self.numbers.append(number)
                now += chance.choice([0.25, 0.3, 0.4, 0.6]) + 5 * (chance.random() < 0.01)
        firsts = [
            word.start for word, pair in zip(self.words[1:], pairwise(self.numbers), strict=True) if len({*pair}) > 1
        ]
        self.edges = [0.0, *sorted(chance.sample(firsts, chance.randint(0, 7))), self.words[-1].end]
        self.turns = [Turn(1 + n % 2, *span) for n, span in enumerate(pairwise(self.edges))]

    def publish(self, recording, approximate):
        results.TRANSCRIPT.save(recording, Transcript(self.words, "en", approximate=approximate))
        results.SEGMENTS.save(recording, [Segment(*span) for span in pairwise(self.edges)])
        results.TURNS.save(recording, self.turns)
        publish(recording)

    def number_at(self, at):
        return self.numbers[max(0, bisect_right(self.words, at + 0.001, key=lambda word: word.start) - 1)]

    def numbers_in(self, start, end):
        return {number for word, number in zip(self.words, self.numbers, strict=True) if start <= word.start < end}

    def work_on(self, recording):
        """Returns all that people did, by the words that it stands on."""
        shown, spoken = list(recording.stories.all()), Paragraph.objects.filter(story__recording=recording)
        turns = {tuple(turn[:3]) for part in spoken for turn in part.speakers if turn[0].startswith("Guest")}
        return {
            "words": [(self.number_at(w.start), w.text) for w in words_of(recording) if w.origin == Origin.CORRECTED],
            "titles": {s.title: self.numbers_in(s.start, s.end) for s in shown if s.title_origin == "edited"},
            "kinds": {n: s.kind for s in shown if s.kind != "news" for n in self.numbers_in(s.start, s.end)},
            "speakers": {n: name for name, start, end in turns for n in self.numbers_in(start, end)},
            "notes": {note.text: self.number_at(note.start) for note in recording.notes.all()},
            "clips": {clip.id: self.numbers_in(clip.start, clip.end) for clip in recording.clips.all()},
        }


def edit_at_random(chance, recording, programme, serial):
    story = chance.choice(list(recording.stories.all()))
    # Every third word may be misheard, and so may or may not take an "er" along; an edit ends on another.
    last = chance.randrange(3, len(programme.words), 3)
    run = programme.words[last - chance.randrange(3) : last + 1]
    start, end = run[0].start, run[-1].end
    action = chance.choice(["words", "words", "title", "kind", "split", "merge", "turn", "note", "clip", "undo"])
    if action == "words":
        was = " ".join(word.text for word in run)
        corrections.correct_words(recording, start, end, was, f"fix{serial}")
    elif action == "title":
        corrections.retitle(recording, story.start, story.title, f"Title {serial}")
    elif action == "kind":
        corrections.set_kind(recording, story.start, story.kind, chance.choice(list(StoryKind)))
    elif action == "split":
        corrections.split(recording, start)
    elif action == "merge":
        corrections.merge_with_previous(recording, story.start)
    elif action == "turn":
        corrections.attribute(recording, start, end, f"Guest {serial}")
    elif action == "note":
        notes.add_note(recording, start, f"Note {serial}")
    elif action == "clip":
        collections.keep_clip(recording, Span(start, end), "Reel")
    elif live := list(recording.edits.filter(undone=False, kind__in=("words", "title", "kind", "turn"))):
        transactions.undo(chance.choice(live).batch)


@pytest.mark.parametrize("seed", range(12))
def test_nothing_is_lost_hidden_or_put_on_other_words_by_an_analysis_that_moves_words_and_cuts(
    archive, monkeypatch, seed
):
    monkeypatch.setattr(results, "BLOCK_WORDS", 30)
    chance, recording = random.Random(seed), bare_recording()
    vocabulary = ["the", "of", "and", "said"] * 30 + [
        "".join(chance.choices("abcdefghiklmnop", k=6)) for _ in range(200)
    ]
    said = chance.choices(vocabulary, k=300)
    captions = Programme(chance, said, lag=chance.uniform(3, 40), errors=0)
    captions.publish(recording, approximate=True)
    for serial in range(20):
        with suppress(BadEdit, transactions.EditConflict):
            edit_at_random(chance, recording, captions, serial)
    work = captions.work_on(recording)
    splits = {captions.number_at(edit.start) for edit in recording.edits.filter(kind="split")}
    splits &= {min(captions.numbers_in(story.start, story.end)) for story in recording.stories.all()}

    Outbox.objects.all().delete()
    publish(recording)
    assert not Outbox.objects.exists(), "each edit published all that it changed"

    for analysis in (Programme(chance, said, lag=0, errors=0.3), Programme(chance, said, lag=1, errors=0.3), captions):
        analysis.publish(recording, approximate=analysis is captions)
        assert analysis.work_on(recording) == work
        held = [analysis.numbers_in(story.start, story.end) for story in recording.stories.all()]
        assert all(held) and splits <= set(map(min, held))
        assert all(one.start <= one.end <= other.start for one, other in pairwise(words_of(recording)))
