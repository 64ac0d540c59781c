"""`search` and `evaluate`."""

import json
from argparse import Namespace
from pathlib import Path

from django.conf import settings

from analysis.errors import NewsreelError
from analysis.timeline import clock
from library.models import Story
from newsreel.commands.arguments import existing
from newsreel.commands.progress import say
from newsreel.search_json import results_json
from search import archive, evaluation, indexer
from search.results import Request, Result, Results


def search(arguments: Namespace) -> None:
    if sum(map(bool, (arguments.query, arguments.audio, arguments.topics))) != 1:
        raise NewsreelError("Give one of: a query, --audio FILE, or --topics FILE.")
    indexer.drain(wait=True)
    if arguments.topics:
        topics = evaluation.read_topics(existing(arguments.topics))
        for line in evaluation.trec_lines(archive.run(topics, arguments.limit or 1000)):
            print(line)
        return
    query = _heard(arguments.audio) if arguments.audio else " ".join(arguments.query)
    query = query.encode(errors="replace").decode()
    request = Request(query, limit=arguments.limit or 10, guidance=not arguments.json)
    results = archive.search(request) if query.strip() else Results[Story](request)
    if arguments.json:
        print(json.dumps(results_json(results), ensure_ascii=False))
    else:
        _show(results)


def _heard(file: Path) -> str:
    from analysis.media.sound import decode_query
    from analysis.speech.query import hear_query
    from ingest.recognition import terms

    query = hear_query(decode_query(existing(file).read_bytes()), settings.QUERY_MODEL, terms=terms())
    say(f"Heard: {query}" if query else "Nothing heard.")
    return query


def _show(results: Results[Story]) -> None:
    if results.near:
        say("That phrase is not in the archive. These come close:")
    if results.weak:
        say("Nothing matches well. These only sound like it or come closest:")
    for number, result in enumerate(results.results or results.near, 1):
        print(_entry(number, result))
    found = f"{results.total} {'story' if results.total == 1 else 'stories'}" if results.total else "Nothing"
    say(f"{found} found." + (f" Did you mean: {results.did_you_mean}" if results.did_you_mean else ""))
    if results.hidden:
        say(f"Adverts and teasers left out: {results.hidden}. Add kind:commercial or kind:teaser to see them.")


def _entry(number: int, result: Result[Story]) -> str:
    story, recording = result.story, result.story.recording
    place = f"{recording.name} at {clock(result.at)}" if recording.timed else recording.name
    lines = [
        f"{number}. {story.title}",
        " · ".join(filter(None, (recording.source, recording.date[:10], place, story.ref))),
        "".join(f"*{piece.text}*" if piece.hit else piece.text for piece in result.snippet),
        *result.why,
    ]
    # A terminal would obey control characters in a title or a transcript.
    return "\n   ".join("".join(filter(str.isprintable, line)) for line in lines) + "\n"


def evaluate(arguments: Namespace) -> None:
    topics, qrels = evaluation.read_topics(existing(arguments.topics)), evaluation.read_qrels(existing(arguments.qrels))
    indexer.drain(wait=True)
    scored = archive.evaluate(topics, qrels)
    print(evaluation.table(scored.means))
    say(f"{len(scored.scores['fused']):,} of {len(topics):,} topics scored.")
    for problem in scored.problems:
        say(problem)
