"""People's answers, gathered by the turn or the character that they are about."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef

from analysis.document.spans import Span
from annotations.labelling.speakers import by_turn, stored_merges
from annotations.labelling.verdicts import Merges, answer, decide, last_votes
from annotations.models import Assignment, Book, Entity, Label, Source, Turn
from annotations.models.labels import LabelQuerySet

KINDS = (Label.Kind.SPEAKER, Label.Kind.GENDER)


@dataclass(frozen=True)
class Ballot:
    """The standing labels on one thing, oldest first."""

    subject: int  # the id of the turn or of the character
    place: int  # by which ballots are ordered: a turn's offset, a character's id
    labels: list[Label]
    merges: Merges

    def answer(self, label: Label) -> int | str:
        return answer(label, self.merges)

    @property
    def votes(self) -> list[Label]:
        """The annotators'. A curator sees all of these, and so judges none independently."""
        return last_votes([label for label in self.labels if label.role != Source.CURATOR])

    @property
    def decision(self) -> Label | None:
        verdict = decide(self.labels, self.merges)
        return verdict.label if verdict.source == Source.CURATOR else None

    @property
    def is_contested(self) -> bool:
        """Also where a majority is in force."""
        return len({self.answer(vote) for vote in self.votes}) > 1

    @property
    def is_open(self) -> bool:
        return self.is_contested and not self.decision

    @property
    def hidden_by(self) -> set[Assignment]:
        """The open blind assignments that the labels belong to."""
        return {label.hidden_by for label in self.labels if label.hidden_by}


def comparable(user: User) -> LabelQuerySet:
    """The labels that this person may see compared with each other."""
    return Label.objects.all() if user.has_perm("annotations.curate") else Label.objects.public()


def ballots(book: Book, kind: str, labels: LabelQuerySet) -> list[Ballot]:
    """One for each turn, or each character, that has any of these labels standing."""
    return _gathered(book, kind, labels.standing())


def blind_ballots(book: Book, kind: str, labels: LabelQuerySet) -> list[Ballot]:
    """Ballots of the annotators' last blind answers, and the curators' standing ones.

    A blind answer stays even if its author has replaced it since seeing the others'.
    """
    blind = labels.filter(assignment__is_blind=True, edit__undone_by__isnull=True)
    last = blind.filter(~Exists(blind.filter(supersedes=OuterRef("pk"))), withdraws=False)
    decisions = labels.standing().filter(role=Source.CURATOR)
    return _gathered(book, kind, (last.exclude(role=Source.CURATOR) | decisions).order_by("id"))


def _gathered(book: Book, kind: str, labels: LabelQuerySet) -> list[Ballot]:
    own = labels.filter(book=book, kind=kind).prefetch_related("user", "assignment")
    gather = _on_turns if kind == Label.Kind.SPEAKER else _on_characters
    return sorted(gather(book, own, stored_merges(book)), key=lambda ballot: ballot.place)


def ballot_on(about: Turn | Entity, user: User) -> Ballot | None:
    """On a turn's speaker or a character's gender, as far as this person may compare it."""
    kind, labels = Label.Kind.GENDER, comparable(user)
    if isinstance(about, Turn):
        kind, labels = Label.Kind.SPEAKER, labels.overlapping(about.span)
    return next((one for one in ballots(about.book, kind, labels) if one.subject == about.pk), None)


def _on_turns(book: Book, labels: Iterable[Label], merges: Merges) -> list[Ballot]:
    turns = list(book.turns.values_list("pk", "start_char", "end_char"))
    found = by_turn(labels, [Span(start, end) for _, start, end in turns])
    return [Ballot(turns[at][0], turns[at][1], votes, merges) for at, votes in found.items()]


def _on_characters(book: Book, labels: Iterable[Label], merges: Merges) -> list[Ballot]:
    found = defaultdict(list)
    for label in labels:
        if label.entity_id:
            found[merges.get(label.entity_id, label.entity_id)].append(label)
    return [Ballot(entity, entity, votes, merges) for entity, votes in found.items()]
