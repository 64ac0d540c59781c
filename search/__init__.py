"""Indexes and searches the archive's stories.

Other packages use `service`, `results`, `answers.results`, `indexer`, `mentions`, `evaluation` and `query.dates`.
The rest is private. Start reading at `engine`, which has the whole way of a query.
"""
