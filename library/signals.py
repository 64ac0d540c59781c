"""How the library tells the layers above it of changes. Each is sent inside the change's transaction."""

from django.dispatch import Signal

recording_edited = Signal()  # with `recording`
events_changed = Signal()  # with `event_ids`, of those that stories may have joined or left
voice_offers_changed = Signal()  # with `recording`, whose voices are offered other names now, and `urgent`
original_removed = Signal()  # with `original`, when its last recording has been deleted
