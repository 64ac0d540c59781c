class NewsreelError(Exception):
    """A problem that the user can understand and act on. Its message is shown as it is, with no traceback."""
