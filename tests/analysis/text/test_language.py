import pytest

from analysis.text.language import language_code, language_of

SPANISH = "El alcalde explicó ayer que las obras del puente terminarán después del verano, aunque nadie lo cree. " * 9


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("THE FERRY LEFT THE PORT AT DAWN.\x00", "en"),
        ("El barco salió del puerto al amanecer. " * 2000, "es"),
        ("渡輪在黎明時分離開了港口，船上沒有人受傷。", "zh"),
        ("12:30 …", ""),
        ("", ""),
        (">> Reporter: THE MAYOR SAID THAT THE BRIDGE WILL OPEN NEXT WEEK. " * 9, "en"),
        ("The ferry left the port at dawn. " * 200 + SPANISH, "en"),
    ],
    ids=["capitals", "long", "traditional", "no words", "empty", "mostly capitals", "mostly English"],
)
def test_a_texts_language_is_found(text, code):
    assert language_of(text) == code


def test_a_language_may_be_named_in_any_usual_way():
    assert {language_code(name) for name in ("fr", "FRE", "fra", "fr_CA", "French", "Français", "French (CA)")} == {
        "fr"
    }
    assert {language_code(name) for name in ("", "und", "cc5", "Klingonish", "part2")} == {""}
