import analysis  # noqa: F401  (first, so that its settings reach the libraries)
