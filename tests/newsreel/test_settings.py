import subprocess
import sys

import pytest

from studio.processes import environment, newsreel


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


@pytest.mark.parametrize(
    "variable",
    [
        "NEWSREEL_JOBS=two",
        "NEWSREEL_MAX_UPLOAD_GB=2GB",
        "DATABASE_URL=db:secret@host",
        "DATABASE_URL=postgres://ana:sec/ret@localhost/news",
        "NEWSREEL_BROKER_URL=redis://:sec#ret@localhost",
    ],
)
def test_a_mistyped_setting_is_named_and_its_value_is_not(tmp_path, variable):
    name, value = variable.split("=")
    run = newsreel(tmp_path, "export", **{name: value})
    assert run.returncode == 1 and run.stderr.startswith(f"newsreel: The setting {name} must be")
    assert value not in run.stderr
