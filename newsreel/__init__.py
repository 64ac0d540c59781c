import gc

# Imports and transcripts make objects by the million and hardly any cycles, so Python's default is far too eager.
gc.set_threshold(100_000)
