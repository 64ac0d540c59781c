import os

# Our matrices are small, and after each product OpenBLAS's idle threads spin on the cores that the models need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
