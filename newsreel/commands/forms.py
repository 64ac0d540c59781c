"""The commands and their arguments. It imports next to nothing, so that help is instant."""

import os
import re
from argparse import REMAINDER, ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from pathlib import Path

from ingest.queues import QUEUES
from newsreel.options import OPTIONS, ROLES


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _time(text: str) -> float:
    if not re.fullmatch(r"([0-9]{1,4}:){0,2}[0-9]{1,9}(\.[0-9]+)?", text):
        raise ArgumentTypeError(f"{text!r} is not a time. Give seconds, such as 75.5, or a clock time, such as 1:15.5")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def _path(text: str) -> Path:
    return Path(os.path.abspath(Path(text).expanduser()))  # noqa: PTH100  (links keep the names that users gave them)


def parser() -> ArgumentParser:
    main_parser = ArgumentParser(
        prog="newsreel",
        description="Turns news video, radio and text into a searchable archive of stories.",
        epilog="settings, as environment variables:\n"
        + "\n".join(f"  {name:25}{o.help}" for name, o in OPTIONS.items()),
        formatter_class=RawDescriptionHelpFormatter,
    )
    commands = main_parser.add_subparsers(title="commands", dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str, module: str, archive: bool = True) -> ArgumentParser:
        form = commands.add_parser(name, help=does, description=does[0].upper() + does[1:] + ".")
        form.set_defaults(module=module, archive=archive)
        return form

    def language(form: ArgumentParser) -> None:
        form.add_argument("--language", default="", help="the language spoken, such as es; by default it is detected")

    def adverts(form: ArgumentParser) -> None:
        form.add_argument("--adverts", action="store_true", help="include adverts and teasers")

    def model(form: ArgumentParser) -> None:
        form.add_argument("--model", help="tiny, base, small, a hub name, or a Whisper or Vosk folder")
        language(form)

    form = command("serve", "run the site and a worker; ingest and watch folders", "serving")
    form.add_argument("folders", nargs="*", type=_path, metavar="FOLDER")
    form.add_argument("--port", type=_positive, default=8000)
    form.add_argument("--no-worker", action="store_true", help="leave the jobs to `newsreel worker`")
    language(form)

    form = command("worker", "take jobs, on this or another machine", "serving")
    form.add_argument("--queue", choices=QUEUES, help="serve this queue alone")

    form = command("ingest", "add files and folders to the archive", "ingesting")
    form.add_argument("paths", nargs="+", type=_path, metavar="PATH")
    form.add_argument("--quick", action="store_true", help="stop once they are searchable")
    form.add_argument("--dry-run", action="store_true", help="only estimate the time and disk space")
    language(form)

    command("status", "show what the archive holds, what is waiting and what has failed", "upkeep")

    form = command("search", "find stories", "searching")
    form.add_argument("query", nargs="*", metavar="QUERY")
    form.add_argument("--audio", type=_path, metavar="FILE", help="a spoken query")
    form.add_argument("--topics", type=_path, metavar="FILE", help="id<TAB>query lines; writes a TREC run")
    shape = form.add_mutually_exclusive_group()
    shape.add_argument("--json", action="store_true")
    shape.add_argument("--csv", action="store_true", help="a row for each hit, in every story and airing")
    form.add_argument("--limit", type=_positive, metavar="N", help="10 by default; 1000 for each topic; all with --csv")
    adverts(form)

    form = command("mentions", "count how often words were said, as CSV", "searching")
    form.add_argument("queries", nargs="+", metavar="QUERY")
    form.add_argument("--period", choices=("day", "week", "month", "year", "all"), default="all")
    form.add_argument("--by-source", action="store_true", help="count each source apart")
    form.add_argument("--each", action="store_true", help="a row for each mention, with its sentence")
    adverts(form)

    form = command("evaluate", "score the ranking on your own topics and judgements", "searching")
    form.add_argument("topics", type=_path, metavar="TOPICS")
    form.add_argument("qrels", type=_path, metavar="QRELS")
    form.add_argument("--per-topic", action="store_true", help="each topic's scores, as tab-separated values")

    form = command("export", "write out one recording, or all of them as JSON lines or CSV", "exporting")
    form.add_argument("recording", nargs="?", metavar="RECORDING", help="its id or unique name")
    form.add_argument("--format", choices=("json", "srt", "vtt", "txt", "csv"), default="json")

    form = command("quote", "cite the words between two times, and cut them as a clip", "exporting")
    form.add_argument("recording", metavar="RECORDING", help="its id or unique name")
    form.add_argument("start", type=_time, metavar="START", help="seconds, or a time such as 12:34.5")
    form.add_argument("end", type=_time, metavar="END")
    form.add_argument("--clip", type=_path, metavar="FILE", help="a new .mp4, or .m4a for the sound alone")

    form = command("catalogue", "list the recordings as CSV, or set their details from such a file", "cataloguing")
    form.add_argument("file", nargs="?", type=_path, metavar="FILE")
    form = command("delete", "delete recordings, and all that was made from them", "cataloguing")
    form.add_argument("recordings", nargs="+", metavar="RECORDING", help="its id or unique name")
    form.add_argument("--whole-file", action="store_true", help="with all the other stories of the same file")
    form.add_argument("--force", action="store_true", help="even if it has corrections, notes or clips")

    form = command("transcribe", "speech to text, with no archive", "standalone", archive=False)
    form.add_argument("file", type=_path, metavar="FILE")
    form.add_argument("--format", choices=("json", "srt", "vtt", "txt"), default="txt")
    form.add_argument("--terms", default="", help="names and terms to expect, with commas")
    model(form)

    form = command("summarize", "title and summary of a text, caption or media file", "standalone", archive=False)
    form.add_argument("file", type=_path, metavar="FILE")
    form.add_argument("--json", action="store_true")
    form.add_argument("--sentences", type=_positive, default=3, metavar="N", help="at most this many (default 3)")
    form.add_argument("--generated", action="store_true", help="let a model write the summary in its own words")
    model(form)

    form = command("subtitle", "subtitles condensed to a reading speed", "standalone", archive=False)
    form.add_argument("file", type=_path, metavar="FILE")
    form.add_argument("--format", choices=("srt", "vtt"), default="srt")
    form.add_argument("--verbatim", action="store_true", help="keep every word")
    form.add_argument("--speed", type=_positive, default=17, metavar="N", help="characters a second (default 17)")
    form.add_argument("--width", type=_positive, default=42, metavar="N", help="characters a line (default 42)")
    form.add_argument("--translate", choices=("fr", "de"), help="machine-translate English subtitles")
    model(form)

    command("models", "fetch the models now, to work offline later", "fetching", archive=False)
    form = command("upgrade", "redo the results that an earlier version or another model made", "upgrading")
    form.add_argument("--dry-run", action="store_true", help="only say what is stale, and how long it will take")
    form.add_argument("--keep-speech", action="store_true", help="do not recognise speech again")
    command("reindex", "rebuild the search index, while the old one serves", "upkeep")
    form = command("verify", "check the archive, and repair what can be rebuilt", "upkeep")
    form.add_argument("--check-only", action="store_true", help="report, and change nothing")
    for name, does in (("backup", "copy the archive to a folder"), ("restore", "fill an empty archive from a backup")):
        command(name, does, "upkeep").add_argument("folder", type=_path, metavar="DIR")

    form = command("user", "make an account, or change its password or role", "accounts")
    form.add_argument("name", metavar="NAME")
    form.add_argument("--role", choices=ROLES, help="the first account is an administrator, later ones viewers")
    form = command("token", "make an API token for an account", "accounts")
    form.add_argument("name", metavar="NAME")

    form = command("django", "run one of Django's own commands, such as makemigrations", "developing", archive=False)
    form.add_argument("arguments", nargs=REMAINDER)
    return main_parser
