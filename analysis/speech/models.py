"""From the name of a model to an engine that runs it."""

from functools import lru_cache

from analysis.pretrained.catalogue import WHISPER, Model
from analysis.pretrained.store import converted
from analysis.speech.engine import Engine


@lru_cache(maxsize=2)
def load_engine(model: str, thread_count: int) -> Engine:
    from analysis.pretrained.whisper_onnx import to_onnx
    from analysis.speech.whisper.engine import Whisper
    from analysis.speech.whisper.on_onnx import OnnxNetwork

    return Whisper(OnnxNetwork(converted(WHISPER.get(model) or Model(model), "onnx3", to_onnx), thread_count))
