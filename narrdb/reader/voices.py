"""Who speaks and who is meant in a stretch of a book, as one user may see it."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models.functions import Coalesce

from analysis.document.spans import Span
from annotations.models import Entity, Label, Source, Turn
from annotations.nearby import turns_in
from annotations.reviewing.viewpoint import Viewpoint
from annotations.reviewing.voices import Voice, Voices

_TYPES = dict(Entity.Type.choices)


@dataclass(frozen=True)
class Spoken:
    """`dissent` is what this user said, where other people's labels overrule it."""

    turn: Turn
    speech: list[Span]
    voice: Voice
    dissent: str = ""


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


def spoken_in(viewpoint: Viewpoint, span: Span) -> list[Spoken]:
    """In reading order."""
    turns = turns_in(viewpoint.book, span)
    speech = defaultdict(list)
    stretches = viewpoint.book.quotations.filter(turn__in=turns)
    for turn_id, start, end in stretches.values_list("turn", "start_char", "end_char"):
        speech[turn_id].append(Span(start, end))
    voices = Voices(viewpoint, turns)
    return [_spoken(turn, speech[turn.pk], voices) for turn in turns]


def references_in(viewpoint: Viewpoint, span: Span) -> list[Reference]:
    """In reading order, nested ones included."""
    labels = viewpoint.own(Label.Kind.MENTION).overlapping(span)
    own = {
        one.span: one for one in labels.select_related("assignment", "value_entity__merged_into")
    }
    rows = viewpoint.book.mentions.filter(start_char__lt=span.end, end_char__gt=span.start)
    references = []
    for start, end, kind, name, source, guessed_kind, guessed_name in rows.values_list(
        *("start_char", "end_char", "type", "entity__name", "source", "model_type"),
        Coalesce("model_entity__merged_into__name", "model_entity__name"),
    ):
        place = Span(start, end)
        label, is_blind = own.get(place), viewpoint.is_blind_at(place)
        if label and (label.hidden_by or is_blind):
            references.append(_own_reference(label))
        elif is_blind and source != Source.MODEL:
            references.append(Reference(place, guessed_kind, guessed_name, Source.MODEL))
        else:
            references.append(Reference(place, kind, name, source))
    return references


def _spoken(turn: Turn, speech: list[Span], voices: Voices) -> Spoken:
    shown, own = voices.for_reading(turn), voices.own(turn)
    if own and (own.character, own.answer) != (shown.character, shown.answer):
        return Spoken(turn, speech, shown, own.name)
    return Spoken(turn, speech, shown)


def _own_reference(label: Label) -> Reference:
    meant = label.value_entity and (label.value_entity.merged_into or label.value_entity)
    source = "blind" if label.hidden_by else label.role
    return Reference(label.span, label.details["type"], meant.name if meant else None, source)
