"""Tell a person what is in force after an undo, which is not always what was there before."""

from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q
from django.utils.text import get_text_list

from analysis.document.names import fold, unique_name
from analysis.errors import UserError
from annotations.in_force.cast import CastLabels
from annotations.in_force.visibility import AnnotatorView
from annotations.kinds.concept import concepts
from annotations.labelling.kind import quote_briefly
from annotations.labelling.recording import put_in_force
from annotations.locks import changing
from annotations.lookups import speech_at
from annotations.models import Answer, Book, Edit, Entity, Label, Source
from annotations.models.labels import LabelQuerySet
from annotations.permissions import require


def undo(edit: Edit, *, user: User) -> Edit:
    """One's own, or for a curator anybody's. Undoing it a second time changes nothing."""
    require(user, "add_label" if edit.user_id == user.pk else "curate")
    if edit.undoes_id:
        raise UserError("An undo cannot be undone; make the change again instead.")
    book = edit.book
    with changing(book):
        undoing, is_new = book.edits.get_or_create(
            undoes=edit, defaults={"user": user, "summary": f"Undid: {edit.summary}"}
        )
        if is_new:
            put_in_force(book, list(edit.labels.select_related("value_entity")))
    return undoing


_DESCRIBED = 3  # labels of one edit: an import has thousands


@dataclass(frozen=True)
class UndoOutcome:
    """`is_restored` is false if a later change still stands or a name had to be numbered."""

    sentences: list[str]
    is_restored: bool


def undo_outcome(edit: Edit, user: User) -> UndoOutcome | None:
    """The present values of what an undo took back, as this user may see them; else None."""
    if edit.undoes is None:
        return None
    present = _Present(edit.undoes, user)
    undone = present.undone.select_related("assignment", "user")
    sentences = list(dict.fromkeys(map(present.describe, undone[:_DESCRIBED])))
    if (others := undone.count() - _DESCRIBED) > 0:
        sentences.append(f"Other labels taken back: {others:,}.")
    surprises = present.later_changes() + present.numbered_names()
    return UndoOutcome(surprises + sentences, is_restored=not surprises)


class _Present:
    """The values in force for the labels of one undone edit."""

    def __init__(self, edit: Edit, user: User) -> None:
        self.book, self.user = edit.book, user
        self.undone = edit.labels.visible_to(user).order_by("pk")
        self._viewpoint = AnnotatorView(self.book, user)

    def later_changes(self) -> list[str]:
        later = _rivals(self.undone).counted().filter(book=self.book)
        later = later.filter(pk__gt=self.undone.values("pk")[:1]).select_related("user")
        known = [one for one in later if one.user == self.user or not self._is_blind(one)]
        if not (people := sorted({one.user.username for one in known})):
            return []
        return [f"A later change by {get_text_list(list(people), 'and')} still stands."]

    def numbered_names(self) -> list[str]:
        on_cast = self.undone.filter(kind__in=Label.ON_THE_CAST, entity__isnull=False)
        concerned = {fold(self._wanted_name(pk)) for pk in on_cast.values_list("entity", flat=True)}
        if not concerned:
            return []
        listed = (
            (one, self._wanted_name(pk)) for pk, one in self._entities.items() if one.is_listed
        )
        return [
            f"Two characters have the name {wanted}, so one is now called {one}."
            for one, wanted in listed
            if one.name != wanted and fold(wanted) in concerned
        ]

    def describe(self, label: Label) -> str:
        if label.hidden_by or self._is_blind(label):
            return self._blind_answer(label)
        if not label.subject:
            return self._of_span(label)
        if label.kind == Label.Kind.ALIAS:
            owner = self._cast.alias_owners.get(label.subject)
            alias = quote_briefly(label.details["alias"])
            if owner:
                return f"{alias} means {self._entities[owner]}."
            return f"The model decides whom {alias} means."
        if label.entity_id:
            return self._of_entity(label.kind, self._entities[label.entity_id])
        return self._of_book(label.kind)

    def _of_entity(self, kind: str, entity: Entity) -> str:
        heir = self._entities[entity.merged_into_id or entity.pk]
        match kind:
            case Label.Kind.GENDER:
                return f"The gender of {heir} is {heir.gender}{self._guess(heir.gender_source)}."
            case _ if heir != entity:
                return f"{entity} is merged into {heir}."
            case Label.Kind.MERGE:
                return f"{entity} is separate again."
            case Label.Kind.NAME:
                return f"The name is {entity}."
            case Label.Kind.TYPE:
                return f"{entity} is marked as: {entity.get_type_display()}."
        return f"{entity} is {'still' if entity.is_listed else 'no longer'} in the cast."

    def _of_book(self, kind: str) -> str:
        if kind == Label.Kind.AUTHOR_GENDER:
            return f"The author's gender is {self.book.author_gender}."
        if kind == Label.Kind.CONCEPT:
            concept = concepts([self.book]).get(self.book.pk)
            return f"The story's concept is {concept or 'not labelled'}."
        narrators = (one for one in self._entities.values() if one.is_narrator and one.is_listed)
        guessed = "" if self._cast.narrator else self._guess(Source.MODEL)
        return f"The narrator is {next(narrators, 'nobody in the story')}{guessed}."

    def _of_span(self, label: Label) -> str:
        book, span = self.book, label.span
        words = quote_briefly(book.text[span.start : span.end])
        overlapping = Q(start_char__lt=span.end, end_char__gt=span.start)
        match label.kind:
            case Label.Kind.SPEAKER if turn := speech_at(book, span)[0]:
                speaker = Answer(turn.answer).label if turn.answer else turn.speaker or "unknown"
                return f"The speaker of {words} is: {speaker}{self._guess(turn.source)}."
            case Label.Kind.MENTION:
                mention = book.mentions.filter(start_char=span.start, end_char=span.end).first()
                if mention is None:
                    return f"{words} is not a mention."
                meant = mention.entity or f"a {Entity.Type(mention.type).label}"
                return f"{words} means {meant}{self._guess(mention.source)}."
            case Label.Kind.STRUCTURE:
                near = book.segments.filter(overlapping)
                if segment := max(near, key=lambda one: span.overlap(one.span), default=None):
                    return f"{words} is marked as: {segment.category}{self._guess(segment.source)}."
                return f"{words} is in no segment."
        quotations = list(book.quotations.filter(overlapping))
        if not quotations:
            return f"{words} is not marked as speech."
        turns = len({one.turn_id for one in quotations})
        speech = get_text_list([quote_briefly(one.text) for one in quotations], "and")
        return f"The speech there is {speech}, in {turns} turn{'s' if turns > 1 else ''}."

    def _blind_answer(self, label: Label) -> str:
        """Only its author's own labels, since the value in force would give other people's away."""
        own = _rivals(Label.objects.filter(pk=label.pk)).filter(book=self.book, user=label.user)
        if last := own.visible_to(self.user).standing().last():
            return f"The label of {label.user} there is: {last.value_entity or last.value}."
        return f"No label of {label.user} stands there."

    def _guess(self, source: str) -> str:
        """Until the rerun, a guess may still follow the label that was taken back."""
        if source != Source.MODEL:
            return ""
        is_settled = self.book.status == Book.Status.READY
        return " (a guess)" if is_settled else " (a guess, which the rerun may change)"

    def _is_blind(self, label: Label) -> bool:
        return label.kind in Label.JUDGEMENTS and self._viewpoint.is_blind_at(label.span)

    def _wanted_name(self, entity_id: int) -> str:
        """The name that the entity has unless another has taken it."""
        label = self._cast.names.get(entity_id)
        return unique_name(label.value if label else self._entities[entity_id].original_name, set())

    @cached_property
    def _cast(self) -> CastLabels:
        return CastLabels(self.book)

    @cached_property
    def _entities(self) -> dict[int, Entity]:
        return self.book.entities.in_bulk()


def _rivals(labels: LabelQuerySet) -> LabelQuerySet:
    """All labels, of any book, with the kind and the subject or place of one of these."""
    start, end = OuterRef("start_char"), OuterRef("end_char")
    same = (
        (Q(subject=OuterRef("subject")) & ~Q(subject=""))
        | Q(start_char=start, end_char=end)
        # Mentions nest, so two that overlap are different things.
        | (Q(start_char__lt=end, end_char__gt=start) & ~Q(kind=Label.Kind.MENTION))
    )
    return Label.objects.filter(Exists(labels.filter(same, kind=OuterRef("kind"))))
