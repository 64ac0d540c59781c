"""Defines what the index stores about each story, and writes and reads it."""
