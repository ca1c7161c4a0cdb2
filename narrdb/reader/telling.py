"""Show and correct who narrates each paragraph, and where sections and works start."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.admin.base import signed_in
from annotations.admin.speaker_form import chosen_entity
from annotations.in_force.sections import section_at, work_started_by
from annotations.in_force.visibility import AnnotatorView, known_entities
from annotations.kinds import section, work
from annotations.kinds.narrator import NOBODY
from annotations.kinds.narrator_from import set_narrator_from
from annotations.kinds.recipient_from import set_recipient_from
from annotations.labelling.kind import quote_briefly
from annotations.lookups import speech_at
from annotations.models import Book, Entity, Label, Narration, Source
from annotations.permissions import require
from annotations.review.speakers import CANDIDATES, ShownSpeakers
from annotations.spelling import alphabetical
from narrdb.web.rendering import whole_number

_NEARBY = 10_000  # characters either side: about a chapter
_OPENING = 200  # characters, of which some may be white space
_SECTION_CHANGES: dict[str, Callable[..., Label]] = {
    "start_section": section.start_section,
    "rename_section": section.rename_section,
    "start_work": work.start_work,
}
_JOINS = {"join_section": section.join_section, "join_work": work.join_work}


@dataclass(frozen=True)
class ShownNarration:
    """A narration as one user may see it. A correction of it starts at `start`."""

    narration: Narration
    start: int
    narrator: Entity | None
    is_guess: bool

    @property
    def name(self) -> str:
        if self.narrator:
            return self.narrator.name
        return "somebody unknown" if self.narration.is_tale else NOBODY

    @property
    def is_change(self) -> bool:
        return self.start == self.narration.start_char


def shown_narrations(view: AnnotatorView, span: Span) -> list[ShownNarration]:
    """Return the narrations in a span. One from an earlier section starts with this one."""
    book = view.book
    rows = book.narrations.filter(start_char__lt=span.end, end_char__gt=span.start)
    chapter = book.sections.filter(start_char__lt=(span.start + span.end) / 2).last()
    earliest = min(chapter.start_char if chapter else 0, span.end)
    shown = []
    for row in rows.select_related("narrator", "recipient"):
        narrator, is_guess = row.narrator, row.source == Source.MODEL
        if (at := row.tale_start) is not None and (turn := speech_at(book, Span(at, at + 1))[0]):
            teller = ShownSpeakers(view, [turn]).for_reading(turn)
            narrator, is_guess = teller.character, teller.standing in ("guess", "disputed")
        start = earliest if row.start_char < earliest < row.end_char else row.start_char
        shown.append(ShownNarration(row, start, narrator, is_guess))
    return shown


def by_paragraph(
    shown: Sequence[ShownNarration], spans: Sequence[Span]
) -> list[ShownNarration | None]:
    """Return the narration that takes over in each paragraph, if any: that of its middle."""
    starts = [one.narration.start_char for one in shown]
    places = [bisect_right(starts, (span.start + span.end) // 2) - 1 for span in spans]
    return [
        shown[place] if place != before else None
        for before, place in zip([-1, *places], places, strict=False)
    ]


def telling_editor(request: HttpRequest, slug: str) -> HttpResponse:
    """Render the forms for the narrator or the recipient from an offset on, and for its section."""
    user = signed_in(request)
    require(user, "add_label")
    book = get_object_or_404(Book, slug=slug)
    at = _offset(book, request.GET)
    part = "recipient" if request.GET.get("part") == "recipient" else "narrator"
    chapter = section_at(book, at)
    context: dict[str, Any] = {
        "book": book,
        "at": at,
        "part": part,
        "words": quote_briefly(book.text[at : at + _OPENING]),
        "section": chapter,
        "work": work_started_by(chapter),
    }
    if book.body.covers(here := Span(at, at + 1)):
        shown = next(iter(shown_narrations(AnnotatorView(book, user), here)), None)
        current = shown and (shown.narrator if part == "narrator" else shown.narration.recipient)
        known = known_entities(book, user).filter(type=Entity.Type.PER)
        cast = {one.pk: one for one in known.order_by(alphabetical("name"))}
        likely = dict.fromkeys([current.pk if current else 0, *_likely(book, at)])
        context |= {
            "in_body": True,
            "narration": shown and shown.narration,
            "current": current,
            "candidates": [cast[pk] for pk in likely if pk in cast][: 2 * CANDIDATES],
            "cast": list(cast.values()),
        }
    return render(request, "pages/reader/telling_editor.html", context)


def save_narrator(book: Book, fields: QueryDict, user: User) -> Label:
    return set_narrator_from(book, _offset(book, fields), _chosen(book, fields, user), user=user)


def save_recipient(book: Book, fields: QueryDict, user: User) -> Label:
    return set_recipient_from(book, _offset(book, fields), _chosen(book, fields, user), user=user)


def save_section(book: Book, fields: QueryDict, user: User) -> Label:
    change, at = fields.get("change", ""), _offset(book, fields)
    if change in _JOINS:
        return _JOINS[change](book, at, user=user)
    if change not in _SECTION_CHANGES:
        raise UserError("Choose what to do with the section; reload the page.")
    return _SECTION_CHANGES[change](book, at, fields.get("title", ""), user=user)


def _likely(book: Book, at: int) -> list[int]:
    """The nearest narrators and recipients, and then those whom the text nearby names most.

    Somebody who narrates is seldom named in their own narration, so the main speakers follow.
    """
    rows = sorted(book.narrations.all(), key=lambda one: abs(one.start_char - at))
    telling = [one.narrator_id for one in rows if not one.is_tale]
    telling += [pk for one in rows for pk in (one.narrator_id, one.recipient_id)]
    near = book.mentions.filter(start_char__range=(at - _NEARBY, at + _NEARBY), type="PER")
    # The model's own guesses: in a blind assignment, other people's labels are not for showing.
    named = Counter(near.filter(form="name").values_list("model_entity", flat=True))
    speaking = Counter(book.turns.values_list("model_speaker", flat=True))
    rankings = [
        [pk for pk in dict.fromkeys(ranking) if pk]
        for ranking in (telling, dict(named.most_common()), dict(speaking.most_common()))
    ]
    first = [pk for ranking in rankings for pk in ranking[: CANDIDATES - 2]]
    return [*first, *(pk for ranking in rankings for pk in ranking)]


def _chosen(book: Book, fields: QueryDict, user: User) -> Entity | str | None:
    if "nobody" in fields:
        return None
    return chosen_entity(book, user, fields.get("name", ""), fields, type=Entity.Type.PER)


def _offset(book: Book, fields: QueryDict) -> int:
    given = fields.get("at", "")
    if not ((offset := whole_number(given)) or given == "0") or offset >= book.length:
        raise UserError(f"An offset is a whole number from 0 to {book.length - 1}.")
    return offset
