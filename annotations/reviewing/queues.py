"""The turns that wait for one person, in the order in which to show them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.db.models import F, Func, Q, QuerySet, Subquery, Value
from django.db.models.functions import MD5, Cast, Concat

from annotations.models import Assignment, Entity, Turn
from annotations.models.labels import LabelQuerySet
from annotations.reviewing.viewpoint import Viewpoint


class Order(models.TextChoices):
    USEFUL = "useful", "Most useful first"
    ORDER = "order", "Reading order"
    CHARACTER = "character", "One character"
    DISPUTED = "disputed", "Disputed"
    SAMPLE = "sample", "Random sample"


@dataclass(frozen=True)
class Queue(Viewpoint):
    order: Order = Order.USEFUL
    character: Entity | None = None
    assignment: Assignment | None = None

    @property
    def is_sample(self) -> bool:
        """A draw from some chapters only says nothing about the others."""
        is_whole = self.assignment is None or self.assignment.span.covers(self.book.body)
        return self.order == Order.SAMPLE and is_whole

    def waiting(self, without: Collection[int] = ()) -> QuerySet[Turn]:
        """In no order. `without` holds the offsets at which turns to pass over start."""
        return self._waiting.exclude(start_char__in=without) if without else self._waiting

    @cached_property
    def _waiting(self) -> QuerySet[Turn]:
        turns = self.book.turns.all()
        is_blind = Q(pk__in=())
        for assignment in self.blind:
            is_blind |= _inside(assignment)
        if self.assignment:
            turns = turns.filter(_inside(self.assignment))
        if self.order == Order.DISPUTED:
            return turns.filter(disputed=True).exclude(is_blind)
        turns = turns.filter(_clear_of(self.own_speakers))
        if self.order in (Order.USEFUL, Order.SAMPLE):
            turns = turns.filter(script_speaker=None)
        if not self.assignment:
            turns = turns.filter(is_labelled=False)
        if self.order != Order.CHARACTER:
            return turns
        if not self.character:
            return turns.none()
        guessed = [self.character.pk, *self.character.merged.values_list("pk", flat=True)]
        is_given = Q(script_speaker__in=guessed) | Q(script_speaker=None, model_speaker__in=guessed)
        return turns.filter((is_blind & is_given) | (~is_blind & Q(speaker=self.character)))

    def next_turn(self, *, after: int = 0, without: Collection[int] = ()) -> Turn | None:
        """Queues in reading order go on from the offset `after`, then round to the start."""
        first: models.Expression | Q
        if self.order == Order.USEFUL:
            first = F("review_rank").asc(nulls_last=True)
        elif self.order == Order.SAMPLE:
            first = MD5(Concat(Value(self.book.digest), Cast("start_char", models.TextField())))
        else:
            first = models.ExpressionWrapper(Q(start_char__lt=after), models.BooleanField())
        return self.waiting(without).order_by(first, "start_char").first()


def _inside(assignment: Assignment) -> Q:
    return Q(start_char__lt=assignment.end_char, end_char__gt=assignment.start_char)


def _clear_of(labels: LabelQuerySet) -> Func:
    """True of a row whose span touches the first stretch of none of the labels.

    The other stretches may have been split off since. PostgreSQL gathers the labels into one
    multirange and searches it by halves: a join would compare every turn with every label.
    """
    span = Func("start_char", "end_char", function="int4range", output_field=models.Field())
    first_end = Func(
        "stretches", template="(%(expressions)s -> 0 ->> 1)::int", output_field=models.Field()
    )
    first = Func("start_char", first_end, function="int4range", output_field=models.Field())
    covered = labels.order_by().values(spans=Func(first, function="range_agg"))
    return Func(
        span,
        Subquery(covered),
        arg_joiner=" && ",
        template="(%(expressions)s) IS NOT TRUE",
        output_field=models.BooleanField(),
    )
