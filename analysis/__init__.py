"""Libraries read these settings when they are first imported, so they are made before any of our modules loads."""

import os

# Nothing may leave the machine, and ONNX Runtime's official builds report to Microsoft unless told not to.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Our matrices are small, and after each product OpenBLAS's idle threads spin on the cores that the models need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
