"""Read the passages that a ranking names."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Substr

from annotations.models import BookText, Chunk, Section, TurnVector
from narrdb.search.phrases import Cut
from narrdb.search.rankings import Ranking


@dataclass(frozen=True)
class Passage:
    book: str
    title: str
    author: str
    year: int | None
    language: str
    section: str | None  # the title of the chapter or scene in which it starts
    progress: float
    position: int  # of the chunk or the turn
    start_char: int
    end_char: int
    text: str
    speaker: str | None  # of a turn
    score: float


def passages(ranking: Ranking, *, in_turns: bool) -> list[Passage]:
    return list(_by_key(ranking, in_turns).values())


def joined(cuts: Sequence[Cut]) -> list[Passage]:
    """Each pair of chunks as one passage, with a score of 0."""
    found = _by_key([(cut.first, 0.0) for cut in cuts], in_turns=False)
    ends = dict(Chunk.objects.filter(pk__in=[c.second for c in cuts]).values_list("pk", "end_char"))
    return [
        _extended(found[cut.first], ends[cut.second])
        for cut in cuts
        if cut.first in found and cut.second in ends
    ]


def _extended(passage: Passage, end: int) -> Passage:
    part = Substr("text", passage.start_char + 1, end - passage.start_char)
    texts = BookText.objects.filter(book__slug=passage.book).values_list(part, flat=True)
    return replace(passage, end_char=end, text=texts.first() or passage.text)


def _by_key(ranking: Ranking, in_turns: bool) -> dict[int, Passage]:
    rows: QuerySet[Any]
    if in_turns:
        rows = TurnVector.objects.annotate(
            position=F("turn__position"), speaker=F("turn__speaker__name")
        )
    else:
        rows = Chunk.objects.order_by().annotate(speaker=Value(None, TextField()))
    around = Section.objects.filter(
        book=OuterRef("book"),
        start_char__lte=OuterRef("start_char"),
        end_char__gt=OuterRef("start_char"),
    )
    scores = dict(ranking)
    rows = rows.filter(pk__in=scores).annotate(section=Subquery(around.values("title")[:1]))
    of_book = ("book__slug", "book__title", "book__author", "book__year", "book__language")
    own = (field.name for field in fields(Passage)[len(of_book) : -1])
    found: dict[int, list[Any]] = {
        key: values for key, *values in rows.values_list("pk", *of_book, *own)
    }
    # A book may have been deleted since.
    return {key: Passage(*found[key] + [score]) for key, score in ranking if key in found}
