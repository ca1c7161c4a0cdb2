"""Read short stretches of a book without loading its text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from django.db.models.functions import Substr

from analysis.document.spans import Span
from annotations.models import Book, BookText, Turn

# PostgreSQL unpacks the text anew for each slice, so spans less than a few pages apart share one.
_NEAR = 5000
# A blank line, an indent, or a new line of speech after a finished sentence.
_PARAGRAPH_BREAK = re.compile(r"""\n\s|(?<=[.!?:”"’'])\n(?=[“"‘'])""")
# Within a paragraph, a line break is only where the file was wrapped.
_WRAP = re.compile(r"(?<=\S)[^\S\n]*\n(?=\S)")


@dataclass(frozen=True)
class Piece:
    text: str
    is_speech: bool = False


def unwrapped(pieces: Sequence[Piece]) -> list[Piece]:
    return [Piece(_WRAP.sub(" ", one.text), one.is_speech) for one in pieces]


def read_spans(book: Book, spans: Sequence[Span]) -> list[str]:
    """Return the text of each span, in one query. The spans are in reading order."""
    if not spans:
        return []
    slices = [spans[0]]
    homes = []
    for span in spans:
        if span.start - slices[-1].end > _NEAR:
            slices.append(span)
        slices[-1] = Span(slices[-1].start, max(slices[-1].end, span.end))
        homes.append(len(slices) - 1)
    columns = [Substr("text", start + 1, end - start) for start, end in slices]
    texts = BookText.objects.values_list(*columns).get(book=book)
    return [
        texts[home][span.start - slices[home].start : span.end - slices[home].start]
        for span, home in zip(spans, homes, strict=True)
    ]


def in_context(
    book: Book, turns: Sequence[Turn], *, reach: int, own_paragraph: bool = False
) -> list[list[Piece]]:
    """Return each turn as speech and narration, with up to `reach` characters on either side."""
    windows = [Span(max(0, turn.start_char - reach), turn.end_char + reach) for turn in turns]
    excerpts = []
    for turn, window, text in zip(turns, windows, read_spans(book, windows), strict=True):
        edges = [edge - window.start for speech in turn.quotations.all() for edge in speech.span]
        parts = [text[start:end] for start, end in pairwise([0, *edges, len(text)])]
        if window.start > 0:
            parts[0] = re.sub(r"^\S*\s+", "… ", parts[0])
        if window.end < book.length:
            parts[-1] = re.sub(r"\s+\S*$", " …", parts[-1])
        if own_paragraph:
            parts[0] = _PARAGRAPH_BREAK.split(parts[0])[-1]
            parts[-1] = _PARAGRAPH_BREAK.split(parts[-1])[0]
        excerpts.append([Piece(part, index % 2 == 1) for index, part in enumerate(parts)])
    return excerpts
