"""Save what an annotator changes in the reader. Each reply is a notice that offers Undo."""

from collections.abc import Callable

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotations.actions import spans
from annotations.actions.cast import label_gender
from annotations.actions.changing import require
from annotations.actions.speakers import label_speaker
from annotations.actions.undo import undo
from annotations.admin.access import signed_in
from annotations.admin.naming import chosen_entity, chosen_speaker
from annotations.labelling.known import known_character
from annotations.labelling.names import UnclearNameError
from annotations.models import Book, Edit, Label
from annotations.reviewing.undoing import outcome_of
from narrdb.reader.editors import span_in
from narrdb.web.picking import offer_names
from narrdb.web.rendering import View, whole_number

Change = Callable[[Book, QueryDict, User], Label]


def saving(change: Change) -> View:
    @require_POST
    def save(request: HttpRequest, slug: str) -> HttpResponse:
        user = signed_in(request)
        require(user, "add_label")
        book = get_object_or_404(Book, slug=slug)
        try:
            label = change(book, request.POST, user)
        except UnclearNameError as unclear:
            return offer_names(request, unclear, "name-choices")
        return _saved(request, book, label.edit)

    return save


def speaker(book: Book, fields: QueryDict, user: User) -> Label:
    span, chosen = span_in(book, fields), chosen_speaker(book, user, fields.get("name", ""), fields)
    return label_speaker(book, span, chosen, user=user, must_exist=True)


def mention(book: Book, fields: QueryDict, user: User) -> Label:
    is_named = not fields.keys().isdisjoint(("name", "entity", "add"))
    entity = chosen_entity(book, user, fields.get("name", ""), fields) if is_named else None
    kind = fields.get("type", "")
    return spans.label_mention(book, span_in(book, fields), user=user, kind=kind, entity=entity)


def gender(book: Book, fields: QueryDict, user: User) -> Label:
    character = known_character(book, whole_number(fields.get("entity")), user)
    return label_gender(character, fields.get("gender", ""), user=user)


def add(book: Book, fields: QueryDict, user: User) -> Label:
    return spans.add_quotation(book, span_in(book, fields), user=user)


def move(book: Book, fields: QueryDict, user: User) -> Label:
    old, new = span_in(book, fields, "old_"), span_in(book, fields)
    return spans.move_quotation(book, old, new, user=user)


def remove(book: Book, fields: QueryDict, user: User) -> Label:
    return spans.remove_quotation(book, span_in(book, fields), user=user)


def split(book: Book, fields: QueryDict, user: User) -> Label:
    return spans.split_turn(book, span_in(book, fields), user=user)


@require_POST
def take_back(request: HttpRequest, slug: str, edit_id: int) -> HttpResponse:
    user = signed_in(request)
    edit = get_object_or_404(Edit.objects.visible_to(user), book__slug=slug, pk=edit_id)
    return _saved(request, edit.book, undo(edit, user=user))


def _saved(request: HttpRequest, book: Book, edit: Edit) -> HttpResponse:
    context = {"book": book, "edit": edit, "outcome": outcome_of(edit, signed_in(request))}
    response = render(request, "pages/reader/saved.html", context)
    response["HX-Trigger-After-Swap"] = "reader-saved"
    return response
