"""What closing a blind assignment would bring into force."""

from dataclasses import dataclass

from django.db.models import Q

from annotations.labelling.cast_labels import CastLabels
from annotations.labelling.verdicts import decide, follow
from annotations.models import Assignment, Comment, Entity, Label
from annotations.models.labels import LabelQuerySet
from annotations.models.team import IS_BLIND
from annotations.teamwork.ballots import ballots


@dataclass(frozen=True)
class Effect:
    """Counts of turns, or of characters."""

    labelled: int
    changed: int
    contested: int


@dataclass(frozen=True)
class Closing:
    speakers: Effect
    genders: Effect
    mentions: int
    comments: int
    newcomers: list[str]


def preview_closing(assignment: Assignment) -> Closing:
    book = assignment.book
    speakers = book.turns.values_list("pk", "model_speaker")
    genders = book.entities.values_list("pk", "model_gender")
    own = Label.objects.standing().filter(assignment=assignment)
    named = CastLabels(book, _after_closing(assignment)).named
    newcomers = Entity.objects.filter(pk__in=named, is_listed=False, merged_into=None)
    return Closing(
        _effect(assignment, Label.Kind.SPEAKER, dict(speakers)),
        _effect(assignment, Label.Kind.GENDER, dict(genders)),
        own.filter(kind=Label.Kind.MENTION).count(),
        Comment.objects.filter(assignment=assignment).count(),
        sorted(newcomers.values_list("name", flat=True)),
    )


def _after_closing(assignment: Assignment) -> LabelQuerySet:
    return Label.objects.filter(~IS_BLIND | Q(assignment=assignment))


def _effect(assignment: Assignment, kind: str, guesses: dict[int, int | str | None]) -> Effect:
    afterwards = _after_closing(assignment)
    touched = [one for one in ballots(assignment.book, kind, afterwards) if one.hidden_by]
    changed = 0
    for ballot in touched:
        guess = guesses.get(ballot.subject)
        guess = follow(ballot.merges, guess) if isinstance(guess, int) else guess
        public = [label for label in ballot.labels if not label.hidden_by]
        winners = (decide(labels, ballot.merges).label for labels in (public, ballot.labels))
        before, after = (ballot.answer(winner) if winner else guess for winner in winners)
        changed += before != after
    return Effect(len(touched), changed, sum(one.is_open for one in touched))
