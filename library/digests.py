import hashlib


def digest(*parts: object) -> str:
    """Tells whether plain values are the same as before, in any process."""
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:32]
