"""A book's dialogue, a page at a time, and the labelling of its speakers in place."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotations.admin.base import signed_in
from annotations.admin.excerpts import Piece, in_context
from annotations.admin.speaker_form import SpeakerForm
from annotations.in_force.visibility import AnnotatorView
from annotations.kinds.speaker import label_speaker
from annotations.models import Book, Quotation, Section, Turn
from annotations.permissions import require
from annotations.review.speakers import ShownSpeaker, ShownSpeakers
from narrdb.web.rendering import announce_label, whole_number

PAGE = 20  # turns: a whole exchange, in a few screens
_REACH = 160  # characters of narration either side: room for a speech tag


@dataclass(frozen=True)
class Line:
    turn: Turn
    voice: ShownSpeaker
    pieces: list[Piece]
    chapter: Section | None


def dialogue_panel(book: Book, query: QueryDict, user: User) -> dict[str, Any]:
    """Return the context for the turns from the offset `at`, or else after `skip` turns."""
    total = book.turns.count()
    if "at" in query:
        at = whole_number(query.get("at"))
        # In the middle of a tale, the page opens at the speech inside it.
        later = Q(start_char__gte=at) | Q(end_char__gt=at, kind=Turn.Kind.SPEECH)
        skip = next(iter(book.turns.filter(later).values_list("position", flat=True)[:1]), total)
    else:
        skip = whole_number(query.get("skip"))
    if skip >= total:
        skip = max(0, total - PAGE)
    chapters = list(book.sections.all())
    lines = _lines(book, _turns(book)[skip : skip + PAGE], chapters, user)
    return {
        "dialogue": {
            "lines": lines,
            "chapters": chapters,
            "total": total,
            "skip": skip,
            "earlier": max(0, skip - PAGE),
            "through": skip + len(lines),
        }
    }


def dialogue(request: HttpRequest, slug: str) -> HttpResponse:
    """Render another page of that panel."""
    book = get_object_or_404(Book, slug=slug)
    panel = dialogue_panel(book, request.GET, signed_in(request))
    response = render(request, "pages/book/dialogue.html", {"book": book, **panel})
    # Reloading the page, or sharing its address, keeps the place.
    skip = panel["dialogue"]["skip"]
    place = f"?skip={skip}" if skip else ""
    response["HX-Replace-Url"] = reverse("pages:book", args=[slug]) + place
    return response


def speaker(request: HttpRequest, slug: str, turn_id: int) -> HttpResponse:
    """Render the editor on GET or after a mistake; else the turn with the label in force."""
    user = signed_in(request)
    require(user, "add_label")
    quotation = Quotation.objects.filter(book__slug=slug, turn=turn_id).first()
    if quotation is None:
        raise Http404("This book has no such turn.")
    book = quotation.book
    posted = request.POST if request.method == "POST" else None
    form = SpeakerForm(posted, instance=quotation, user=user, auto_id=f"%s-{turn_id}")
    if not form.is_valid():
        context = {"book": book, "turn_id": turn_id, "form": form}
        response = render(request, "pages/book/speaker_editor.html", context)
        response["HX-Retarget"] = f"#speaker-editor-{turn_id}"
        response["HX-Reswap"] = "innerHTML"
        return response
    label_speaker(book, quotation.span, form.chosen, user=user, must_exist=True)
    (line,) = _lines(book, [get_object_or_404(_turns(book), pk=turn_id)], [], user)
    saved = {"book": book, "line": line, "saved": True}
    return announce_label(render(request, "pages/book/turn.html", saved))


def _turns(book: Book) -> QuerySet[Turn]:
    return book.turns.prefetch_related("quotations")


def _lines(
    book: Book, turns: Iterable[Turn], chapters: Sequence[Section], user: User
) -> list[Line]:
    shown = list(turns)
    voices = ShownSpeakers(AnnotatorView(book, user), shown)
    starts = [chapter.start_char for chapter in chapters]
    headings = [None, *chapters]
    excerpts = in_context(book, shown, reach=_REACH, own_paragraph=True)
    return [
        Line(
            turn, voices.for_reading(turn), pieces, headings[bisect_right(starts, turn.start_char)]
        )
        for turn, pieces in zip(shown, excerpts, strict=True)
    ]
