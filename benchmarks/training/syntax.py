"""Teaches the parser of `analysis.summaries.english.syntax` to imitate spaCy, and which words a headline keeps.

    python -m benchmarks.training.syntax parsed.jsonl analysis/summaries/weights/syntax.npz

`benchmarks.training.parse_corpus` writes the input. Needs PyTorch, which Newsreel itself does not.
"""

import json
import random
import sys
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, dropout, relu

from analysis.summaries.english.syntax import bare, features

EPOCHS = 30
EMBEDDING_SIZE = 64  # dimensions
HIDDEN_SIZE = 128  # units in each direction of the parser's LSTMs
ARC_SIZE = 96  # dimensions
EDITOR_SIZE = 48  # units in each direction of the LSTM that says which words a headline keeps
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
IGNORED_LABEL = -100  # a label that the losses skip
Batch = dict[str, torch.Tensor]


class ParserNetwork(nn.Module):
    def __init__(self, feature_count: int, tag_count: int, relation_count: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(feature_count, EMBEDDING_SIZE, padding_idx=0)
        self.embeddings.weight.data *= 0.1
        self.lower, self.upper, self.editor = (
            nn.LSTM(inputs, size, bidirectional=True, batch_first=True)
            for inputs, size in (
                (EMBEDDING_SIZE, HIDDEN_SIZE),
                (2 * HIDDEN_SIZE, HIDDEN_SIZE),
                (2 * HIDDEN_SIZE, EDITOR_SIZE),
            )
        )
        self.child, self.head, self.arc = (
            nn.Linear(2 * HIDDEN_SIZE, ARC_SIZE),
            nn.Linear(2 * HIDDEN_SIZE, ARC_SIZE),
            nn.Linear(ARC_SIZE, ARC_SIZE),
        )
        self.pair, self.relation = nn.Linear(4 * HIDDEN_SIZE, ARC_SIZE), nn.Linear(ARC_SIZE, relation_count)
        self.tag, self.keep = nn.Linear(2 * HIDDEN_SIZE, tag_count), nn.Linear(2 * EDITOR_SIZE, 1)

    def forward(self, rows: torch.Tensor, heads: torch.Tensor) -> Batch:
        if self.training:
            rows = rows.clone()
            rows[..., 0] *= torch.rand_like(rows[..., 0], dtype=torch.float) > 0.12  # so it copes with new words
        states = dropout(self.embeddings(rows).sum(2), 0.15, self.training)
        for layer in (self.lower, self.upper):
            states = dropout(layer(states)[0], 0.2, self.training)
        of_heads = states.gather(1, heads[..., None].expand_as(states))
        return {
            "heads": relu(self.child(states)) @ self.arc(relu(self.head(states))).transpose(1, 2),
            "relations": self.relation(relu(self.pair(torch.cat([states, of_heads], 2)))),
            "tags": self.tag(states),
            "keep": self.keep(self.editor(dropout(states, 0.3, self.training))[0])[..., 0],
        }


def kept(row: dict[str, Any]) -> list[int]:
    if not row["compression"]:
        return [IGNORED_LABEL] * len(row["words"])
    long, short = ([bare(w).removesuffix("'s") for w in words] for words in (row["words"], row["compression"].split()))
    blocks = SequenceMatcher(None, long, short, autojunk=False).get_matching_blocks()
    return [int(any(block.a <= at < block.a + block.size for block in blocks)) for at in range(len(long))]


def batches(rows: list[dict[str, Any]], names: dict[str, list[str]]) -> list[Batch]:
    """Batches sentences of one length, so that nothing is padded. Each comes as written, in lower case, and bare."""
    number = {kind: {name: place for place, name in enumerate(names[kind])} for kind in names}
    spellings = {
        word: [
            [number["features"].get(name, 0) for name in features(form)] for form in (word, word.lower(), bare(word))
        ]
        for word in {word for row in rows for word in row["words"]}
    }
    by_length = defaultdict(list)
    for row in rows:
        labels = {kind: [number[kind][name] for name in row[kind]] for kind in ("tags", "relations")}
        labels |= {"heads": row["heads"], "keep": kept(row), "rows": [spellings[word] for word in row["words"]]}
        by_length[len(row["words"])].append(labels)
    return [
        {kind: torch.tensor([one[kind] for one in group[first::step]], device=DEVICE) for kind in group[0]}
        for length, group in by_length.items()
        for step in [1 + len(group) * length // 2500]
        for first in range(step)
    ]


def train(network: ParserNetwork, training: list[Batch], held_out: list[Batch]) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.95), weight_decay=0.04)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, EPOCHS * len(training), pct_start=0.05)
    for epoch in range(EPOCHS):
        network.train()
        for batch in random.sample(training, len(training)):
            count = len(batch["rows"])
            spelling = torch.multinomial(torch.tensor([0.76, 0.1, 0.14], device=DEVICE), count, True)
            found = network(batch["rows"][torch.arange(count, device=DEVICE), :, spelling], batch["heads"])
            loss = binary_cross_entropy_with_logits(
                found.pop("keep"), batch["keep"].clamp(0).float(), (batch["keep"] >= 0).float(), reduction="sum"
            )
            loss += sum(cross_entropy(found[kind].transpose(1, 2), batch[kind], reduction="sum") for kind in found)
            optimiser.zero_grad()
            (loss / 2500).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            rates.step()
        print(epoch, agreement(network, held_out), flush=True)


@torch.no_grad()
def agreement(network: ParserNetwork, held_out: list[Batch]) -> dict[str, float]:
    network.eval()
    right, known = Counter[str](), Counter[str]()
    for batch in held_out:
        for kind, scores in network(batch["rows"][:, :, 0], batch["heads"]).items():
            right[kind] += int(((scores > 0 if kind == "keep" else scores.argmax(2)) == batch[kind]).sum())
            known[kind] += int((batch[kind] != IGNORED_LABEL).sum())
    return {kind: round(right[kind] / known[kind], 4) for kind in known}


def save(network: ParserNetwork, names: dict[str, list[str]], target: Path) -> None:
    learnt = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    arrays = {name: value.T for name, value in learnt.items() if name.endswith((".weight", ".bias"))}
    arrays["embeddings"] = arrays.pop("embeddings.weight").T
    for layer in ("lower", "upper", "editor"):
        halved = np.repeat(np.float32([0.5, 0.5, 1, 0.5]), getattr(network, layer).hidden_size)
        inputs, recurrent, bias, other_bias = (
            [learnt[f"{layer}.{part}_l0{way}"].T * halved for way in ("", "_reverse")]
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        arrays[f"{layer}.weight"], arrays[f"{layer}.recurrent"] = np.hstack(inputs), np.stack(recurrent)
        arrays[f"{layer}.bias"] = np.hstack(bias) + np.hstack(other_bias)
    for name in [name for name in arrays if arrays[name].ndim > 1]:
        axis, steps = (1, 15) if name == "embeddings" else (-2, 63)  # few steps, so that the file compresses
        scale = arrays[f"{name} scale"] = np.abs(arrays[name]).max(axis, keepdims=True) / steps + np.float32(1e-9)
        arrays[name] = np.ascontiguousarray(np.round(arrays[name] / scale).astype(np.int8))
    arrays["features"] = np.frombuffer("\n".join(names["features"]).encode(), np.uint8)
    np.savez_compressed(target, tag_names=names["tags"], relation_names=names["relations"], **arrays)


def main(parsed: Path, target: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    rows = [json.loads(line) for line in parsed.read_bytes().splitlines()]
    counts = Counter[str]()
    for word, times in Counter(word for row in rows for word in row["words"]).items():
        counts.update(dict.fromkeys(features(word), times))
    names = {kind: sorted({name for row in rows for name in row[kind]}) for kind in ("tags", "relations")}
    names["features"] = ["", *sorted(name for name, times in counts.items() if times >= 5)]
    network = ParserNetwork(len(names["features"]), len(names["tags"]), len(names["relations"])).to(DEVICE)
    training = [row for place, row in enumerate(rows) if place % 20]
    train(network, batches(training, names), batches(rows[::20], names))
    save(network, names, target)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
