import os
import shutil
import subprocess
import sys

import pytest
from huggingface_hub import constants, file_download, hf_api, snapshot_download

from analysis.pretrained.bert import Bert
from analysis.pretrained.catalogue import EMBEDDER, SMALL_WRITER, Model
from analysis.pretrained.integrity import is_whole
from analysis.pretrained.seq2seq import Seq2Seq
from analysis.pretrained.store import ModelUnavailable, converted, fetches_under_way, models_folder
from tests.analysis.pretrained.hub import NAME, WEIGHTS, Hub


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """With empty caches in `tmp_path`."""
    hub = Hub()
    monkeypatch.setenv("NEWSREEL_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "ENDPOINT", hub.address)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.address + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(hf_api.api, "endpoint", hub.address)
    yield hub
    hub.close()


def list_files(published, target):
    (target / "listing").write_text(" ".join(sorted(file.name for file in published.glob("[a-z]*"))))


def listing(name=NAME):
    return (converted(Model(name), "test", list_files) / "listing").read_text()


def weights_in(folder):
    return list(folder.rglob("model.safetensors"))


def test_only_the_wanted_files_are_downloaded_once_with_their_size_told_and_none_is_kept(hub, tmp_path, capsys):
    assert listing() == listing() == "config.json model.safetensors"
    assert sorted(hub.served) == ["config.json", "model.safetensors"]
    assert capsys.readouterr().err.startswith("Downloading example/model (3 MB).")
    assert not weights_in(tmp_path)


def test_a_pinned_model_is_fetched_at_its_revision_and_again_when_the_pin_moves(hub):
    folders = {converted(Model(NAME, revision=digit * 40), "test", list_files) for digit in "112"}
    assert len(folders) == 2 and {"1" * 40, "2" * 40} <= {part for path in hub.asked for part in path.split("/")}


def test_weights_in_the_user_s_own_cache_are_used_and_left_there(hub, tmp_path):
    snapshot_download(NAME)
    hub.served.clear()
    assert "model.safetensors" in listing()
    assert not hub.served
    assert weights_in(tmp_path / "cache")


def test_a_fetch_can_be_seen_while_its_process_lives_and_what_a_killed_one_left_is_cleared(hub, tmp_path):
    script = (
        "from analysis.pretrained.store import Model, converted\n"
        f"converted(Model('{NAME}'), 'test', lambda *folders: input('converting\\n'))"
    )
    variables = os.environ | {"HF_ENDPOINT": hub.address, "HF_HUB_CACHE": str(tmp_path / "cache")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=variables, **pipes) as other:
        assert other.stdout.readline() == b"converting\n"
        assert fetches_under_way() == [(NAME, 3, 3)]
        other.kill()
    assert fetches_under_way() == []
    assert listing()
    assert not weights_in(tmp_path)


def test_a_model_that_the_hub_lacks_is_named_with_the_folder_that_would_supply_it(hub):
    supplied = models_folder() / "example--absent"
    with pytest.raises(ModelUnavailable, match=f"example/absent.*no public model of that name.*{supplied}"):
        listing("example/absent")
    supplied.mkdir()
    (supplied / "own").touch()
    assert listing("example/absent") == "own"
    assert (supplied / "own").exists()


def test_a_hub_that_cannot_be_reached_is_named_as_the_cause(hub):
    hub.close()
    with pytest.raises(ModelUnavailable, match=r"download from huggingface\.co failed: .*refused"):
        listing()


def test_a_conversion_that_fails_leaves_nothing(hub, tmp_path):
    def convert(published, target):
        (target / "model.safetensors").touch()
        raise MemoryError

    with pytest.raises(MemoryError):
        converted(Model(NAME), "test", convert)
    assert not weights_in(tmp_path)
    assert listing()


@pytest.mark.parametrize("damage", [lambda file: os.truncate(file, 5), os.unlink])
def test_a_damaged_model_is_fetched_again(hub, damage):
    damage(converted(Model(NAME), "test", list_files) / "listing")
    assert listing() == "config.json model.safetensors"


@pytest.mark.parametrize(("opened", "model"), [(Bert, EMBEDDER), (Seq2Seq, SMALL_WRITER)])
def test_any_cut_file_is_noticed_in_a_model_that_an_earlier_version_kept(tmp_path, opened, model):
    opened(model)
    kept = next(models_folder().glob(f"converted/{model.source.replace('/', '--')}*"))
    for file in kept.glob("[!.]*"):
        folder = shutil.copytree(
            kept, tmp_path / file.name, copy_function=os.symlink, ignore=lambda *_: [".sizes.json"]
        )
        assert is_whole(folder)
        for name in (file.name, ".sizes.json"):
            (folder / name).unlink()
        (folder / file.name).write_bytes(file.read_bytes()[: file.stat().st_size * 9 // 10])
        assert not is_whole(folder), file.name


def broken_off(monkeypatch, received):
    def get(address, file, expected_size, **_):
        file.write(received if expected_size == len(WEIGHTS) else b"{}")
        if expected_size == len(WEIGHTS):
            raise ConnectionResetError

    with monkeypatch.context() as patch, pytest.raises(ModelUnavailable):
        patch.setattr(file_download, "http_get", get)
        listing()


def test_a_broken_download_goes_on_from_where_it_was(hub, monkeypatch, tmp_path):
    broken_off(monkeypatch, WEIGHTS[:2_000_000])
    assert listing() and hub.offsets == [2_000_000] and not weights_in(tmp_path)


def test_a_download_that_was_resumed_on_damaged_bytes_is_not_used(hub, monkeypatch):
    broken_off(monkeypatch, bytes(2_000_000))
    with pytest.raises(ModelUnavailable, match="checksum"):
        listing()
    assert listing()


def test_cut_weights_in_the_user_s_own_cache_are_passed_over(hub):
    os.truncate(f"{snapshot_download(NAME)}/model.safetensors", 1000)
    assert listing() and hub.offsets == [0, 0]


def test_a_text_s_result_does_not_depend_on_its_neighbours():
    bert = Bert(EMBEDDER)
    assert (
        bert.run(["The ferry left."])[0] == bert.run(["A much longer text, about bread.", "The ferry left."])[1]
    ).all()


def test_running_a_model_leaves_no_telemetry_behind(tmp_path):
    script = "from analysis.text.embeddings import embed; embed(['news'])"
    Bert(EMBEDDER)
    variables = {"HOME": str(tmp_path), "NEWSREEL_MODELS": str(models_folder())}
    subprocess.run([sys.executable, "-c", script], env=variables, check=True)
    assert not list(tmp_path.rglob("*"))
