"""`reindex`, `verify`, `backup` and `restore`."""

from argparse import Namespace

from ingest.models import Job, Phase
from ingest.verifying import examine
from newsreel import backup as backups
from newsreel.commands.progress import bar, say
from newsreel.commands.working_off import work_off
from search import indexer


def reindex(arguments: Namespace) -> None:
    with bar("Rebuilding the index") as progress:
        indexer.rebuild(progress)


def verify(arguments: Namespace) -> bool:
    repair = not arguments.check_only
    with bar("Checking") as progress:
        findings = list(examine(repair, progress))
    if rebuilding := {finding.rebuilding for finding in findings if repair and finding.repairable} - {""}:
        work_off(rebuilding, [Phase.REFINE])
    failed = set(Job.objects.filter(phase=Phase.REFINE, state=Job.State.FAILED).values_list("original_id", flat=True))
    repaired = [repair and finding.repairable and finding.rebuilding not in failed for finding in findings]
    for finding, mended in zip(findings, repaired, strict=True):
        print(f"{'Repaired' if mended else 'Problem'}: {finding.text}")
    if not findings:
        say("The archive is sound.")
    return not all(repaired)


def backup(arguments: Namespace) -> bool:
    problems = backups.back_up(arguments.folder)
    for problem in problems:
        say(problem)
    say(f"Backed up to {arguments.folder}. Files that are read in place from your own folders are not in it.")
    return bool(problems)


def restore(arguments: Namespace) -> None:
    backups.restore(arguments.folder)
    reindex(arguments)
    say("Restored.")
