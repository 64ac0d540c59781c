import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.utils.text import slugify

from analysis.pretrained import catalogue
from newsreel.commands.forms import parser
from newsreel.options import OPTIONS
from studio.running import environment, newsreel

ROOT = Path(__file__).parents[2]


def setting(name, home, **variables):
    command = [sys.executable, "-c", f"from newsreel import settings; print(settings.{name})"]
    return subprocess.check_output(command, env=environment(home, **variables), text=True).strip()


@pytest.mark.parametrize("variable", ["NEWSREEL_HOSTS=news.example", "NEWSREEL_BIND=0.0.0.0", "NEWSREEL_HTTPS=1"])
def test_any_setting_that_lets_another_machine_in_turns_login_on(tmp_path, variable):
    name, value = variable.split("=")
    assert setting("LOGIN_REQUIRED", tmp_path, NEWSREEL_LOGIN="0", **{name: value}) == "True"


def test_each_archive_has_a_secret_key_of_its_own(tmp_path):
    first, again, other = (setting("SECRET_KEY", tmp_path / name) for name in "aab")
    assert first == again != other
    assert (tmp_path / "a" / "secret-key").stat().st_mode & 0o077 == 0


def test_the_models_need_no_new_migration(tmp_path):
    assert newsreel(tmp_path, "django", "makemigrations", "--check", "--skip-checks").returncode == 0


def test_every_command_option_and_setting_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text()
    rows = {row[1]: row[0] for row in re.finditer(r"^\| `(\w+).*", manual, re.MULTILINE)}
    for name, form in parser()._subparsers._group_actions[0].choices.items():
        flags = {flag for action in form._actions for flag in action.option_strings} - {"-h", "--help"}
        assert flags == set(re.findall(r"--[a-z-]+", rows[name].split(" | ")[0])), name
    assert set(OPTIONS) == {name for name in rows if name.isupper()}


def test_every_model_is_in_the_manual_with_its_licence():
    rows = (ROOT / "docs" / "models.md").read_text().splitlines()
    for model in (*catalogue.WHISPER.values(), *vars(catalogue).values()):
        if isinstance(model, catalogue.Model):
            assert any(f"`{model.source}`" in row and f"| {model.licence} |" in row for row in rows), model


def test_the_manual_s_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                assert anchor in [slugify(heading) for heading in headings], (page, anchor)


@pytest.mark.parametrize("variable", ["NEWSREEL_JOBS=two", "NEWSREEL_MAX_UPLOAD_GB=2GB", "DATABASE_URL=db:secret@host"])
def test_a_mistyped_setting_is_named_and_its_value_is_not(tmp_path, variable):
    name, value = variable.split("=")
    run = newsreel(tmp_path, "export", **{name: value})
    assert run.returncode == 1 and run.stderr.startswith(f"newsreel: The setting {name} must be")
    assert value not in run.stderr
