import pytest

from analysis.text.language import language_code, language_of


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("THE FERRY LEFT THE PORT AT DAWN.\x00", "en"),
        ("El barco salió del puerto al amanecer. " * 2000, "es"),
        ("渡輪在黎明時分離開了港口，船上沒有人受傷。", "zh"),
        ("12:30 …", ""),
    ],
    ids=["capitals", "long", "traditional", "no words"],
)
def test_a_texts_language_is_found(text, code):
    assert language_of(text) == code


def test_a_language_may_be_named_in_any_usual_way():
    assert {language_code(name) for name in ("fr", "FRE", "fra", "fr_CA", "French", "Français", "French (CA)")} == {
        "fr"
    }
    assert {language_code(name) for name in ("", "und", "cc5", "Klingonish", "part2")} == {""}
