"""Reads a published Whisper checkpoint without PyTorch: its weights, its dimensions and its tokenizer."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from analysis.errors import NewsreelError


class NotWhisper(NewsreelError):
    def __init__(self, folder: Path, lack: str) -> None:
        super().__init__(f"{folder} is not a speech model that Newsreel can load: it has no {lack}.")


class CheckpointWeights(Mapping[str, NDArray[Any]]):
    """Reads one tensor at a time, so that converting takes little more memory than the result."""

    def __init__(self, folder: Path) -> None:
        import ml_dtypes  # noqa: F401  # teaches NumPy the bfloat16 of many fine-tunes

        try:
            self._places = {
                name.removeprefix("model."): (file, name)
                for file in folder.glob("model*.safetensors")
                for name in safe_open(file, "numpy").keys()  # noqa: SIM118
            }
        except SafetensorError as error:
            raise NotWhisper(folder, "undamaged model.safetensors") from error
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
class WhisperDimensions:
    mel_bins: int
    width: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    alignment_heads: list[list[int]]  # layer and head of the cross-attentions that follow the speech

    @classmethod
    def published_in(cls, folder: Path) -> "WhisperDimensions":
        config, generation = read_json(folder / "config.json"), read_json(folder / "generation_config.json")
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
    def saved_in(cls, folder: Path) -> "WhisperDimensions":
        return cls(**read_json(folder / "shape.json"))

    def save_in(self, folder: Path) -> None:
        (folder / "shape.json").write_text(json.dumps(asdict(self)))


def read_json(file: Path) -> dict[str, Any]:
    try:
        return json.loads(file.read_bytes()) if file.is_file() else {}
    except ValueError as error:
        raise NotWhisper(file.parent, f"readable {file.name}") from error


def published_tokenizer(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    if not all((folder / name).is_file() for name in ("vocab.json", "merges.txt", "added_tokens.json")):
        raise NotWhisper(folder, "tokenizer.json (copy it from the model that this one was tuned from)")
    tokenizer = Tokenizer(models.BPE.from_file(str(folder / "vocab.json"), str(folder / "merges.txt")))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    added = read_json(folder / "added_tokens.json")
    tokenizer.add_special_tokens(sorted(added, key=added.__getitem__))
    return tokenizer
