"""Merge several characters, or label their type or gender, after a preview."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from analysis.document.names import distinct
from analysis.errors import UserError
from annotations.admin.base import signed_in
from annotations.in_force.visibility import known_character
from annotations.kinds.gender import check_gender, label_genders
from annotations.kinds.merge import merge_all
from annotations.kinds.type import check_type, label_types
from annotations.models import Book, Entity, Gender, Label, Mention, Quotation
from annotations.permissions import require
from narrdb.cast.pages import listed, stranded_turns, with_counts
from narrdb.web.receipts import to_receipt
from narrdb.web.rendering import render_page, whole_number

MOST_AT_ONCE = 500  # ten pages of the cast; the book is locked while they are labelled


def bulk_change(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the preview on GET, and make the change on POST."""
    book, user = get_object_or_404(Book, slug=slug), signed_in(request)
    require(user, "add_label")
    try:
        if request.method == "POST":
            return _save(book, request.POST, user)
        return _preview(request, book)
    except UserError as error:
        messages.error(request, f"Nothing was saved. {error}")
        return redirect("cast:cast", slug)


def _chosen(book: Book, form: QueryDict, user: User) -> list[Entity]:
    """Those ticked in the list, and the one named on a character's page."""
    ids = set(map(whole_number, form.getlist("id")))
    if name := form.get("with"):
        ids.add(known_character(book, name, user).pk)
    if not 0 < len(ids) <= MOST_AT_ONCE:
        raise UserError(f"Choose 1 to {MOST_AT_ONCE} characters.")
    chosen = list(with_counts(listed(book).filter(pk__in=ids)))
    if len(chosen) < len(ids):
        raise UserError("One of those has been merged or has left the cast; choose again.")
    return chosen


def _survivor(chosen: list[Entity], form: QueryDict) -> Entity:
    """Unless another is picked, the one who speaks most."""
    if len(chosen) < 2:
        raise UserError("Choose at least two different characters to merge.")
    return next((one for one in chosen if one.pk == whole_number(form.get("into"))), chosen[0])


def _save(book: Book, form: QueryDict, user: User) -> HttpResponse:
    chosen = _chosen(book, form, user)
    match form.get("change"):
        case "merge":
            edit = merge_all(chosen, _survivor(chosen, form), user=user)
        case "gender":
            edit = label_genders(book, chosen, form.get("gender", ""), user=user)
        case "type":
            edit = label_types(book, chosen, form.get("type", ""), user=user)
        case _:
            raise UserError("Choose something to change.")
    return to_receipt(reverse("cast:cast", args=(book.slug,)), edit)


def _preview(request: HttpRequest, book: Book) -> HttpResponse:
    form = request.GET
    chosen = _chosen(book, form, signed_in(request))
    match form.get("change"):
        case "merge":
            effects = _merge_effects(book, chosen, _survivor(chosen, form))
        case "gender":
            effects = _gender_effects(book, chosen, form.get("gender", ""))
        case "type":
            effects = _type_effects(book, chosen, form.get("type", ""))
        case _:
            raise UserError("Choose something to change.")
    return render_page(
        request,
        "pages/cast/change.html",
        "Check this change",
        book=book,
        tab="cast:cast",
        change=form["change"],
        chosen=chosen,
        **effects,
    )


def _merge_effects(book: Book, chosen: list[Entity], into: Entity) -> dict[str, Any]:
    absorbed = [one for one in chosen if one != into]
    names = [name for one in (into, *absorbed) for name in (one.name, *one.aliases)]
    genders = sorted({one.gender for one in chosen} - {Gender.UNKNOWN})
    return {
        "into": into,
        "touched": _touched(book, absorbed),
        "aliases": distinct(names)[1:],
        "clashing_genders": genders if len(genders) > 1 else [],
        "types_clash": len({one.type for one in chosen}) > 1,
    }


def _gender_effects(book: Book, chosen: list[Entity], gender: str) -> dict[str, Any]:
    check_gender(gender)
    return {
        "value": gender,
        "touched": _touched(book, chosen),
        "contradicted": [one for one in chosen if one.gender not in (gender, Gender.UNKNOWN)],
    }


def _type_effects(book: Book, chosen: list[Entity], kind: str) -> dict[str, Any]:
    check_type(kind)
    return {
        "value": kind,
        "type_name": Entity.Type(kind).label,
        "touched": _touched(book, chosen),
        "stranded": stranded_turns(chosen, kind),
    }


def _touched(book: Book, entities: list[Entity]) -> dict[str, int]:
    """Labels on those already merged into these count too."""
    group = book.entities.filter(
        Q(pk__in=[one.pk for one in entities]) | Q(merged_into__in=entities)
    )
    labels = Label.objects.counted().filter(Q(entity__in=group) | Q(value_entity__in=group))
    return {
        "Mentions": Mention.objects.filter(entity__in=entities).count(),
        "Quotations": Quotation.objects.filter(turn__speaker__in=entities).count(),
        "Public labels": labels.filter(book=book).count(),
        "Aliases": sum(len(one.aliases) for one in entities),
    }
