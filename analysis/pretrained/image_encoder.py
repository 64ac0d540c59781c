"""Converts and runs DINOv2, which describes a picture by what it shows."""

import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from analysis.pretrained.catalogue import IMAGE_ENCODER
from analysis.pretrained.runtime import open_session
from analysis.pretrained.store import converted

PATCH_PIXELS = 14  # on each side
# The grid has about a quarter of the usual patches, which is enough for benchmarks.similar_pictures.
PATCH_COLUMNS = 12
PATCH_ROWS = 6
IMAGENET_MEAN = np.array([123.7, 116.3, 103.5], np.float32)  # levels of red, green and blue
IMAGENET_STD = np.array([58.4, 57.1, 57.4], np.float32)  # levels


def embed_image(picture: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Returns the model's class token for a BGR picture of any size."""
    rgb = cv2.resize(picture, (PATCH_COLUMNS * PATCH_PIXELS, PATCH_ROWS * PATCH_PIXELS), interpolation=cv2.INTER_AREA)[
        ..., ::-1
    ]
    pixels = ((rgb - IMAGENET_MEAN) / IMAGENET_STD).reshape(PATCH_ROWS, PATCH_PIXELS, PATCH_COLUMNS, PATCH_PIXELS, 3)
    patches = pixels.transpose(0, 2, 4, 1, 3).reshape(1, PATCH_ROWS * PATCH_COLUMNS, -1)
    return _session().run(None, {"patches": patches})[0][0, 0]


@cache
def _session() -> InferenceSession:
    return open_session(converted(IMAGE_ENCODER, "onnx2", _convert) / "model.onnx", thread_count=1)


def _convert(published: Path, target: Path) -> None:
    from safetensors.numpy import load_file

    from analysis.pretrained.onnx_graph import Graph

    config = json.loads((published / "config.json").read_bytes())
    weights = load_file(published / "model.safetensors")
    graph, width, epsilon = Graph(weights), config["hidden_size"], config["layer_norm_eps"]

    def added_to(state: str, value: str, scale: str) -> str:
        return graph.node("Add", state, graph.node("Mul", value, graph.weight(f"{scale}.lambda1")))

    positions, side = weights["embeddings.position_embeddings"][0], config["image_size"] // PATCH_PIXELS
    planes = positions[1:].T.reshape(width, side, side)
    places = np.stack(
        [cv2.resize(plane, (PATCH_COLUMNS, PATCH_ROWS), interpolation=cv2.INTER_CUBIC).ravel() for plane in planes]
    )
    projection = "embeddings.patch_embeddings.projection"
    patches = graph.input("patches", np.float32, [1, PATCH_ROWS * PATCH_COLUMNS, 3 * PATCH_PIXELS * PATCH_PIXELS])
    state = graph.node("MatMul", patches, graph.constant(weights[f"{projection}.weight"].reshape(width, -1).T))
    state = graph.node("Add", state, graph.constant(places.T + weights[f"{projection}.bias"]))
    state = graph.node("Concat", graph.constant(weights["embeddings.cls_token"] + positions[0]), state, axis=1)
    for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        projections = [f"{layer}.attention.attention.{part}" for part in ("query", "key", "value")]
        value = graph.attention(
            graph.norm(state, f"{layer}.norm1", epsilon), projections, config["num_attention_heads"]
        )
        state = added_to(state, graph.linear(value, f"{layer}.attention.output.dense"), f"{layer}.layer_scale1")
        value = graph.gelu(graph.linear(graph.norm(state, f"{layer}.norm2", epsilon), f"{layer}.mlp.fc1"))
        state = added_to(state, graph.linear(value, f"{layer}.mlp.fc2"), f"{layer}.layer_scale2")
    graph.save(target / "model.onnx", result=graph.norm(state, "layernorm", epsilon))
