"""Inter-annotator agreement, and the grouping of labels by turn or character for it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef

from analysis.agreement.coefficients import Coefficient, cohen_kappas, krippendorff_alpha
from annotations.in_force.precedence import Merges, answer, decide, last_votes, stored_merges
from annotations.lookups import Levels
from annotations.models import Assignment, Book, Entity, Label, Source, Turn
from annotations.models.labels import LabelQuerySet

ADJUDICATED_KINDS = (Label.Kind.SPEAKER, Label.Kind.GENDER)


@dataclass(frozen=True)
class LabelledItem:
    """The standing labels on one turn or character, oldest first."""

    subject: int  # the id of the turn or of the character
    place: int  # by which items are ordered: a turn's offset, a character's id
    labels: list[Label]
    merges: Merges

    def answer(self, label: Label) -> int | str:
        return answer(label, self.merges)

    @property
    def votes(self) -> list[Label]:
        """The annotators' last labels. A curator sees these, and so is not independent."""
        return last_votes([label for label in self.labels if label.role != Source.CURATOR])

    @property
    def decision(self) -> Label | None:
        decision = decide(self.labels, self.merges)
        return decision.label if decision.source == Source.CURATOR else None

    @property
    def is_contested(self) -> bool:
        """Whether the annotators differ, even where a majority is in force."""
        return len({self.answer(vote) for vote in self.votes}) > 1

    @property
    def is_open(self) -> bool:
        return self.is_contested and not self.decision

    @property
    def hidden_by(self) -> set[Assignment]:
        """The open blind assignments that the labels belong to."""
        return {label.hidden_by for label in self.labels if label.hidden_by}


def comparable(user: User) -> LabelQuerySet:
    """Return the labels that this person may see compared with each other."""
    return Label.objects.all() if user.has_perm("annotations.curate") else Label.objects.public()


def labelled_items(book: Book, kind: str, labels: LabelQuerySet) -> list[LabelledItem]:
    """Return an item for each turn, or each character, that has any of these labels standing."""
    return _gathered(book, kind, labels.standing())


def blind_items(book: Book, kind: str, labels: LabelQuerySet) -> list[LabelledItem]:
    """Return items of the annotators' last blind answers, and the curators' standing ones.

    A blind answer stays even if its author has replaced it since seeing the others'.
    """
    blind = labels.filter(assignment__is_blind=True, edit__undone_by__isnull=True)
    last = blind.filter(~Exists(blind.filter(supersedes=OuterRef("pk"))), withdraws=False)
    decisions = labels.standing().filter(role=Source.CURATOR)
    return _gathered(book, kind, (last.exclude(role=Source.CURATOR) | decisions).order_by("id"))


def labelled_item(about: Turn | Entity, user: User) -> LabelledItem | None:
    """Return the labels on a turn's speaker or a character's gender that the user may compare."""
    kind, labels = Label.Kind.GENDER, comparable(user)
    if isinstance(about, Turn):
        kind, labels = Label.Kind.SPEAKER, labels.overlapping(about.span)
    return next(
        (one for one in labelled_items(about.book, kind, labels) if one.subject == about.pk), None
    )


@dataclass(frozen=True)
class Agreement:
    alpha: Coefficient
    kappas: dict[tuple[str, str], Coefficient]
    # For each annotator: how many of their answers a curator shares, of how many decided.
    upheld: dict[str, tuple[int, int]]
    only_blind: bool
    has_blind: bool
    undecided: int  # disagreements, blind or not, that wait for a curator


def agreement(book: Book, kind: str, labels: LabelQuerySet, chosen: str = "") -> Agreement:
    """Return Krippendorff's alpha, each pair's Cohen's kappa, and agreement with the curators.

    They are of blind labels alone wherever there are any, unless `chosen` is "all" or "blind".
    """
    every, blind = labelled_items(book, kind, labels), blind_items(book, kind, labels)
    has_blind = any(one.votes for one in blind)
    only_blind = chosen == "blind" or (has_blind and chosen != "all")
    used = sorted(blind if only_blind else every, key=lambda item: item.place)
    units = [{vote.user.username: one.answer(vote) for vote in one.votes} for one in used]
    matches = defaultdict(list)
    for item, unit in zip(used, units, strict=True):
        if decision := item.decision:
            for name, given in unit.items():
                matches[name].append(given == item.answer(decision))
    upheld = {name: (sum(matches[name]), len(matches[name])) for name in sorted(matches)}
    undecided = sum(one.is_open for one in every)
    return Agreement(
        krippendorff_alpha(units), cohen_kappas(units), upheld, only_blind, has_blind, undecided
    )


def _gathered(book: Book, kind: str, labels: LabelQuerySet) -> list[LabelledItem]:
    own = labels.filter(book=book, kind=kind).prefetch_related("user", "assignment")
    gather = _on_turns if kind == Label.Kind.SPEAKER else _on_characters
    return sorted(gather(book, own, stored_merges(book)), key=lambda item: item.place)


def _on_turns(book: Book, labels: Iterable[Label], merges: Merges) -> list[LabelledItem]:
    turns = list(book.turns.values_list("pk", *Turn.PLACE))
    found = Levels(turn[1:] for turn in turns).by_turn(labels)
    return [LabelledItem(turns[at][0], turns[at][1], votes, merges) for at, votes in found.items()]


def _on_characters(book: Book, labels: Iterable[Label], merges: Merges) -> list[LabelledItem]:
    found = defaultdict(list)
    for label in labels:
        if label.entity_id:
            found[merges.get(label.entity_id, label.entity_id)].append(label)
    return [LabelledItem(entity, entity, votes, merges) for entity, votes in found.items()]
