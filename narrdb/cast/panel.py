"""A book's characters, and the labelling of their gender in place."""

from typing import Any

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from annotations.actions.cast import label_gender
from annotations.actions.changing import require
from annotations.admin.access import signed_in
from annotations.labelling.blind import with_blind_genders
from annotations.models import Book, Character, Entity, Gender
from narrdb.books.progress import announce_label
from narrdb.cast.members import with_counts

_PAGE = 12  # characters: a novel's principals


def cast_panel(book: Book, query: QueryDict, user: User) -> dict[str, Any]:
    page = Paginator(_characters(book), _PAGE).get_page(query.get("cast"))
    return {"cast": page, "cast_rows": with_blind_genders(book, list(page), user)}


def cast(request: HttpRequest, slug: str) -> HttpResponse:
    book = get_object_or_404(Book, slug=slug)
    panel = cast_panel(book, request.GET, signed_in(request))
    return render(request, "pages/book/cast.html", {"book": book, **panel})


def gender(request: HttpRequest, slug: str, character_id: int) -> HttpResponse:
    """The editor on GET; on POST, the character's row with the label in force."""
    user = signed_in(request)
    require(user, "add_label")
    book = get_object_or_404(Book, slug=slug)
    character = get_object_or_404(_characters(book), pk=character_id)
    is_saving = request.method == "POST"
    if is_saving:
        label_gender(character, request.POST.get("gender", ""), user=user)
        character.refresh_from_db()
    [(_, blind_gender)] = with_blind_genders(book, [character], user)
    context = {"book": book, "character": character, "blind_gender": blind_gender}
    if not is_saving:
        choice = {"genders": Gender, "current": blind_gender or character.gender}
        return render(request, "pages/book/gender_editor.html", context | choice)
    return announce_label(render(request, "pages/book/character.html", {**context, "saved": True}))


def _characters(book: Book) -> QuerySet[Entity]:
    return with_counts(Character.objects.filter(book=book))
