"""Keeps the events in step with the stories and with people's edits, and reads them."""
