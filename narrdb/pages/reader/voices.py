"""Who speaks and who is meant in a stretch of a book, as one user may see it."""

from collections import defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Q

from analysis.spans import Span
from annotations.labelling.speakers import by_turn
from annotations.models import Answer, Book, Entity, Label, Source, Turn
from annotations.models.labels import LabelQuerySet

_TYPES = dict(Entity.Type.choices)


@dataclass(frozen=True)
class Voice:
    """`dissent` is what this user said, where other people's labels overrule it."""

    turn: Turn
    speech: list[Span]
    speaker: Entity | None
    answer: str
    is_blind: bool = False
    dissent: str = ""

    @property
    def name(self) -> str:
        return _name(self.speaker, self.answer)

    @property
    def standing(self) -> str:
        if self.is_blind:
            return "blind"
        if self.turn.disputed:
            return "disputed"
        return "guess" if self.turn.source == Source.MODEL else "confirmed"


@dataclass(frozen=True)
class Reference:
    """A mention. `source` is one of `Source`, or "blind" for this user's own blind label."""

    span: Span
    type: str
    name: str | None
    source: str

    @property
    def description(self) -> str:
        standing = {"model": "guess", "blind": "your blind label"}.get(self.source, "confirmed")
        return " · ".join(filter(None, (self.name, _TYPES[self.type], standing)))


def voices_in(book: Book, span: Span, user: User) -> list[Voice]:
    """In reading order."""
    rows = book.turns.filter(start_char__lt=span.end, end_char__gt=span.start)
    turns = list(rows.select_related("speaker").order_by("start_char"))
    speech = defaultdict(list)
    stretches = book.quotations.filter(turn__in=rows).values_list("turn", "start_char", "end_char")
    for turn_id, start, end in stretches:
        speech[turn_id].append(Span(start, end))
    reach = Span(turns[0].start_char, turns[-1].end_char) if turns else span
    own = by_turn(_own(book, user, Label.Kind.SPEAKER, reach), [turn.span for turn in turns])
    return [_voice(turn, speech[turn.pk], own.get(index, [])) for index, turn in enumerate(turns)]


def references_in(book: Book, span: Span, user: User) -> list[Reference]:
    """In reading order, nested ones included."""
    own = _own(book, user, Label.Kind.MENTION, span)
    blind = {label.span: label for label in own if _is_blind(label)}
    rows = book.mentions.filter(start_char__lt=span.end, end_char__gt=span.start)
    references = []
    for start, end, kind, name, source in rows.values_list(
        "start_char", "end_char", "type", "entity__name", "source"
    ):
        place = Span(start, end)
        if label := blind.get(place):
            meant = _named(label)
            references.append(
                Reference(place, label.details["type"], meant.name if meant else None, "blind")
            )
        else:
            references.append(Reference(place, kind, name, source))
    return references


def known_to(book: Book, user: User) -> list[Entity]:
    """The cast, and whoever so far only this user's blind labels name."""
    named = Label.objects.standing().filter(book=book, user=user).values("value_entity")
    known = book.entities.filter(Q(is_listed=True) | Q(pk__in=named, merged_into__isnull=True))
    return list(known.exclude(type=Entity.Type.NONE).order_by("name"))


def _own(book: Book, user: User, kind: str, span: Span) -> LabelQuerySet:
    labels = Label.objects.visible_to(user).standing().filter(book=book, user=user, kind=kind)
    return labels.overlapping(span).select_related("assignment", "value_entity__merged_into")


def _voice(turn: Turn, speech: list[Span], own: list[Label]) -> Voice:
    if not own:
        return Voice(turn, speech, turn.speaker, turn.answer)
    label = own[-1]
    speaker = _named(label)
    answer = "" if speaker else label.value
    if _is_blind(label):
        return Voice(turn, speech, speaker, answer, is_blind=True)
    agrees = (speaker, answer) == (turn.speaker, turn.answer)
    dissent = "" if agrees else _name(speaker, answer)
    return Voice(turn, speech, turn.speaker, turn.answer, dissent=dissent)


def _is_blind(label: Label) -> bool:
    return bool(label.assignment and label.assignment.is_blind and not label.assignment.closed)


def _named(label: Label) -> Entity | None:
    return label.value_entity and (label.value_entity.merged_into or label.value_entity)


def _name(speaker: Entity | None, answer: str) -> str:
    if speaker:
        return speaker.name
    return str(Answer(answer).label) if answer else "Unknown"
