import hashlib
import subprocess
import sys

import pytest

from benchmarks.training import sources

ARTICLES = b"The port is open.\n"


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "articles.txt").write_bytes(ARTICLES)
    (folder / "other.txt").write_text("The port is shut.\n")
    return folder


def table_file(data, terms=""):
    checksum = hashlib.sha256(f"{hashlib.sha256(ARTICLES).hexdigest()}  articles.txt\n".encode()).hexdigest()
    file = data.with_name("sources.toml")
    file.write_text(
        '[scripts.ports]\nreads = ["articles"]\nwrites = []\n'
        f'[sets.articles]\nfiles = ["art*.txt"]\nmaker = "Us"\nlicence = "CC0"\nsha256 = "{checksum}"\n{terms}'
    )
    return file


def test_every_weight_file_is_the_recorded_one():
    recorded = sources.RECORD_FILE.read_text().splitlines()
    found = sources.listing(sources.weight_files(), sources.ROOT).splitlines()
    assert found == recorded, "After training, run `python -m benchmarks.training.sources`."


def test_every_weight_file_has_one_script():
    scripts = sources.table().scripts
    written = [sources.ROOT / path for script in scripts.values() for path in script.writes]
    assert sorted(written) == sorted(sources.weight_files())
    assert [name for name in scripts if not sources.TABLE_FILE.with_name(f"{name}.py").exists()] == []


def test_no_weight_file_is_learnt_from_a_non_commercial_set():
    table = sources.table()
    assert [name for each in table.scripts.values() for name in each.reads if table.sets[name].non_commercial] == []


def test_every_set_that_may_be_learnt_from_has_a_source_and_a_checksum():
    for name, each in sources.table().sets.items():
        assert each.non_commercial or (each.copied_from and len(each.sha256) == 64), name


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: (data / "articles.txt").write_text("The port is busy.\n"), "articles is not the one"),
        (lambda data: (data / "articles-2.txt").write_bytes(ARTICLES), "articles is not the one"),
        (lambda data: (data / "articles.txt").unlink(), "articles is missing"),
    ],
)
def test_data_that_is_not_the_recorded_set_is_refused(data, damage, message):
    table = sources.table(table_file(data))
    assert sources.verified_files(data, "ports", table) == [data / "articles.txt"]
    damage(data)
    with pytest.raises(sources.UnfitDataError, match=message):
        sources.verified_files(data, "ports", table)


def test_a_non_commercial_set_is_refused(data):
    with pytest.raises(sources.UnfitDataError, match="non-commercial"):
        sources.verified_files(data, "ports", sources.table(table_file(data, "non_commercial = true")))


def test_a_script_that_opens_a_file_outside_its_sets_is_stopped(data):
    script = (
        "import sys; from pathlib import Path; from benchmarks.training.sources import checked\n"
        "data = checked(sys.argv[1], 'ports', Path(sys.argv[2]))\n"
        "for name in 'articles.txt', 'other.txt': print((data / name).read_text(), end='')"
    )
    command = [sys.executable, "-c", script, data, table_file(data)]
    ran = subprocess.run(command, cwd=sources.ROOT, capture_output=True, text=True, check=False)
    assert (ran.returncode, ran.stdout) == (1, ARTICLES.decode())
    assert "other.txt is in none of the sets" in ran.stderr
