import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from library import results
from library.models import Copy
from newsreel.web.files.media import byte_range


@pytest.mark.parametrize(
    ("header", "part"),
    [
        ("0-0", slice(0, 1)),
        ("0-1", slice(0, 2)),
        ("100-", slice(100, None)),
        ("-7", slice(-7, None)),
        ("5-99999999999", slice(5, None)),
    ],
)
def test_a_range_gives_just_those_bytes(bulletin, client, header, part):
    content = bulletin.original.path().read_bytes()
    first, stop, _ = part.indices(len(content))
    response = client.get(f"/r/{bulletin.id}/media", headers={"Range": f"bytes={header}"})
    assert (response.status_code, response.getvalue()) == (206, content[part])
    assert response["Content-Range"] == f"bytes {first}-{stop - 1}/{len(content)}"
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("video/mp4", "nosniff")


def test_other_ranges_get_416_or_the_whole_file(bulletin, client):
    url, size = f"/r/{bulletin.id}/media", bulletin.original.size
    past = client.get(url, headers={"Range": f"bytes={size}-"})
    assert (past.status_code, past["Content-Range"]) == (416, f"bytes */{size}")
    for headers in (
        {},
        {"Range": "bytes=9-2"},
        {"Range": "bytes=0-1,5-6"},
        {"Range": "bytes=0-1", "If-Range": '"old"'},
    ):
        whole = client.get(url, headers=headers)
        assert (whole.status_code, len(whole.getvalue())) == (200, size)
    assert client.get(url, headers={"If-None-Match": whole["ETag"]}).status_code == 304


def test_an_offline_original_is_refused_unless_it_has_a_playable_copy(bulletin, client):
    Copy.objects.all().delete()
    assert client.get(f"/r/{bulletin.id}/media").status_code == 409
    (bulletin.folder / "playable.mp4").write_bytes(b"copy")
    results.PLAYABLE.save(bulletin, "playable.mp4")
    assert client.get(f"/r/{bulletin.id}/media").getvalue() == b"copy"


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 600), st.integers(0, 600), st.integers(0, 500))
def test_no_header_reaches_outside_the_file(first, length, size):
    offsets, last = range(size), first + length
    assert byte_range(f"bytes={first}-{last}", size) == offsets[first : last + 1]
    assert byte_range(f"bytes={first}-", size) == offsets[first:]
    assert byte_range(f"bytes=-{length}", size) == offsets[::-1][:length][::-1]


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_characters="-")), st.sampled_from(["", "bytes="]))
def test_a_header_that_is_no_range_asks_for_the_whole_file(text, prefix):
    assert byte_range(prefix + text, 100) is None
