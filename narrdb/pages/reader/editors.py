"""The forms that open beside a turn or a mention."""

from collections import Counter
from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from analysis.errors import UserError
from analysis.spans import Span
from annotations.actions.changing import require
from annotations.actions.spans import check_span, glimpse
from annotations.admin.access import signed_in
from annotations.models import Answer, Book, Entity
from narrdb.pages.reader.voices import Voice, known_to, references_in, voices_in
from narrdb.pages.rendering import whole_number

_CANDIDATES = 6  # as many as can be taken in at a glance
_NEARBY = 3000  # characters either side: about a scene


def turn_editor(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    require(user, "add_label")
    book = get_object_or_404(Book, slug=slug)
    span = span_in(book, request.GET)
    voices = voices_in(book, _round(span), user)
    voice = next((one for one in voices if any(map(span.overlap, one.speech))), None)
    if voice is None:
        raise UserError("There is no quotation at that place; reload the page.")
    people = [one for one in known_to(book, user) if one.type == Entity.Type.PER]
    context = {
        "book": book,
        "voice": voice,
        "span": next(filter(span.overlap, voice.speech)),
        "stretches": [(one.span, glimpse(one.text)) for one in voice.turn.quotations.all()],
        "candidates": _likely_speakers(voice, voices, people),
        "cast": people,
        "answers": Answer.choices,
    }
    return render(request, "pages/reader/turn_editor.html", context)


def mention_editor(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    require(user, "add_label")
    book = get_object_or_404(Book, slug=slug)
    span = span_in(book, request.GET)
    nearby = references_in(book, _round(span), user)
    reference = next((one for one in nearby if one.span == span), None)
    if reference is None:
        raise UserError("There is no mention at that place; reload the page.")
    cast = {one.name: one for one in known_to(book, user)}
    counts = Counter(one.name for one in nearby if one.type == reference.type)
    names = dict.fromkeys([reference.name, *(name for name, _ in counts.most_common())])
    touching = book.mentions.filter(start_char__lt=span.end, end_char__gt=span.start)
    words = {one.span: glimpse(one.text) for one in touching}
    context = {
        "book": book,
        "span": span,
        "reference": reference,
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


def _round(span: Span) -> Span:
    return Span(span.start - _NEARBY, span.end + _NEARBY)


def _likely_speakers(voice: Voice, voices: Sequence[Voice], cast: list[Entity]) -> list[Entity]:
    """The one shown, the model's choices, and then whoever speaks closest."""
    turn = voice.turn
    closest = sorted(voices, key=lambda other: abs(other.turn.position - turn.position))
    ids = [
        voice.speaker and voice.speaker.pk,
        turn.model_speaker_id,
        *(entity_id for entity_id, _ in turn.runners_up),
        *(other.speaker.pk for other in closest if other.speaker),
    ]
    by_id = {one.pk: one for one in cast}
    return [by_id[one] for one in dict.fromkeys(ids) if one in by_id][:_CANDIDATES]
