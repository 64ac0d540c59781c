import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from analysis.pretrained.catalogue import SMALL_WRITER, Model
from analysis.pretrained.seq2seq import Seq2Seq
from analysis.pretrained.seq2seq_conversion import UnsuitableModel

VOCABULARY = ["<s>", "<pad>", "</s>", "<unk>", "rain", "falls", "today", "snow"]


@pytest.fixture
def bart(tmp_path, monkeypatch):
    """A BART whose layers do nothing, and whose position embeddings spell out "rain falls today"."""
    monkeypatch.setenv("NEWSREEL_MODELS", str(tmp_path / "models"))
    folder, size = tmp_path / "bart", len(VOCABULARY)
    folder.mkdir()
    weights = {"shared.weight": np.eye(size)}
    for side, attentions in (("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"])):
        weights[f"{side}.embed_positions.weight"] = 9 * np.eye(size)[[7, 7, 0, 4, 5, 6, 2, 2, 2, 2]]
        linears = ["fc1", "fc2", *(f"{name}.{part}_proj" for name in attentions for part in ("q", "k", "v", "out"))]
        norms = ["layernorm_embedding", *(f"layers.0.{name}_layer_norm" for name in [*attentions, "final"])]
        layers = {f"layers.0.{name}": np.zeros((size, size)) for name in linears} | dict.fromkeys(norms, np.ones(size))
        for name, value in layers.items():
            weights |= {f"{side}.{name}.weight": value, f"{side}.{name}.bias": np.zeros(size)}
    save_file(
        {f"model.{name}": value.astype(np.float16) for name, value in weights.items()}, folder / "model.safetensors"
    )
    config = {"model_type": "bart", "encoder_layers": 1, "decoder_layers": 1, "encoder_attention_heads": 2}
    config |= {"activation_function": "gelu", "decoder_start_token_id": 2, "max_position_embeddings": 8}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(VOCABULARY)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(VOCABULARY[:4])
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def test_a_t5_translates_and_says_when_it_was_cut_off():
    writer, prompt = Seq2Seq(SMALL_WRITER), "translate English to French: The house is small."
    (whole,), (cut,) = writer.write([prompt], 20)[0], writer.write([prompt], 2)[0]
    assert (whole.text, whole.finished, cut.finished) == ("La maison est petite.", True, False)


def test_a_t5_says_how_likely_a_reply_is():
    writer, prompt = Seq2Seq(SMALL_WRITER), "translate English to French: The house is small."
    right, wrong = writer.log_probabilities([prompt] * 2, ["La maison", "Le chien"])
    assert sum(right[:-1]) > -1.6 > -4.6 > sum(wrong[:-1])


def test_a_bart_in_a_folder_is_converted_and_reads_no_more_than_it_can(bart):
    ((written,),) = Seq2Seq(Model(str(bart))).write(["snow " * 50], 7)
    assert (written.text, written.finished) == ("rain falls today", True)


def test_a_model_of_another_family_is_refused_by_name(bart):
    (bart / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(UnsuitableModel, match="of the type gpt2"):
        Seq2Seq(Model(str(bart)))


def test_a_model_without_safetensors_is_refused(bart):
    (bart / "model.safetensors").unlink()
    with pytest.raises(UnsuitableModel, match=r"no model\.safetensors"):
        Seq2Seq(Model(str(bart)))
