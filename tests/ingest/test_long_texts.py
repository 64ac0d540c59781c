"""A text as long as a book is taken in parts, and a text that the archive has stays the recording that it is."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.batching import CHARACTERS_A_BATCH, batches
from analysis.documents import long_texts
from analysis.documents.readers import Document
from ingest.models import Phase
from library.models import Recording
from tests.bulletins import ingested
from tests.ingest.test_pairing import found
from tests.newscasts import FIRE, RATES, WHALE


def shorten_limits(patch):
    patch.setattr(long_texts, "MAX_WHOLE_WORDS", 60)
    patch.setattr(long_texts, "PART_WORDS", 50)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["tide ", "rose. ", "Then\n", "潮", "。"]), min_size=1, max_size=300))
def test_parts_keep_every_character_in_order(pieces):
    with pytest.MonkeyPatch.context() as patch:
        shorten_limits(patch)
        parts = long_texts.in_parts(Document(text := "".join(pieces * 3), id="a"))
    assert "".join("".join(part.text for part in parts).split()) == "".join(text.split())
    assert len({part.id for part in parts}) == len(parts) and all(part.text for part in parts)


@pytest.mark.parametrize("had_it_whole", [False, True])
def test_a_long_text_is_found_in_its_parts_unless_the_archive_has_it_whole(
    archive, tmp_path, monkeypatch, had_it_whole
):
    (path := tmp_path / "report.md").write_text("\n\n".join(["# Annual report", FIRE, RATES, WHALE]))
    if had_it_whole:
        ingested(path, phases=[Phase.READ])
    shorten_limits(monkeypatch)
    for _ in range(2):
        ingested(path, phases=[Phase.READ])
        titles = list(Recording.objects.order_by("title").values_list("title", flat=True))
        assert titles[0] == ("Annual report" if had_it_whole else f"Annual report (part 1 of {len(titles)})")
    assert (len(titles) == 1) == had_it_whole and found("whale") and found("firefighters")


def test_a_batch_is_bounded_by_number_and_by_length():
    lengths = [1, 1, 1, 1, CHARACTERS_A_BATCH * 2, CHARACTERS_A_BATCH, 1]
    assert [len(batch) for batch in batches(lengths, 3, float)] == [3, 1, 1, 1, 1]
