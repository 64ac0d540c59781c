"""Every pretrained model that Newsreel uses: where it comes from, and under which licence."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    source: str  # a name on huggingface.co, a folder, or a package requirement such as "name==1.0"
    licence: str = ""
    files: tuple[str, ...] = ("*.json", "vocab.txt", "merges.txt", "model.safetensors")  # patterns to fetch
    sha256: str = ""  # of the wheel, for weights that their makers publish inside a package


WHISPER = {size: Model(f"openai/whisper-{size}", "Apache 2.0") for size in ("tiny", "base", "small")}
EMBEDDER = Model("sentence-transformers/all-MiniLM-L6-v2", "Apache 2.0")
RERANKER = Model("cross-encoder/ms-marco-MiniLM-L6-v2", "Apache 2.0")
ENTITY_TAGGER = Model("dslim/bert-base-NER", "MIT")
IMAGE_ENCODER = Model("facebook/dinov2-small", "Apache 2.0")
HEADLINE_WRITER = Model("google/flan-t5-base", "Apache 2.0")
ABSTRACT_WRITER = Model("facebook/bart-large-cnn", "MIT")
TRANSLATOR = Model("google-t5/t5-small", "Apache 2.0")
VOICE_ENCODER = Model(
    "resemblyzer==0.1.4",
    "Apache 2.0",
    ("*/pretrained.pt",),
    "8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f",
)
