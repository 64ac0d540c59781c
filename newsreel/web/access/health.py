from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from ingest.disk import DiskFull, check_room
from library.models import Preference


def health(request: HttpRequest) -> JsonResponse:
    """Reports whether the database and the disk work.

    It is open to all, so it says nothing of the archive's content.
    """
    try:
        Preference.objects.exists()
        check_room()
    except (DatabaseError, DiskFull) as error:
        return JsonResponse({"status": "disk full" if isinstance(error, DiskFull) else "no database"}, status=503)
    return JsonResponse({"status": "ok"})
