from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.timeline import Segment
from library import overlay
from library.anchors import context_of
from library.models import Edit
from tests.bulletins import timed_words

seeded = settings(derandomize=True, deadline=None, max_examples=150)
times = st.integers(0, 1000).map(lambda tenths: tenths / 10)


@seeded
@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 4), st.lists(st.sampled_from("xyz"), max_size=6))))
def test_corrections_never_put_words_out_of_order(changes):
    original = timed_words(" ".join(f"w{n}" for n in range(20)))
    edits, words = [], original
    for first, count, new in changes:
        if run := words[first : first + count]:
            was = " ".join(word.text for word in run)
            place = {"start": run[0].start, "end": run[-1].end, "context": context_of(words, run[0].start, len(run))}
            edits.append(Edit(kind="words", was=was, value=" ".join(new), **place))
            expected = [word.text for word in words[:first]] + new + [word.text for word in words[first + count :]]
            words = overlay.corrected(original, edits)
            assert [word.text for word in words] == expected
    assert all(one.start <= one.end <= other.start for one, other in pairwise(words))


@seeded
@given(st.sets(times), st.lists(st.tuples(st.sampled_from(["split", "merge"]), times, times)))
def test_stories_cover_the_recording_however_they_are_split_and_merged(cuts, changes):
    segments = [Segment(*span) for span in pairwise(sorted({0.0, 100.0} | cuts))]
    edits = [Edit(kind=kind, start=min(a, b), end=max(a, b), value=str((a + b) / 2)) for kind, a, b in changes]
    result = overlay.recut(segments, edits)
    assert (result[0].start, result[-1].end) == (0, 100)
    assert all(one.start < one.end == other.start for one, other in pairwise(result))


@seeded
@given(st.integers(0, 38), st.integers(0, 3), times.filter(lambda lag: lag < 50))
def test_a_correction_of_captions_finds_its_words_however_late_they_were(first, count, lag):
    said = " ".join(f"the w{n}" for n in range(22))
    late, aligned = timed_words(said, start=lag), timed_words(said)
    run = late[first + 1 : first + 1 + count]
    start, end = (run[0].start, run[-1].end) if run else (late[first].end, late[first + 1].start)
    place = {"start": start, "end": end, "context": context_of(late, start, count), "approximate": True}
    edit = Edit(kind="words", was=" ".join(word.text for word in run), value="new", **place)
    words = overlay.corrected(aligned, [edit])
    assert [word.text for word in words] == [*said.split()[: first + 1], "new", *said.split()[first + 1 + count :]]
    assert all(one.end <= other.start for one, other in pairwise(words))
