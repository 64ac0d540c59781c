"""Answers a question with the archive's own sentences. Start reading at `engine`; `results` has what it gives."""
