"""Record what a person says about a speaker or a character."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, Q

from analysis.errors import UserError
from analysis.spans import Span, trim
from annotations.actions.changing import changing, require
from annotations.labelling.in_force import apply_genders, apply_speakers
from annotations.labelling.names import find_or_add_character
from annotations.models import Book, Entity, Gender, Label, Quotation, Source, Turn


def label_speaker(book: Book, span: Span, speaker: Entity | str, *, user: User) -> Label:
    """Say who speaks the turn that `span` overlaps most.

    `speaker` is a character, or a name or alias; a new name adds a character. A span that
    overlaps no turn becomes a quotation.
    """
    require(user, "add_label")
    if not 0 <= span.start < span.end <= book.length:
        raise UserError(f"A span must start before it ends, between 0 and {book.length}.")
    with changing(book):
        character = _current(book, speaker)
        stretches = _stretches_of_turn(book, span) or _add_quotation(book, span, user)
        whole = Span(stretches[0].start, stretches[-1].end)
        label = _append(
            book,
            user,
            Label.Kind.SPEAKER,
            about=Q(start_char__lt=whole.end, end_char__gt=whole.start),
            start_char=whole.start,
            end_char=whole.end,
            stretches=[list(stretch) for stretch in stretches],
            value=character.name,
            value_entity=character,
        )
        apply_speakers(book, whole)
    return label


def label_gender(character: Entity, gender: str, *, user: User) -> Label:
    """Say how the text refers to a character."""
    require(user, "add_label")
    if gender not in Gender.values:
        raise UserError(f"A gender is one of {', '.join(Gender.values)}, not {gender!r}.")
    book = character.book
    with changing(book):
        character = _current(book, character)
        label = _append(
            book, user, Label.Kind.GENDER, about=Q(entity=character), entity=character, value=gender
        )
        apply_genders(book)
    return label


def _current(book: Book, character: Entity | str) -> Entity:
    if isinstance(character, str):
        return find_or_add_character(book, character)
    if found := Entity.objects.filter(book=book, pk=character.pk).first():
        return found
    raise UserError(f"{character} is not in the cast of {book}; choose again.")


def _append(book: Book, user: User, kind: str, *, about: Q, **fields: Any) -> Label:
    """Add a label that supersedes this user's last one on the same thing."""
    role = Source.CURATOR if user.has_perm("annotations.curate") else Source.ANNOTATOR
    earlier = Label.objects.standing().filter(about, book=book, user=user, kind=kind).last()
    return Label.objects.create(
        book=book, user=user, role=role, kind=kind, supersedes=earlier, **fields
    )


def _stretches_of_turn(book: Book, span: Span) -> list[Span]:
    turns = Turn.objects.filter(book=book, start_char__lt=span.end, end_char__gt=span.start)
    stretches = [
        [quotation.span for quotation in turn.quotations.all()]
        for turn in turns.prefetch_related("quotations")
    ]
    return max(stretches, key=lambda turn: sum(map(span.overlap, turn)), default=[])


def _add_quotation(book: Book, span: Span, user: User) -> list[Span]:
    span = trim(book.text, span)
    if span.start == span.end:
        raise UserError("That span holds only white space.")
    place = {"start_char": span.start, "end_char": span.end}
    _append(book, user, Label.Kind.QUOTATION, about=Q(**place), stretches=[list(span)], **place)
    if book.body.covers(span):
        turns = Turn.objects.filter(book=book)
        position = turns.filter(start_char__lt=span.start).count()
        turns.filter(position__gte=position).update(position=F("position") + 1)
        turn = Turn.objects.create(book=book, position=position, **place)
        Quotation.objects.create(book=book, turn=turn, text=book.text[slice(*span)], **place)
    return [span]
