"""Every setting that users can give, as environment variables."""

import os
from typing import NamedTuple

ROLES = ("viewer", "editor", "administrator")


class Option(NamedTuple):
    default: str
    help: str


OPTIONS = {
    "NEWSREEL_HOME": Option("~/Newsreel", "The archive's folder."),
    "NEWSREEL_MODELS": Option("", "Where models are kept; by default in the user's cache folder."),
    "NEWSREEL_SPEECH_MODEL": Option("small", "A Whisper size, a hub name, or a Whisper or Vosk folder."),
    "NEWSREEL_QUERY_MODEL": Option("small", "The recogniser for spoken queries."),
    "NEWSREEL_ABSTRACT_MODEL": Option("", "The model that writes summaries on request; by default BART-CNN."),
    "NEWSREEL_JOBS": Option("1", "How many recordings this machine analyses at once."),
    "NEWSREEL_THREADS": Option("", "Threads for each job; by default the cores divided by the jobs."),
    "NEWSREEL_HOSTS": Option("", "Names, with commas, by which other machines reach the site. Turns login on."),
    "NEWSREEL_BIND": Option("127.0.0.1", "The address to listen on. Any but loopback turns login on."),
    "NEWSREEL_HTTPS": Option("", "1 behind a proxy that serves HTTPS. Turns login on."),
    "NEWSREEL_LOGIN": Option("", "1 to ask for a login on loopback too."),
    "NEWSREEL_MAX_UPLOAD_GB": Option("200", "The largest upload."),
    "NEWSREEL_INDEX": Option("", "The index's folder, on the web host's own disk; by default inside the archive."),
    "DATABASE_URL": Option("", "A PostgreSQL database; by default SQLite inside the archive."),
    "NEWSREEL_BROKER_URL": Option("", "A Redis broker; by default files inside the archive."),
}


def option(name: str) -> str:
    return os.environ.get(name) or OPTIONS[name].default


def switched_on(name: str) -> bool:
    return option(name).lower() not in ("", "0", "no", "off", "false")
