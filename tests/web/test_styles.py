import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

PAPER = {"light": "rgb(251, 250, 247)", "dark": "rgb(19, 20, 23)"}
STYLES = "\n".join(file.read_text() for file in (Path(__file__).parents[2] / "static" / "css").glob("*.css"))


@pytest.mark.parametrize(("system", "other"), [("light", "dark"), ("dark", "light")])
def test_the_colours_follow_the_system_until_the_other_theme_is_chosen(page, system, other):
    page.emulate_media(color_scheme=system)
    page.goto("/search/help/", wait_until="networkidle")
    expect(page.locator("body")).to_have_css("background-color", PAPER[system])
    page.get_by_role("button", name="Light or dark").click()
    expect(page.locator("body")).to_have_css("background-color", PAPER[other])
    expect(page.locator("html")).to_have_css("color-scheme", other)


def test_no_colour_or_underline_is_written_in_a_way_that_an_older_safari_drops():
    assert re.findall(r"light-dark\(|text-decoration: \w+ [^;]+", STYLES) == []
