"""Recognises a voice that has been named in one recording wherever else it is heard."""
