"""Importing this lets a benchmark build an index with no archive: the index's code imports the library's models."""

import django
from django.conf import settings

if not settings.configured:
    settings.configure(INSTALLED_APPS=["library"])
    django.setup()
