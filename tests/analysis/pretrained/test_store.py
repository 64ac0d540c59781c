import subprocess
import sys

import pytest

from analysis.pretrained.bert import Bert
from analysis.pretrained.catalogue import EMBEDDER, Model
from analysis.pretrained.store import ModelUnavailable, converted, models_folder, published


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSREEL_MODELS", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return tmp_path


def test_a_model_that_cannot_be_fetched_is_named_with_the_folder_that_would_supply_it(models):
    model = Model("example/absent")
    with pytest.raises(ModelUnavailable, match=f"example/absent.*{models}/example--absent"):
        published(model)
    (models / "example--absent").mkdir()
    assert published(model) == models / "example--absent"


def test_a_conversion_that_fails_leaves_nothing_and_one_that_succeeds_runs_once(models):
    (models / "example--model").mkdir()
    runs = []

    def convert(source, target):
        runs.append(source)
        (target / "weights").write_text(str(len(runs)))
        if len(runs) == 1:
            raise MemoryError

    with pytest.raises(MemoryError):
        converted(Model("example/model"), "test", convert)
    for _ in range(2):
        assert (converted(Model("example/model"), "test", convert) / "weights").read_text() == "2"


def test_a_text_s_result_does_not_depend_on_its_neighbours():
    bert = Bert(EMBEDDER)
    assert (
        bert.run(["The ferry left."])[0] == bert.run(["A much longer text, about bread.", "The ferry left."])[1]
    ).all()


def test_running_a_model_leaves_no_telemetry_behind(tmp_path):
    script = "from analysis.text.meaning import embed; embed(['news'])"
    Bert(EMBEDDER)
    variables = {"HOME": str(tmp_path), "NEWSREEL_MODELS": str(models_folder())}
    subprocess.run([sys.executable, "-c", script], env=variables, check=True)
    assert not list(tmp_path.rglob("*"))
