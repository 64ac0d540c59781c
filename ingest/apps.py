from django.apps import AppConfig


class IngestConfig(AppConfig):
    name = "ingest"

    def ready(self) -> None:
        from ingest.queue import jobs
        from library.names import surnames
        from library.signals import events_changed, original_removed, recording_edited

        recording_edited.connect(jobs.after_edit)
        original_removed.connect(jobs.after_removal)
        events_changed.connect(surnames.follow_events)
