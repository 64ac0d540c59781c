"""Indexes and searches the archive's stories.

Other packages use `service`, `results`, `indexer`, `mentions`, `evaluation` and `query.dates`; the rest is private.
Start reading at `engine`, which has the whole way of a query.
"""
