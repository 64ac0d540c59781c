import json
import textwrap

import pytest

from analysis.documents.metadata import Metadata
from analysis.documents.readers import read_documents
from analysis.errors import NewsreelError

FIRST = (
    "The ferry left the harbour at dawn on Friday with two hundred people on board, and her captain, Ann Hall,"
    " said that the crossing to Dublin would take about four hours. It took nine."
)
SECOND = (
    "Nobody was hurt when the engine failed near the island, the coastguard said, and R&D staff at the yard will"
    " now look into the cause before the ship sails again."
)
SAVED = {
    "lines.txt": f"Ferry breaks down\n{FIRST}\n{SECOND}",
    "wrapped.txt": f"Ferry breaks down\r\n=====\r\n\r\n{textwrap.fill(FIRST, 60)}\r\n\r\n{textwrap.fill(SECOND, 60)}",
    "indented.txt": "Ferry breaks down\n"
    + "\n".join(textwrap.fill(text, 72, initial_indent="   ") for text in (FIRST, SECOND)),
    "story.md": f"# Ferry breaks down\n\n{FIRST.replace('dawn', '**dawn**')}\n\n![map](a.png)\n\n"
    + textwrap.fill(SECOND).replace("island", "[island](b.html)"),
    "story.html": "<html><head><title>Ferry breaks down | Port News</title><script>var a</script></head><body>"
    "<nav><a href='/'>Home</a><a href='/s'>Sport</a></nav><article><h1>Ferry breaks down</h1>"
    f"<p>{FIRST.replace('dawn', '<b>dawn</b>')}</p><p>{SECOND.replace('&', '&amp;')}</p></article>"
    "<footer>Copyright 2019. Sign up for our newsletter.</footer></body></html>",
    "story.jsonl": json.dumps({"title": "Ferry breaks down", "text": f"{FIRST}\n\n{SECOND}"}),
}


def read(tmp_path, name, text, problems=None):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return list(read_documents(tmp_path / name, problems))


@pytest.mark.parametrize("name", SAVED)
def test_every_format_gives_a_title_and_a_paragraph_a_line(tmp_path, name):
    (story,) = read(tmp_path, name, SAVED[name])
    assert (story.title, story.text) == ("Ferry breaks down", f"{FIRST}\n{SECOND}")
    assert (story.metadata.language, story.metadata.date) == ("en", "")


def test_pages_and_front_matter_state_their_date(tmp_path):
    stated = '<meta property="article:published_time" content="2016-01-02T08:00:00Z"></head>'
    assert read(tmp_path, "a.html", SAVED["story.html"].replace("</head>", stated))[0].metadata.date == "2016-01-02"
    (story,) = read(
        tmp_path, "a.md", f'---\ntitle: "Ferry: late"\ndate: 2016-01-02\ntags:\n  - sea\n  - port\n---\n{FIRST}'
    )
    assert story.metadata == Metadata(
        title="Ferry: late", date="2016-01-02", language="en", extra={"tags": "sea; port"}
    )


def test_a_text_in_capitals_is_made_readable(tmp_path):
    assert read(tmp_path, "a.txt", FIRST.upper())[0].text == FIRST


def test_a_spreadsheet_saved_as_unicode_text_is_not_taken_for_a_story(tmp_path):
    (tmp_path / "tapes.txt").write_text("File\tTitle\r\na.mp4\tFlood\r\n", encoding="utf-16")
    with pytest.raises(NewsreelError, match=r"rename it tapes\.tsv"):
        list(read_documents(tmp_path / "tapes.txt"))


def test_a_bad_line_costs_only_itself(tmp_path):
    lines = [
        '{"id": 7, "text": "One.", "source": "BBC", "date": 1998, "desk": ["home", "sea"], "title": "A\\u0000"}',
        '{"id": 8, "text": ',
        "",
        '{"id": 9}',
        '{"id": 7, "text": "Two \\ud83d.", "date": "01/02/2024"}',
    ]
    problems = []
    first, second = read(tmp_path, "a.jsonl", "\n".join(lines), problems)
    assert (first.id, first.metadata) == ("7", Metadata("BBC", title="A", date="1998", extra={"desk": "home; sea"}))
    assert (second.id, second.text, second.metadata.extra) == ("", "Two ?.", {"date": "01/02/2024"})
    assert [problem.split(":")[0] for problem in problems] == [f"a.jsonl, line {number}" for number in (2, 4, 5, 5)]


def test_an_array_of_stories_is_read_too(tmp_path):
    assert [story.text for story in read(tmp_path, "a.jsonl", json.dumps([{"text": "A."}] * 2, indent=1))] == ["A."] * 2


@pytest.mark.parametrize("name", SAVED)
def test_an_empty_file_is_refused(tmp_path, name):
    with pytest.raises(NewsreelError, match="holds no"):
        read(tmp_path, name, " \n")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(21_000_000)
    with pytest.raises(NewsreelError, match="over 20 MB"):
        list(read_documents(tmp_path / "a.txt"))
