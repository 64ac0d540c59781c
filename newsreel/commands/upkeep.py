"""Commands that look after an archive."""

import os
from argparse import Namespace


def django(arguments: Namespace) -> None:
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "newsreel.settings"
    execute_from_command_line(["newsreel django", *arguments.arguments])
