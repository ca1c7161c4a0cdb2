"""A book's cast: the whole list, with its narrator, and the short panel of its overview."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from analysis.errors import UserError
from annotations.admin.base import signed_in
from annotations.admin.forms import OneValueForm
from annotations.character_names import search_names
from annotations.compiled import count_of
from annotations.in_force.narrations import main_narrators
from annotations.in_force.sections import find_work, works_in
from annotations.in_force.visibility import known_character, with_blind_genders
from annotations.kinds.author_gender import label_author_gender
from annotations.kinds.gender import label_gender
from annotations.kinds.narrator import set_narrator
from annotations.labelling.kind import name_briefly
from annotations.metadata.descriptions import suggest_author_gender
from annotations.models import (
    Book,
    Character,
    Entity,
    Gender,
    Label,
    Mention,
    Quotation,
    Source,
    Turn,
    Work,
)
from annotations.permissions import require
from annotations.spelling import plain
from narrdb.web.receipts import receipt, to_receipt
from narrdb.web.rendering import announce_label, render_page, whole_number

_PANEL_PAGE = 12  # characters: a novel's principals

_HEADINGS = 0.01  # up to this share of a book may be titles and prefaces that nobody narrates
_PAGE = 50  # characters: everybody who speaks, in most novels
_SECTIONS = {
    "characters": ("Characters", ("PER",)),
    "places": ("Places", ("FAC", "GPE", "LOC")),
    "things": ("Other things", ("ORG", "VEH", "TIME")),
    "none": ("No character", ("NONE",)),
}


def listed(book: Book) -> QuerySet[Entity]:
    """Return the entities that are in the book's cast."""
    return book.entities.filter(is_listed=True)


def with_counts(entities: QuerySet[Entity], work: Book | None = None) -> QuerySet[Entity]:
    """Return the entities with their counts, in one work if given, those who speak most first."""
    mentions, quotations = Mention.objects.all(), Quotation.objects.all()
    if work:
        mentions, quotations = work.inside(mentions), work.inside(quotations)
    counted = entities.annotate(
        mention_count=count_of(mentions, "entity"),
        quotation_count=count_of(quotations, "turn__speaker"),
    )
    return counted.order_by("-quotation_count", "-mention_count", "name")


def stranded_turns(entities: Sequence[Entity], kind: str) -> int:
    """Count the turns that would keep a speaker who is no person, given that type."""
    given = Turn.objects.filter(speaker__in=entities).exclude(source__in=Source.predicted())
    return 0 if kind == Entity.Type.PER else given.count()


def cast_panel(book: Book, query: QueryDict, user: User) -> dict[str, Any]:
    """Return the context of the overview's panel of characters."""
    page = Paginator(_characters(book), _PANEL_PAGE).get_page(query.get("cast"))
    return {"cast": page, "cast_rows": with_blind_genders(book, list(page), user)}


def cast_fragment(request: HttpRequest, slug: str) -> HttpResponse:
    """Render another page of that panel."""
    book = get_object_or_404(Book, slug=slug)
    panel = cast_panel(book, request.GET, signed_in(request))
    return render(request, "pages/book/cast.html", {"book": book, **panel})


def gender_editor(request: HttpRequest, slug: str, character_id: int) -> HttpResponse:
    """Render the editor on GET; on POST, the character's row with the label in force."""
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


def cast_page(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the cast; on POST, label the narrator or the author's gender."""
    book, user = get_object_or_404(Book, slug=slug), signed_in(request)
    if request.method == "POST":
        changed = "author_gender" if "author_gender" in request.POST else "narrator"
        try:
            _editors(book, _narrators(book), request.POST)[changed].check()
        except UserError as error:
            messages.error(request, f"Nothing was saved. {error}")
            return redirect(request.get_full_path())
        return to_receipt(request.get_full_path(), _label_book(book, request.POST, user).edit)
    everybody = list(listed(book).only("book", "name", "aliases", "type"))
    query = request.GET.get("q", "").strip()
    work = find_work(book, request.GET.get("work", ""))
    found = _in_work(search_names(query, everybody) if query else everybody, work)
    section = request.GET.get("section", "")
    section = section if section in _SECTIONS else "characters"
    page = Paginator(_rows(found, section, work), _PAGE).get_page(request.GET.get("page"))
    people = [one for one in everybody if one.type == Entity.Type.PER]
    narrators = _narrators(book)
    return render_page(
        request,
        "pages/cast/cast.html",
        f"Cast of {book.title}",
        book=book,
        tab="cast:cast",
        receipt=receipt(request, book),
        work=work,
        works=works_in([book]).get(book),
        section=section,
        sections=[
            (key, title, sum(one.type in types for one in found))
            for key, (title, types) in _SECTIONS.items()
        ],
        page=page,
        rows=with_blind_genders(book, list(page), user),
        people=sorted(people, key=lambda one: plain(one.name)),
        narrators=[(one, _first_narration(book, one)) for one in narrators],
        narrator=narrators[0] if len(narrators) == 1 else None,
        editors=_editors(book, narrators),
        genders=Gender,
        suggested_gender=suggest_author_gender(book),
        types=Entity.Type,
    )


def _characters(book: Book) -> QuerySet[Entity]:
    return with_counts(Character.objects.filter(book=book))


def _in_work(entities: list[Entity], work: Book) -> list[Entity]:
    if not isinstance(work, Work):
        return entities
    mentioned = work.inside(work.mentions.order_by()).values_list("entity", flat=True)
    present = {*mentioned, *work.inside(work.turns.order_by()).values_list("speaker", flat=True)}
    return [one for one in entities if one.pk in present]


def _rows(found: list[Entity], section: str, work: Book) -> QuerySet[Entity]:
    _, types = _SECTIONS[section]
    return with_counts(
        Entity.objects.filter(pk__in=[one.pk for one in found], type__in=types), work
    )


def _narrators(book: Book) -> list[Entity | None]:
    """None stands for nobody in the story, where only parts of the book have a narrator."""
    narrators = main_narrators(book)
    untold = book.narrations.filter(section_narrator=None).values_list("start_char", "end_char")
    share = sum(end - start for start, end in untold) / (book.body_end - book.body_start)
    is_in_part = narrators and share > _HEADINGS
    return [*narrators, None] if is_in_part else [*narrators]


def _first_narration(book: Book, narrator: Entity | None) -> int:
    own = book.narrations.filter(section_narrator=narrator).first()
    return own.start_char if own else book.body_start


def _editors(
    book: Book, narrators: list[Entity | None], data: QueryDict | None = None
) -> dict[str, OneValueForm]:
    chosen = " ".join(str(one.pk) if one else "nobody" for one in narrators) or "nobody"
    name = name_briefly([one for one in narrators if one])
    return {
        "narrator": OneValueForm("narrator", chosen, data, in_words=name),
        "author_gender": OneValueForm("author_gender", book.author_gender, data),
    }


def _label_book(book: Book, form: QueryDict, user: User) -> Label:
    if "author_gender" in form:
        return label_author_gender(book, form.get("author_gender", ""), user=user)
    if not (narrator := form.get("narrator")):
        raise UserError("Choose a narrator, or the author's gender.")
    meant = None if narrator == "nobody" else known_character(book, whole_number(narrator), user)
    return set_narrator(book, meant, user=user)
