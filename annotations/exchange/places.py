"""What is at a span of a book, read once for a whole import."""

from bisect import bisect_left

from analysis.document.spans import Span, overlapping
from analysis.document.turns import Turn as Speech
from annotations.labelling.turns import grouped
from annotations.models import Book, Entity


class Turns:
    def __init__(self, book: Book) -> None:
        rows = book.quotations.values_list("turn", "start_char", "end_char")
        self._turns = list(grouped(list(rows)).values())
        self._spans = [turn.span for turn in self._turns]

    def at(self, span: Span) -> Speech | None:
        """The turn whose speech the span overlaps most."""
        return max(
            (self._turns[index] for index in overlapping(self._spans, span)),
            key=lambda turn: sum(map(span.overlap, turn.stretches)),
            default=None,
        )

    def add(self, span: Span) -> Speech:
        index = bisect_left(self._spans, span)
        self._spans.insert(index, span)
        self._turns.insert(index, Speech((span,)))
        return self._turns[index]


def mentioned(book: Book, span: Span) -> Entity | None:
    """A name somewhere inside a long span does not count: it must make up most of it."""
    mentions = book.mentions.filter(
        start_char__lt=span.end, end_char__gt=span.start, entity__type=Entity.Type.PER
    )
    best = max(
        mentions,
        key=lambda mention: (span.overlap(mention.span), mention.start_char - mention.end_char),
        default=None,
    )
    if best and 2 * span.overlap(best.span) > span.end - span.start:
        return best.entity
    return None
