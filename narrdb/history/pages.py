"""The page that lists a book's edits, newest first, and undoes them."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from annotations.actions.undo import undo
from annotations.admin.base import signed_in
from annotations.models import Book, Edit, Entity, Label
from annotations.models.team import IS_BLIND
from annotations.permissions import require
from narrdb.web.receipts import receipt, to_receipt
from narrdb.web.rendering import render_page, whole_number

_PAGE = 50  # edits: a few minutes of one person's reviewing
_UNDO = "undo"


@dataclass(frozen=True)
class Entry:
    """An undo has the `first` label of the edit that it takes back."""

    edit: Edit
    first: Label | None
    labels: int
    is_blind: bool
    may_undo: bool

    @property
    def character(self) -> Entity | None:
        """Whom it concerns, as they are now, if they are still in the cast."""
        named = (self.first.entity, self.first.value_entity) if self.first else ()
        present = (one.merged_into or one for one in named if one)
        return next((one for one in present if one.is_listed), None)


def history(request: HttpRequest, slug: str) -> HttpResponse:
    book, user = get_object_or_404(Book, slug=slug), signed_in(request)
    visible = Edit.objects.visible_to(user).filter(book=book)
    character_id = whole_number(request.GET.get("character"))
    character = book.entities.filter(is_listed=True, pk=character_id).first()
    edits = _filtered(visible, request.GET, character).select_related("user", "undone_by__user")
    page = Paginator(edits, _PAGE).get_page(request.GET.get("page"))
    return render_page(
        request,
        "pages/history/history.html",
        f"History of {book.title}",
        book=book,
        tab="history:history",
        receipt=receipt(request, book),
        page=page,
        entries=_entries(list(page), user),
        people=User.objects.filter(pk__in=visible.values("user")).order_by("username"),
        person=whole_number(request.GET.get("person")),
        kinds=[*Label.Kind.choices, (_UNDO, "Undo")],
        character=character,
    )


@require_POST
def undo_edit(request: HttpRequest, slug: str, edit_id: int) -> HttpResponse:
    user = signed_in(request)
    require(user, "add_label")
    edit = get_object_or_404(Edit.objects.visible_to(user), book__slug=slug, pk=edit_id)
    back = request.POST.get("next", "")
    if not url_has_allowed_host_and_scheme(back, allowed_hosts=None):
        back = reverse("history:history", args=(slug,))
    return to_receipt(back, undo(edit, user=user))


def _filtered(edits: QuerySet[Edit], query: QueryDict, character: Entity | None) -> QuerySet[Edit]:
    labels = Label.objects.filter(edit=OuterRef("pk"))
    if person := whole_number(query.get("person")):
        edits = edits.filter(user=person)
    if (kind := query.get("kind")) == _UNDO:
        edits = edits.filter(undoes__isnull=False)
    elif kind in Label.Kind.values:
        edits = edits.filter(Exists(labels.filter(kind=kind)))
    if character:
        group = [character, *character.merged.all()]
        edits = edits.filter(Exists(labels.filter(Q(entity__in=group) | Q(value_entity__in=group))))
    return edits


def _entries(edits: list[Edit], user: User) -> list[Entry]:
    """An import has thousands of labels, so only each edit's first is read."""
    labels = Label.objects.visible_to(user).filter(edit__in=[e.undoes_id or e.pk for e in edits])
    grouped = labels.order_by().values("edit")
    totals = grouped.annotate(first=Min("pk"), all=Count("pk"), blind=Count("pk", filter=IS_BLIND))
    by_edit = {total["edit"]: total for total in totals}
    related = Label.objects.select_related("entity__merged_into", "value_entity__merged_into")
    firsts = related.in_bulk([total["first"] for total in by_edit.values()])
    entries = []
    for edit in edits:
        total = by_edit.get(edit.undoes_id or edit.pk)
        permission = "add_label" if edit.user_id == user.pk else "curate"
        stands = not edit.undoes_id and not hasattr(edit, "undone_by")
        entries.append(
            Entry(
                edit,
                first=firsts[total["first"]] if total else None,
                labels=total["all"] if total else 0,
                is_blind=bool(total and total["blind"]),
                may_undo=stands and user.has_perm(f"annotations.{permission}"),
            )
        )
    return entries
