"""Split chapters among people, count their progress, and preview an assignment's closing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from annotations.in_force.cast import CastLabels
from annotations.in_force.precedence import decide, follow
from annotations.labelling.kind import all_kinds
from annotations.lookups import Levels
from annotations.models import Assignment, Comment, Entity, Label, Turn
from annotations.models.labels import LabelQuerySet
from annotations.models.team import IS_BLIND
from annotations.teamwork.agreement import ADJUDICATED_KINDS, labelled_items


def split_chapters(sizes: Sequence[int], people: int, overlap: float) -> list[range]:
    """Return a common part of about `overlap` of the whole, then an even part for each person.

    Every part has a chapter at least, so there must be as many chapters as parts.
    """
    reached = [0, *accumulate(sizes)]
    edges = [0]
    for to_come in reversed(range(1, people + bool(overlap))):
        start = reached[edges[-1]]
        share = overlap if to_come == people else 1 / (to_come + 1)
        target = start + share * (reached[-1] - start)
        allowed = range(edges[-1] + 1, len(sizes) - to_come + 1)
        edges.append(min((abs(reached[edge] - target), edge) for edge in allowed)[1])
    return [range(start, end) for start, end in pairwise([*edges, len(sizes)])]


@dataclass(frozen=True)
class Progress:
    assignment: Assignment
    turns: int
    # None for somebody whose labels are hidden from the viewer.
    done: dict[User, int | None]


def progress(assignments: QuerySet[Assignment], viewer: User) -> list[Progress]:
    """Return how many turns each person has labelled in each assignment, in a fixed few queries."""
    listed = list(assignments.select_related("book").prefetch_related("annotators"))
    books = {assignment.book_id for assignment in listed}
    places, labels = defaultdict(list), defaultdict(list)
    for row in Turn.objects.filter(book__in=books).values_list("book", *Turn.PLACE):
        places[row[0]].append(row[1:])
    turns = {book: Levels(places[book]) for book in books}
    standing = Label.objects.visible_to(viewer).standing().filter(kind=Label.Kind.SPEAKER)
    columns = ("book", "user", "start_char", "end_char", "stretches", "details")
    for label in standing.filter(book__in=books).only(*columns):
        labels[label.book_id].append(label)
    labelled = {book: _by_person(labels[book], turns[book]) for book in books}
    return [_of(one, turns[one.book_id], labelled[one.book_id], viewer) for one in listed]


@dataclass(frozen=True)
class Effect:
    """Counts of turns, or of characters."""

    labelled: int
    changed: int
    contested: int


@dataclass(frozen=True)
class Closing:
    """What closing a blind assignment would bring into force and into view."""

    speakers: Effect
    genders: Effect
    others: list[tuple[str, int]]  # each other kind of judgement, and how many labels it has
    comments: int
    newcomers: list[str]


def preview_closing(assignment: Assignment) -> Closing:
    """Work out what closing the assignment would change, without changing anything."""
    book = assignment.book
    speakers = book.turns.values_list("pk", "model_speaker")
    genders = book.entities.values_list("pk", "model_gender")
    own = Label.objects.standing().filter(assignment=assignment)
    named = CastLabels(book, _after_closing(assignment)).named
    newcomers = Entity.objects.filter(pk__in=named, is_listed=False, merged_into=None)
    judged = [kind.name for kind in all_kinds() if kind.is_judgement]
    others = [name for name in judged if name not in ADJUDICATED_KINDS]
    return Closing(
        _effect(assignment, Label.Kind.SPEAKER, dict(speakers)),
        _effect(assignment, Label.Kind.GENDER, dict(genders)),
        [(name.label.lower(), own.filter(kind=name).count()) for name in others],
        Comment.objects.filter(assignment=assignment).count(),
        sorted(newcomers.values_list("name", flat=True)),
    )


def _by_person(labels: list[Label], levels: Levels) -> dict[int, set[int]]:
    """The indices of the turns that each has labelled."""
    labelled = defaultdict(set)
    for index, votes in levels.by_turn(labels).items():
        for vote in votes:
            labelled[vote.user_id].add(index)
    return labelled


def _of(
    assignment: Assignment, levels: Levels, labelled: dict[int, set[int]], viewer: User
) -> Progress:
    turns = set(levels.touching(assignment.span))
    sees_all = not assignment.hides or viewer.has_perm("annotations.curate")
    done = {
        one: len(turns & labelled[one.pk]) if sees_all or one == viewer else None
        for one in sorted(assignment.annotators.all(), key=str)
    }
    return Progress(assignment, len(turns), done)


def _after_closing(assignment: Assignment) -> LabelQuerySet:
    return Label.objects.filter(~IS_BLIND | Q(assignment=assignment))


def _effect(assignment: Assignment, kind: str, predictions: dict[int, int | str | None]) -> Effect:
    afterwards = _after_closing(assignment)
    touched = [one for one in labelled_items(assignment.book, kind, afterwards) if one.hidden_by]
    changed = 0
    for item in touched:
        prediction = predictions.get(item.subject)
        prediction = follow(item.merges, prediction) if isinstance(prediction, int) else prediction
        public = [label for label in item.labels if not label.hidden_by]
        winners = (decide(labels, item.merges).label for labels in (public, item.labels))
        before, after = (item.answer(winner) if winner else prediction for winner in winners)
        changed += before != after
    return Effect(len(touched), changed, sum(one.is_open for one in touched))
