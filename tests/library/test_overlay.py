from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.timeline import Segment
from library.edits import overlay
from library.edits.placement import anchor, place
from library.edits.segmentation import segmented
from library.models import Edit
from tests.bulletins import timed_words

seeded = settings(derandomize=True, deadline=None, max_examples=150)
times = st.integers(0, 1000).map(lambda tenths: tenths / 10)


def correction(words, start, end, was, value, **fields):
    edit = Edit(kind="words", start=start, end=end, was=" ".join(word.text for word in was), value=value, **fields)
    anchor(edit, words)
    return edit


@seeded
@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 4), st.lists(st.sampled_from("xyz"), max_size=6))))
def test_corrections_never_put_words_out_of_order(changes):
    original = timed_words(" ".join(f"w{n}" for n in range(20)))
    edits, words = [], original
    for first, count, new in changes:
        if run := words[first : first + count]:
            edits.append(correction(words, run[0].start, run[-1].end, run, " ".join(new)))
            expected = [word.text for word in words[:first]] + new + [word.text for word in words[first + count :]]
            words = overlay.corrected(original, edits)
            assert [word.text for word in words] == expected
    assert all(one.start <= one.end <= other.start for one, other in pairwise(words))


@seeded
@given(
    st.sets(times),
    st.lists(st.tuples(st.sampled_from(["split", "merge", "title", "kind"]), times, times, st.booleans())),
)
def test_stories_cover_the_recording_however_they_are_edited(cuts, changes):
    segments = [Segment(*span) for span in pairwise(sorted({0.0, 90.0} | {cut for cut in cuts if cut < 90}))]
    edits = [
        Edit(kind=kind, start=min(a, b), end=max(a, b), value="sport", context={"cut": (a + b) / 2}, undone=undone)
        for kind, a, b, undone in changes
    ]
    result = segmented(segments, edits)
    assert (result[0].start, result[-1].end) == (0, 90) and result[-1].start < 90
    assert all(one.start < one.end == other.start for one, other in pairwise(result))


@seeded
@given(st.integers(0, 38), st.integers(0, 3), times.filter(lambda lag: lag < 50))
def test_a_correction_of_captions_finds_its_words_however_late_they_were(first, count, lag):
    said = " ".join(f"the w{n}" for n in range(22))
    late, aligned = timed_words(said, start=lag), timed_words(said)
    run = late[first + 1 : first + 1 + count]
    start, end = (run[0].start, run[-1].end) if run else (late[first].end, late[first + 1].start)
    edit = correction(late, start, end, run, "new", approximate=True)
    place([edit], aligned, aligned[-1].end, "aligned")
    words = overlay.corrected(aligned, [edit])
    assert [word.text for word in words] == [*said.split()[: first + 1], "new", *said.split()[first + 1 + count :]]
    assert all(one.end <= other.start for one, other in pairwise(words))
