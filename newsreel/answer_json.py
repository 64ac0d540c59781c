"""Formats answers as JSON, the same for `newsreel ask --json` and the API."""

from typing_extensions import TypedDict

from analysis.transcript_formats import span_json
from newsreel.links import moment_url
from search.answers.results import Airing, Answer, Answers


class AiringJson(TypedDict):
    sentence: str
    speaker: str | None
    speaker_inferred: bool
    source: str | None
    programme: str | None
    aired: str | None
    ref: str
    link: str
    recording: str
    start: float | None
    end: float | None


class AnswerJson(AiringJson):
    text: str
    confidence: float
    uncertain: bool
    doubtful_words: bool
    overtaken: bool
    repeats: list[AiringJson]


class AnswersJson(TypedDict):
    question: str
    answers: list[AnswerJson]
    notice: str | None


def _airing_json(airing: Airing) -> AiringJson:
    recording, span = airing.story.recording, airing.span
    times = span_json(span, recording.timed)
    return AiringJson(
        sentence=airing.sentence,
        speaker=airing.credit.name or None,
        speaker_inferred=airing.credit.inferred,
        source=recording.source or None,
        programme=recording.programme or None,
        aired=recording.clock.aired_or_date(span.start) or None,
        ref=airing.story.ref,
        link=moment_url(recording.id, span.start, end=span.end),
        recording=recording.name,
        start=times["start"],
        end=times["end"],
    )


def _answer_json(answer: Answer) -> AnswerJson:
    return AnswerJson(
        text=answer.text,
        **_airing_json(answer.airing),
        confidence=round(answer.confidence, 3),
        uncertain=answer.uncertain,
        doubtful_words=answer.doubtful_words,
        overtaken=answer.overtaken,
        repeats=[_airing_json(each) for each in answer.repeats],
    )


def answers_json(found: Answers) -> AnswersJson:
    return AnswersJson(
        question=found.question, answers=[_answer_json(each) for each in found.answers], notice=found.notice or None
    )
