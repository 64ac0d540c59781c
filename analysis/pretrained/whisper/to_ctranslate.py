"""Writes a Whisper in CTranslate2's format, for CUDA. faster-whisper loads the same folder."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs.whisper_spec import WhisperSpec

from analysis.pretrained.whisper.checkpoint import CheckpointWeights, WhisperDimensions, published_tokenizer, read_json


def to_ctranslate(published: Path, target: Path) -> None:
    shape, weights, tokenizer = (
        WhisperDimensions.published_in(published),
        CheckpointWeights(published),
        published_tokenizer(published),
    )
    spec = WhisperSpec(shape.encoder_layers, shape.heads, shape.decoder_layers, shape.heads)

    def fill_linear(linear: Any, *layers: str) -> None:
        matrices = [weights[f"{layer}.weight"] for layer in layers]
        linear.weight = np.concatenate(matrices)
        nothing = np.zeros(len(matrices[0]), np.float32)  # keys have no bias
        linear.bias = np.concatenate([weights.get(f"{layer}.bias", nothing) for layer in layers])

    def fill_norm(norm: Any, layer: str) -> None:
        norm.gamma, norm.beta = weights[f"{layer}.weight"], weights[f"{layer}.bias"]

    def fill_attention(attention: Any, layer: str, *groups: str) -> None:
        fill_norm(attention.layer_norm, f"{layer}_layer_norm")
        for linear, group in zip(attention.linear, (*groups, "out"), strict=True):
            fill_linear(linear, *(f"{layer}.{part}_proj" for part in group.split()))

    for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        fill_norm(half.layer_norm, f"{name}.layer_norm")
        for number, block in enumerate(half.layer):
            layer = f"{name}.layers.{number}"
            fill_attention(block.self_attention, f"{layer}.self_attn", "q k v")
            if name == "decoder":
                fill_attention(block.attention, f"{layer}.encoder_attn", "q", "k v")
            fill_norm(block.ffn.layer_norm, f"{layer}.final_layer_norm")
            fill_linear(block.ffn.linear_0, f"{layer}.fc1")
            fill_linear(block.ffn.linear_1, f"{layer}.fc2")
    fill_linear(spec.encoder.conv1, "encoder.conv1")
    fill_linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = table = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.get("proj_out.weight", table)

    tokens = [tokenizer.id_to_token(token) for token in range(tokenizer.get_vocab()["<|notimestamps|>"] + 1)]
    spec.register_vocabulary(tokens + [f"<|{step * 0.02:.2f}|>" for step in range(len(table) - len(tokens))])
    generation = read_json(published / "generation_config.json")
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.lang_ids = list(range(tokens.index("<|startoftranscript|>") + 1, tokens.index("<|translate|>")))
    spec.config.alignment_heads = shape.alignment_heads
    spec.validate()
    spec.optimize(quantization="float16")
    spec.save(str(target))
    tokenizer.save(str(target / "tokenizer.json"))
    (target / "preprocessor_config.json").write_text(json.dumps({"feature_size": shape.mel_bins}))
