"""Opens the archive for a command, creating or upgrading it if need be."""

import os
from pathlib import Path

from analysis.errors import NewsreelError


class CannotOpen(NewsreelError):
    pass


def open_archive() -> None:
    import django
    from django.conf import settings
    from django.db import DatabaseError
    from filelock import FileLock

    from ingest.disk import check_room

    os.environ["DJANGO_SETTINGS_MODULE"] = "newsreel.settings"
    try:
        django.setup()
        if _unapplied_migrations():
            from django.core.management import call_command

            with FileLock(settings.HOME / "migrate.lock"):
                call_command("migrate", verbosity=0, skip_checks=True)
    except (OSError, DatabaseError) as error:
        if isinstance(error, DatabaseError):
            check_room()  # with no room for its log, SQLite says only "disk I/O error"
        raise CannotOpen(f"The archive cannot be opened: {error}") from error


def _unapplied_migrations() -> bool:
    """By file name, which takes a tenth of the time that loading Django's migration graph does."""
    from django.apps import apps
    from django.db import connection
    from django.db.migrations.recorder import MigrationRecorder

    applied = set(MigrationRecorder(connection).applied_migrations())
    ours = {
        (app.label, file.stem) for app in apps.get_app_configs() for file in Path(app.path).glob("migrations/0*.py")
    }
    if any(label in ("library", "ingest", "newsreel") for label, _ in applied - ours):
        raise CannotOpen("This archive was written by a newer Newsreel. Upgrade Newsreel to open it.")
    return bool(ours - applied)
