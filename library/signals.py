"""How the library tells the layers above it of changes. Each is sent inside the change's transaction."""

from django.dispatch import Signal

edited = Signal()  # with `recording`
removed = Signal()  # with `original`, when its last recording has been deleted
