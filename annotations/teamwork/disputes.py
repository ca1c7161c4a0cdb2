"""The things on which annotators disagree, each with what a curator needs to decide it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef

from analysis.document.spans import Span
from annotations.models import Answer, Book, Comment, Entity, Label, Mention, Turn
from annotations.teamwork.ballots import Ballot


@dataclass(frozen=True)
class Option:
    name: str
    votes: list[Label]
    is_chosen: bool


@dataclass(frozen=True)
class Dispute:
    ballot: Ballot
    about: Turn | Entity
    # The turn, or the character's first mention if they have one. New comments go here.
    span: Span | None
    options: list[Option]
    decided_as: str
    comments: list[Comment]


def disputes(book: Book, kind: str, ballots: Sequence[Ballot], viewer: User) -> list[Dispute]:
    subjects = [ballot.subject for ballot in ballots]
    names: dict[int | str, str] = dict(Answer.choices)
    names.update(book.entities.values_list("pk", "name"))
    comments = list(Comment.objects.visible_to(viewer).filter(book=book).select_related("user"))
    rows = (_turns if kind == Label.Kind.SPEAKER else _characters)(subjects, comments)
    return [_dispute(one, *rows[one.subject], names) for one in ballots if one.subject in rows]


def commented_on(book: Book, kind: str, viewer: User) -> set[int]:
    """The ids of the turns, or of the characters, on which the viewer can read a comment."""
    comments = Comment.objects.visible_to(viewer).filter(book=book)
    start, end = OuterRef("start_char"), OuterRef("end_char")
    if kind == Label.Kind.SPEAKER:
        on_it = comments.filter(start_char__lt=end, end_char__gt=start)
        return set(book.turns.filter(Exists(on_it)).values_list("pk", flat=True))
    on_it = comments.filter(start_char=start, end_char=end)
    return set(book.mentions.filter(Exists(on_it)).values_list("entity", flat=True))


_Rows = dict[int, tuple[Turn | Entity, Span | None, list[Comment]]]


def _turns(ids: list[int], comments: list[Comment]) -> _Rows:
    turns = Turn.objects.filter(pk__in=ids).select_related("speaker").prefetch_related("quotations")
    return {
        turn.pk: (turn, turn.span, [one for one in comments if one.span.overlap(turn.span)])
        for turn in turns
    }


def _characters(ids: list[int], comments: list[Comment]) -> _Rows:
    """A comment on any mention is one on the character, so a merge loses none."""
    mentions = Mention.objects.filter(entity__in=ids).order_by("start_char")
    spans = defaultdict(list)
    for entity, start, end in mentions.values_list("entity", "start_char", "end_char"):
        spans[entity].append(Span(start, end))
    rows: _Rows = {}
    for character in Entity.objects.filter(pk__in=ids):
        own = set(spans[character.pk])
        theirs = [one for one in comments if one.span in own]
        rows[character.pk] = (character, min(own, default=None), theirs)
    return rows


def _dispute(
    ballot: Ballot,
    about: Turn | Entity,
    span: Span | None,
    comments: list[Comment],
    names: dict[int | str, str],
) -> Dispute:
    backers = defaultdict(list)
    for vote in ballot.votes:
        backers[ballot.answer(vote)].append(vote)
    chosen = ballot.answer(decision) if (decision := ballot.decision) else ""
    options = [
        Option(names.get(answer, str(answer)), votes, answer == chosen)
        for answer, votes in sorted(backers.items(), key=lambda item: -len(item[1]))
    ]
    return Dispute(ballot, about, span, options, names.get(chosen, str(chosen)), comments)
