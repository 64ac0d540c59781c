"""Turns the published files of any T5 or BART into a model for CTranslate2."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from numpy.typing import NDArray
from tokenizers import Tokenizer

from analysis.errors import NewsreelError

NamedTensors = Mapping[str, NDArray[Any]]
_ACTIVATIONS = {"relu": Activation.RELU, "gelu": Activation.GELU, "gelu_new": Activation.GELUTanh}


class UnsuitableModel(NewsreelError):
    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            f"The model in {folder} cannot be used: {cause}. Choose a T5 or BART model that is published with "
            "config.json, tokenizer.json and model.safetensors."
        )


def to_ctranslate(published: Path, target: Path) -> None:
    import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16, in which many fine-tunes are saved)
    from safetensors.numpy import load_file

    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        if not (published / name).is_file():
            raise UnsuitableModel(published, f"it has no {name}")
    config = json.loads((published / "config.json").read_bytes())
    if (family := config.get("model_type")) not in ("t5", "bart"):
        raise UnsuitableModel(published, f"it is of the type {family}")
    weights = {
        name.removeprefix("model."): value.astype(np.float32, copy=False)
        for name, value in load_file(published / "model.safetensors").items()
    }
    try:
        # The three copies of the embeddings are tied, and publishers keep any one of them.
        names = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight")
        embeddings = weights[next((name for name in names if name in weights), names[0])]
        spec = (_t5 if family == "t5" else _bart)(config, weights)
    except KeyError as missing:
        raise UnsuitableModel(published, f"it lacks {missing}") from missing
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = embeddings
    spec.decoder.projection.weight = weights.get("lm_head.weight", embeddings)

    tokenizer = Tokenizer.from_file(str(published / "tokenizer.json"))
    vocabulary = [tokenizer.id_to_token(number) or f"<unused {number}>" for number in range(len(embeddings))]
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.config.decoder_start_token = vocabulary[config["decoder_start_token_id"]]
    spec.config.bos_token = vocabulary[0]
    spec.validate()
    spec.optimize("int8")
    spec.save(str(target))
    shutil.copyfile(published / "tokenizer.json", target / "tokenizer.json")
    shutil.copyfile(published / "config.json", target / "published.json")


def _t5(config: Mapping[str, Any], weights: NamedTensors) -> TransformerSpec:
    feed_forward = config.get("feed_forward_proj", "relu")
    gated = feed_forward.startswith("gated-")
    spec = TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers", config["num_layers"])),
        config["num_heads"],
        activation=_ACTIVATIONS["gelu_new" if feed_forward == "gated-gelu" else feed_forward.removeprefix("gated-")],
        ffn_glu=gated,
        relative_attention_bias=True,
        rms_norm=True,
    )
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5
    for side, stack in _stacks(spec):
        stack.scale_embeddings = False
        _set_norm(stack.layer_norm, weights, f"{side}.final_layer_norm")
        distances = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for number, layer in enumerate(stack.layer):
            block = f"{side}.block.{number}.layer"
            layer.self_attention.relative_attention_bias = distances
            layer.self_attention.relative_attention_max_distance = np.int32(
                config.get("relative_attention_max_distance", 128)
            )
            attentions = list(zip(_attentions(layer), ("SelfAttention", "EncDecAttention"), strict=False))
            for place, (attention, name) in enumerate(attentions):
                attention.queries_scale = 1.0
                _set_attention(attention, weights, [f"{block}.{place}.{name}.{part}" for part in "qkvo"])
                _set_norm(attention.layer_norm, weights, f"{block}.{place}.layer_norm")
            last = f"{block}.{len(attentions)}"
            _set_norm(layer.ffn.layer_norm, weights, f"{last}.layer_norm")
            _set_linear(layer.ffn.linear_0, weights, f"{last}.DenseReluDense.{'wi_0' if gated else 'wi'}")
            if gated:
                _set_linear(layer.ffn.linear_0_noact, weights, f"{last}.DenseReluDense.wi_1")
            _set_linear(layer.ffn.linear_1, weights, f"{last}.DenseReluDense.wo")
    return spec


def _bart(config: Mapping[str, Any], weights: NamedTensors) -> TransformerSpec:
    spec = TransformerSpec.from_config(
        (config["encoder_layers"], config["decoder_layers"]),
        config["encoder_attention_heads"],
        pre_norm=False,
        activation=_ACTIVATIONS[config["activation_function"]],
        layernorm_embedding=True,
    )
    if "final_logits_bias" in weights:
        spec.decoder.projection.bias = weights["final_logits_bias"].squeeze()
    for side, stack in _stacks(spec):
        stack.scale_embeddings = config["d_model"] ** 0.5 if config.get("scale_embedding") else 1.0
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"][2:]  # BART counts from 2
        _set_norm(stack.layernorm_embedding, weights, f"{side}.layernorm_embedding")
        for number, layer in enumerate(stack.layer):
            block = f"{side}.layers.{number}"
            for attention, name in zip(_attentions(layer), ("self_attn", "encoder_attn"), strict=False):
                _set_attention(attention, weights, [f"{block}.{name}.{part}_proj" for part in ("q", "k", "v", "out")])
                _set_norm(attention.layer_norm, weights, f"{block}.{name}_layer_norm")
            _set_linear(layer.ffn.linear_0, weights, f"{block}.fc1")
            _set_linear(layer.ffn.linear_1, weights, f"{block}.fc2")
            _set_norm(layer.ffn.layer_norm, weights, f"{block}.final_layer_norm")
    return spec


def _stacks(spec: TransformerSpec) -> Iterator[tuple[str, Any]]:
    yield from (("encoder", spec.encoder), ("decoder", spec.decoder))


def _attentions(layer: Any) -> list[Any]:
    return [layer.self_attention, layer.attention] if hasattr(layer, "attention") else [layer.self_attention]


def _set_attention(attention: Any, weights: NamedTensors, projections: Sequence[str]) -> None:
    """Sets the projections, of which CTranslate2 fuses those that read the same input."""
    query, key, value, output = projections
    groups = [[query, key, value], [output]] if len(attention.linear) == 2 else [[query], [key, value], [output]]
    for linear, layers in zip(attention.linear, groups, strict=True):
        _set_linear(linear, weights, *layers)


def _set_linear(linear: Any, weights: NamedTensors, *layers: str) -> None:
    linear.weight = np.concatenate([weights[f"{layer}.weight"] for layer in layers])
    if f"{layers[0]}.bias" in weights:
        linear.bias = np.concatenate([weights[f"{layer}.bias"] for layer in layers])


def _set_norm(norm: Any, weights: NamedTensors, layer: str) -> None:
    norm.gamma = weights[f"{layer}.weight"]
    if f"{layer}.bias" in weights:
        norm.beta = weights[f"{layer}.bias"]
