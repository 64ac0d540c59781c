"""Finds out whether recognition can run on an NVIDIA GPU."""

import ctypes
import sys
from functools import cache
from pathlib import Path

_LIBRARIES = ("libcublasLt.so.12", "libcublas.so.12")


@cache
def cuda_works() -> bool:
    """Returns whether there are a driver, a card and cuBLAS. `CUDA_VISIBLE_DEVICES=""` hides the card."""
    if not _loads("libcuda.so.1"):
        return False
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        return False
    # NVIDIA's wheel puts cuBLAS where the linker does not look. Once loaded, it is found by name.
    wheels = [Path(entry, "nvidia", "cublas", "lib") for entry in sys.path]
    if all(any(_loads(str(folder / name)) for folder in [*wheels, Path()]) for name in _LIBRARIES):
        return True
    print("Recognising on the processor: to use the GPU, install the package nvidia-cublas-cu12.", file=sys.stderr)
    return False


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    except OSError:
        return False
    return True
