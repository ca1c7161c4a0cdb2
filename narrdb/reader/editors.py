"""The forms that open beside a turn or a mention."""

from collections import Counter
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.actions.changing import require
from annotations.actions.spans import check_span, glimpse
from annotations.actions.speakers import speech_at
from annotations.admin.access import signed_in
from annotations.labelling.blind import with_blind_genders
from annotations.labelling.known import known_entities
from annotations.models import Answer, Book, Entity, Gender
from annotations.nearby import turns_in
from annotations.reviewing.viewpoint import Viewpoint
from annotations.reviewing.voices import Voices
from annotations.spelling import alphabetical
from narrdb.reader.voices import references_in
from narrdb.web.rendering import whole_number

_CANDIDATES = 6  # as many as can be taken in at a glance
_NEARBY = 3000  # characters either side: about a scene


def turn_editor(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    require(user, "add_label")
    book = get_object_or_404(Book, slug=slug)
    span = span_in(book, request.GET)
    turn, quotations = speech_at(book, span)
    clicked = next((one for one in quotations if span.overlap(one.span)), None)
    if turn is None or clicked is None:
        raise UserError("There is no quotation at that place; reload the page.")
    voices = Voices(Viewpoint(book, user), turns_in(book, _round(span)))
    voice = voices.for_reading(turn)
    context = {
        "book": book,
        "turn": turn,
        "voice": voice,
        **_gender_choice(book, voice.character, user),
        "span": clicked.span,
        "stretches": [(one.span, glimpse(one.text)) for one in quotations],
        "candidates": voices.candidates(turn),
        "cast": known_entities(book, user)
        .filter(type=Entity.Type.PER)
        .order_by(alphabetical("name")),
        "answers": Answer.choices,
    }
    return render(request, "pages/reader/turn_editor.html", context)


def mention_editor(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    require(user, "add_label")
    book = get_object_or_404(Book, slug=slug)
    span = span_in(book, request.GET)
    nearby = references_in(Viewpoint(book, user), _round(span))
    reference = next((one for one in nearby if one.span == span), None)
    if reference is None:
        raise UserError("There is no mention at that place; reload the page.")
    known = known_entities(book, user).exclude(type=Entity.Type.NONE)
    cast = {one.name: one for one in known.order_by(alphabetical("name"))}
    counts = Counter(one.name for one in nearby if one.type == reference.type)
    names = dict.fromkeys([reference.name, *(name for name, _ in counts.most_common())])
    touching = book.mentions.filter(start_char__lt=span.end, end_char__gt=span.start)
    words = {one.span: glimpse(one.text) for one in touching}
    context = {
        "book": book,
        "span": span,
        "reference": reference,
        **_gender_choice(book, cast.get(reference.name or ""), user),
        "words": words.pop(span, ""),
        "nested": list(words.items()),
        "candidates": [cast[name] for name in names if name in cast][:_CANDIDATES],
        "cast": list(cast.values()),
        "types": [(kind, Entity.Type(kind).label) for kind in Entity.MENTION_TYPES],
    }
    return render(request, "pages/reader/mention_editor.html", context)


def span_in(book: Book, fields: QueryDict, prefix: str = "") -> Span:
    edges = [fields.get(prefix + edge, "") for edge in ("start", "end")]
    if not all(edge == "0" or whole_number(edge) for edge in edges):
        raise UserError("A span's start and end must be whole numbers.")
    span = Span(*map(whole_number, edges))
    check_span(book, span)
    return span


def _gender_choice(book: Book, character: Entity | None, user: User) -> dict[str, Any]:
    """Only for a person in the cast: a label would make public a name that was given blind."""
    if character and character.is_listed and character.type == Entity.Type.PER:
        return {"gendered": with_blind_genders(book, [character], user), "genders": Gender}
    return {}


def _round(span: Span) -> Span:
    return Span(span.start - _NEARBY, span.end + _NEARBY)
