"""Record who speaks a turn."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User

from analysis.document.spans import Span, trim
from analysis.errors import UserError
from annotations.in_force.visibility import covering_assignment
from annotations.kinds.quotation import record_speech
from annotations.labelling.kind import check_span, quote_briefly
from annotations.labelling.recording import Recorder, recording
from annotations.lookups import speech_at
from annotations.models import Answer, Book, Entity, Label

Speaker = Entity | Answer | str

_DO_NOT_KNOW = ("unknown", "?", "n/a")


def label_speaker(
    book: Book,
    span: Span,
    speaker: Speaker,
    *,
    user: User,
    sampled: bool = False,
    must_exist: bool = False,
    token: UUID | None = None,
) -> Label:
    """Say who speaks the turn that `span` overlaps most.

    `speaker` is a character, a special answer, or a name or alias; a new name adds a character.
    A span that overlaps no turn becomes a quotation, unless `must_exist` says that it comes from a
    page which may be out of date. `sampled` says that the turn was drawn at random, so that the
    label counts towards the book's estimated accuracy.
    """
    with recording(book, user, token=token) as recorder:
        return record_speaker(recorder, span, speaker, sampled=sampled, must_exist=must_exist)


def label_speakers(
    book: Book, answers: Sequence[tuple[Span, Speaker]], *, user: User, token: UUID | None = None
) -> list[Label]:
    """The same for a whole exchange of stored turns, as one edit."""
    summary = f"Confirmed the speakers of {len(answers)} turns"
    with recording(book, user, summary, token=token) as recorder:
        return [
            record_speaker(recorder, span, speaker, must_exist=True) for span, speaker in answers
        ]


def special_answer(speaker: Speaker) -> Answer | None:
    """The answer that a value such as "_group" stands for."""
    spelled = speaker.strip().casefold() if isinstance(speaker, str) else None
    spelled = Answer.UNKNOWABLE if spelled in _DO_NOT_KNOW else spelled
    return Answer(spelled) if spelled in Answer.values else None


def record_speaker(
    recorder: Recorder,
    span: Span,
    speaker: Speaker,
    *,
    sampled: bool = False,
    must_exist: bool = False,
) -> Label:
    book = recorder.book
    check_span(book, span)
    answer = special_answer(speaker)
    character = None if answer else recorder.character(speaker)
    if character and character.type != Entity.Type.PER:
        raise UserError(
            f"Only people speak, and {character} is marked as: {character.get_type_display()}; "
            "choose somebody else, or change that in the cast."
        )
    turn, quotations = speech_at(book, span)
    if must_exist and turn is None:
        raise UserError("There is no quotation at that place any more; reload the page.")
    words = quotations[0].text if turn else book.text[span.start : span.end]
    recorder.describe(f"{quote_briefly(words)}: {answer.label if answer else character}")
    speech = [quotation.span for quotation in quotations] or _add_quotation(recorder, span)
    details: dict[str, Any] = {}
    if sampled and turn and not turn.is_labelled:
        details = {"sampled": True, "guess": turn.speaker_id}
    return recorder.on_span(
        Label.Kind.SPEAKER,
        Span(speech[0].start, speech[-1].end),
        stretches=list(map(list, speech)),
        value=answer.value if answer else str(character),
        value_entity=character,
        details=details,
    )


def _add_quotation(recorder: Recorder, span: Span) -> list[Span]:
    span = trim(recorder.book.text, span)
    if span.start == span.end:
        raise UserError("That span holds only white space.")
    record_speech(
        recorder, span, [span], assignment=covering_assignment(recorder.assignments, span)
    )
    # The next label of the same edit may be on this turn.
    recorder.put_in_force()
    return [span]
