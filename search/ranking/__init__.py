"""Decides which stories answer a query, and in what order."""
