"""Finds the stories that report one happening, and what each of them added."""
