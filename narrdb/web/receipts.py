"""Tell a person what they have just saved, so that they can undo it on the spot."""

from dataclasses import dataclass

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from rest_framework.utils.urls import replace_query_param

from annotations.actions.undo import UndoOutcome, undo_outcome
from annotations.admin.base import signed_in
from annotations.in_force.cast import CastLabels
from annotations.in_force.precedence import follow
from annotations.models import Book, Edit, Label
from annotations.models.team import IS_BLIND
from narrdb.web.rendering import whole_number


@dataclass(frozen=True)
class Receipt:
    edit: Edit
    is_blind: bool
    is_overruled: bool
    outcome: UndoOutcome | None  # of an undo


def to_receipt(address: str, edit: Edit) -> HttpResponse:
    """The edit goes in the address, so that each browser tab keeps its own."""
    return HttpResponseRedirect(replace_query_param(address, "saved", edit.pk))


def receipt(request: HttpRequest, book: Book) -> Receipt | None:
    user = signed_in(request)
    # Pressing Undo on an old page leads to the undo that somebody else has made since.
    own = book.edits.visible_to(user).filter(Q(user=user) | Q(undoes__isnull=False), undone_by=None)
    edit = own.filter(pk=whole_number(request.GET.get("saved"))).first()
    if edit is None:
        return None
    counted = Label.objects.counted().filter(edit=edit).select_related("entity")
    cast = CastLabels(book)
    return Receipt(
        edit,
        is_blind=edit.labels.filter(IS_BLIND).exists(),
        is_overruled=not all(_holds(label, book, cast) for label in counted),
        outcome=undo_outcome(edit, user),
    )


def _holds(label: Label, book: Book, cast: CastLabels) -> bool:
    """Whether what a label says, unless of a turn, is the value in force."""
    named = follow(cast.merges, label.value_entity_id)
    entity = label.entity
    match label.kind:
        case Label.Kind.GENDER if entity:
            return cast.gender(cast.merges.get(entity.pk, entity.pk))[0] == label.value
        case Label.Kind.NAME if entity:
            return entity.name == label.value
        case Label.Kind.TYPE if entity:
            return entity.type == label.value
        case Label.Kind.MERGE:
            return follow(cast.merges, label.entity_id) == named
        case Label.Kind.ALIAS:
            return cast.alias_owners.get(label.subject) == named
        case Label.Kind.NARRATOR:
            return cast.narrator is not None and cast.narrator_id == named
        case Label.Kind.AUTHOR_GENDER:
            return book.author_gender == label.value
        case Label.Kind.STRUCTURE:
            rivals = book.segments.filter(start_char=label.span.start).exclude(category=label.value)
            return not rivals.exists()
    return True
