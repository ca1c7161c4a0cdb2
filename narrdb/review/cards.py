"""One turn in its conversation, with its candidates, as the page's script takes it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from analysis.document.spans import Span
from annotations.compiled import compiled, compiled_values
from annotations.models import Section, Turn
from annotations.reviewing.queues import Queue
from annotations.reviewing.voices import Voices
from narrdb.review.passage import Row, passage

_BEFORE, _AFTER = 4, 2  # turns: two rounds of an exchange and the reply, on one screen
_NEARBY = 12  # turns on either side whose speakers may be offered: about one scene
_SAME_SCENE = 3000  # characters of narration, two pages, beyond which a turn is no neighbour
_SAME_EXCHANGE = 600  # characters of narration, a paragraph, that an exchange goes on across


def card_for(queue: Queue, turn: Turn) -> dict[str, Any]:
    others = _between(queue.book.pk, turn.position - _NEARBY, turn.position + _NEARBY)
    nearby = sorted({turn, *others}, key=lambda one: one.start_char)
    voices = Voices(queue, nearby)
    place = nearby.index(turn)
    shown = _unbroken(nearby[max(0, place - _BEFORE) : place + _AFTER + 1], turn, _SAME_SCENE)
    exchange = [
        one
        for one in _unbroken(shown, turn, _SAME_EXCHANGE)
        if not queue.assignment or queue.assignment.span.overlap(one.span)
    ]
    rows = passage(queue.book, shown, whole=turn, within=_room(shown, nearby, queue.book.body))
    chances = voices.chances(turn)
    return {
        "start": turn.start_char,
        "chapter": next((title for (title,) in _chapter(queue.book.pk, turn.start_char)), ""),
        "rows": [_row(row, voices, exchange) for row in rows],
        "candidates": [
            {"speaker": one.pk, "name": one.name, "chance": chances.get(one)}
            for one in voices.candidates(turn)
        ],
    }


def _unbroken(turns: Sequence[Turn], turn: Turn, longest_gap: int) -> Sequence[Turn]:
    """The run of turns round this one that no longer stretch of narration interrupts."""
    place = turns.index(turn)
    cuts = [
        index
        for index in range(1, len(turns))
        if turns[index].start_char - turns[index - 1].end_char > longest_gap
    ]
    first = max((cut for cut in cuts if cut <= place), default=0)
    return turns[first : min((cut for cut in cuts if cut > place), default=len(turns))]


def _room(shown: Sequence[Turn], nearby: Sequence[Turn], body: Span) -> Span:
    """Up to the turns on either side, whose speech would otherwise pass for narration."""
    before = (one.end_char for one in nearby if one.position < shown[0].position)
    after = (one.start_char for one in nearby if one.position > shown[-1].position)
    return Span(max(before, default=body.start), min(after, default=body.end))


def _row(row: Row, voices: Voices, exchange: Sequence[Turn]) -> dict[str, Any]:
    if not (turn := row.turn):
        return {"pieces": row.pieces}
    voice = voices.of(turn)
    return {
        "pieces": row.pieces,
        "start": turn.start_char,
        "end": turn.end_char,
        "inExchange": turn in exchange,
        "revised": turn.revised if voice.standing == "guess" else 0,
        "voice": {
            "speaker": voice.character.pk if voice.character else voice.answer or None,
            "name": voice.name,
            "standing": voice.standing,
            "chance": voices.chances(turn).get(voice.character) if voice.character else None,
        },
    }


@compiled
def _between(book: Any, first: Any, last: Any) -> QuerySet[Turn]:
    return Turn.objects.filter(book=book, position__gte=first, position__lte=last)


@compiled_values
def _chapter(book: Any, offset: Any) -> QuerySet[Section, Any]:
    begun = Section.objects.filter(book=book, start_char__lte=offset)
    return begun.order_by("-position").values_list("title")[:1]
