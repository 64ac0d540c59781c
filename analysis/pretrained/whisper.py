"""Turns a Whisper's published weights into ONNX graphs: an encoder, and one step of a decoder."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from analysis.errors import NewsreelError
from analysis.pretrained.graph import MICROSOFT, Graph


class NotWhisper(NewsreelError):
    def __init__(self, folder: Path, lack: str) -> None:
        super().__init__(f"{folder} is not a speech model that Newsreel can load: it has no {lack}.")


class Weights(Mapping[str, NDArray[Any]]):
    """Reads one tensor at a time, so that converting takes little more memory than the result."""

    def __init__(self, folder: Path) -> None:
        import ml_dtypes  # noqa: F401  # teaches NumPy the bfloat16 of many fine-tunes

        self._places = {
            name.removeprefix("model."): (file, name)
            for file in folder.glob("model*.safetensors")
            for name in safe_open(file, "numpy").keys()  # noqa: SIM118
        }
        if "encoder.conv1.weight" not in self._places:
            raise NotWhisper(folder, "Whisper weights in model.safetensors")

    def __getitem__(self, name: str) -> NDArray[Any]:
        file, stored_name = self._places[name]
        with safe_open(file, "numpy") as tensors:
            return tensors.get_tensor(stored_name).astype(np.float32, copy=False)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


@dataclass(frozen=True)
class Shape:
    mel_bins: int
    width: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    alignment_heads: list[list[int]]  # layer and head of the cross-attentions that follow the speech

    @classmethod
    def published_in(cls, folder: Path) -> "Shape":
        config, generation = _settings(folder / "config.json"), _settings(folder / "generation_config.json")
        if config.get("model_type") != "whisper":
            raise NotWhisper(folder, "config.json of a Whisper")
        layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
        # A distilled model may still list its teacher's heads.
        aligning = [pair for pair in generation.get("alignment_heads") or [] if pair[0] < layers]
        upper_half = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
        return cls(
            config["num_mel_bins"], config["d_model"], heads, config["encoder_layers"], layers, aligning or upper_half
        )

    @classmethod
    def saved_in(cls, folder: Path) -> "Shape":
        return cls(**_settings(folder / "shape.json"))


def _settings(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.is_file() else {}


def published_tokenizer(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    if not all((folder / name).is_file() for name in ("vocab.json", "merges.txt", "added_tokens.json")):
        raise NotWhisper(folder, "tokenizer.json (copy it from the model that this one was tuned from)")
    tokenizer = Tokenizer(models.BPE.from_file(str(folder / "vocab.json"), str(folder / "merges.txt")))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    added = _settings(folder / "added_tokens.json")
    tokenizer.add_special_tokens(sorted(added, key=added.__getitem__))
    return tokenizer


def to_onnx(published: Path, target: Path) -> None:
    shape, weights = Shape.published_in(published), Weights(published)
    published_tokenizer(published).save(str(target / "tokenizer.json"))
    (target / "shape.json").write_text(json.dumps(asdict(shape)))
    _write_encoder(Graph(weights), shape, target / "encoder.onnx")
    _write_decoder(Graph(weights), shape, target / "decoder.onnx")


def _integers(graph: Graph, *values: int) -> str:
    return graph.constant(np.array(values, np.int64))


def _by_head(graph: Graph, value: str, shape: Shape, order: tuple[int, ...] = (1, 0, 2)) -> str:
    split = graph.node("Reshape", value, _integers(graph, -1, shape.heads, shape.width // shape.heads))
    return graph.node("Transpose", split, perm=order)


def _add_feed_forward(graph: Graph, state: str, layer: str) -> str:
    hidden = graph.gelu(graph.linear(graph.norm(state, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
    return graph.node("Add", state, graph.linear(hidden, f"{layer}.fc2"))


def _write_encoder(graph: Graph, shape: Shape, path: Path) -> None:
    """From a spectrogram of any length up to 30 s to the keys and values that each decoder layer attends to."""
    state = graph.input("mel", np.float32, [1, shape.mel_bins, "frames"])
    for stride in (1, 2):
        kernel = (graph.weight(f"encoder.conv{stride}.{part}") for part in ("weight", "bias"))
        state = graph.gelu(graph.node("Conv", state, *kernel, pads=[1, 1], strides=[stride]))
    positions = graph.input("positions", np.int64, ["positions"])
    places = graph.node("Gather", graph.weight("encoder.embed_positions.weight"), positions)
    state = graph.node("Add", graph.node("Transpose", state, perm=[0, 2, 1]), places)
    for number in range(shape.encoder_layers):
        layer = f"encoder.layers.{number}"
        projections = [f"{layer}.self_attn.{part}_proj" for part in "qkv"]
        attended = graph.attention(graph.norm(state, f"{layer}.self_attn_layer_norm"), projections, shape.heads)
        state = graph.node("Add", state, graph.linear(attended, f"{layer}.self_attn.out_proj"))
        state = _add_feed_forward(graph, state, layer)
    state = graph.norm(state, "encoder.layer_norm")
    memory = [
        _by_head(graph, graph.linear(state, f"decoder.layers.{number}.encoder_attn.{part}_proj"), shape)
        for number in range(shape.decoder_layers)
        for part in "kv"
    ]
    graph.save(graph.node("Concat", *memory, axis=0), path)


def _write_decoder(graph: Graph, shape: Shape, path: Path) -> None:
    """Each token gives a row: its new keys and values, where the alignment heads look, and the next token's logits."""
    table = graph.constant(graph.weights["decoder.embed_tokens.weight"].astype(np.float16))
    embedded = graph.node("Cast", graph.node("Gather", table, graph.input("tokens", np.int64, [1, "new"])), to=1)
    positions = graph.input("positions", np.int64, [1, "new"])
    state = graph.node("Add", embedded, graph.node("Gather", graph.weight("decoder.embed_positions.weight"), positions))
    visible = graph.input("visible", np.float32, [1, 1, "new", "all"])
    audible = graph.input("audible", np.float32, ["listeners", "sound"])
    cached, looks = [], []
    for number in range(shape.decoder_layers):
        layer = f"decoder.layers.{number}"
        normed = graph.norm(state, f"{layer}.self_attn_layer_norm")
        query, *new = (graph.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv")
        cached += new
        past = (graph.input(f"past_{2 * number + part}", np.float32, [1, "past", shape.width]) for part in (0, 1))
        whole = [graph.node("Concat", *pair, axis=1) for pair in zip(past, new, strict=True)]
        mixed = graph.node(
            "MultiHeadAttention", query, *whole, "", "", visible, domain=MICROSOFT, num_heads=shape.heads
        )
        state = graph.node("Add", state, graph.linear(mixed, f"{layer}.self_attn.out_proj"))

        size = shape.width // shape.heads
        keys, values = (
            graph.input(f"memory_{2 * number + part}", np.float32, [shape.heads, "sound", size]) for part in (0, 1)
        )
        query = graph.linear(graph.norm(state, f"{layer}.encoder_attn_layer_norm"), f"{layer}.encoder_attn.q_proj")
        scores = graph.node(
            "FusedMatMul", _by_head(graph, query, shape), keys, domain=MICROSOFT, transB=1, alpha=size**-0.5
        )
        shares = graph.node("Softmax", graph.node("Add", scores, audible), axis=-1)
        if heads := [head for place, head in shape.alignment_heads if place == number]:
            looks.append(graph.node("Gather", shares, _integers(graph, *heads)))
        mixed = graph.node("Transpose", graph.node("MatMul", shares, values), perm=[1, 0, 2])
        mixed = graph.node("Reshape", mixed, _integers(graph, 1, -1, shape.width))
        state = graph.node("Add", state, graph.linear(mixed, f"{layer}.encoder_attn.out_proj"))
        state = _add_feed_forward(graph, state, layer)
    look = graph.node("Transpose", graph.node("Concat", *looks, axis=0), perm=[1, 0, 2])
    look = graph.node("Unsqueeze", graph.node("Flatten", look), _integers(graph, 0))
    output = "proj_out" if "proj_out.weight" in graph.weights else "decoder.embed_tokens"
    logits = graph.linear(graph.norm(state, "decoder.layer_norm"), output)
    graph.save(graph.node("Concat", *cached, look, logits, axis=2), path)
