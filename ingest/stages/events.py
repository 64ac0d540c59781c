"""The stage that profiles each story. `library.events` then puts it in an event."""

from collections.abc import Sequence

from analysis.events.profiles import Profile
from ingest.stage import StoryContext, StoryStage
from ingest.stages.embeddings import EMBEDDER, EMBEDDINGS, embedded_texts
from library import results, vector_storage
from library.hashing import checksum


def _profile(story: StoryContext) -> Profile:
    from analysis.events.profiling import profile_of

    texts, transcript = embedded_texts(story), story.evidence.transcript
    stored = vector_storage.decoded(story.get(results.EMBEDDINGS) or {})
    vectors = [stored[key] for key in map(checksum, texts) if key in stored]
    return profile_of(
        story.given_title, texts, vectors, "en" if transcript.translation else transcript.language or "en"
    )


def _profiles(batch: Sequence[StoryContext]) -> list[Profile]:
    return list(map(_profile, batch))


PROFILE = StoryStage(
    result=results.PROFILE,
    version=3,
    label="Finding events",
    subject="events",
    cost=0.0001,
    needs=(results.TRANSCRIPT, results.METADATA, results.LAYOUT, results.EMBEDDINGS),
    models=(EMBEDDER,),  # whose vocabulary says how rare a word is
    phases=EMBEDDINGS.phases,
    compute=_profiles,
)
