from django.apps import AppConfig


class IngestConfig(AppConfig):
    name = "ingest"

    def ready(self) -> None:
        from ingest import jobs
        from library.signals import edited, removed

        edited.connect(jobs.after_edit)
        removed.connect(jobs.after_removal)
