"""Some turns and the narration round them, cut into rows that fit on a screen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from analysis.document.spans import Span, paragraphs
from annotations.models import Book, BookText, Quotation, Turn
from annotations.nearby import quotations_of

_REACH = 400  # characters before the first turn and after the last: enough to set the scene
# Of a longer stretch only the ends are shown, where the tags and the forms of address are.
_LONGEST = 360
_BOOKS_KEPT = 8  # a long novel takes 4 MB


@dataclass
class Row:
    """A turn with the rest of its paragraph, or narration. A piece is (text, is speech)."""

    turn: Turn | None
    pieces: list[tuple[str, bool]] = field(default_factory=list)


def passage(book: Book, turns: Sequence[Turn], *, whole: Turn, within: Span) -> list[Row]:
    """The turns are consecutive. `whole` is never abridged."""
    text, speech = _text(book.pk, book.digest), quotations_of(turns)
    start = max(within.start, turns[0].start_char - _REACH)
    end = min(within.end, turns[-1].end_char + _REACH)
    window = Span(min(start, turns[0].start_char), max(end, turns[-1].end_char))
    breaks = [paragraph.start for paragraph in paragraphs(text, window)[1:]]
    edges = [window.start, *(edge for turn in turns for edge in turn.span), window.end]
    rows: list[Row] = []
    for turn, gap_start, gap_end in zip([*turns, None], edges[::2], edges[1::2], strict=True):
        cuts = [gap_start, *(cut for cut in breaks if gap_start < cut <= gap_end), gap_end]
        parts = [text[left:right] for left, right in pairwise(cuts)]
        if not rows and gap_start > book.body_start:
            parts[0] = "… " + parts[0].partition(" ")[2]
        if not turn and gap_end < book.body_end:
            parts[-1] = parts[-1].rpartition(" ")[0] + " …"
        if rows and turn and len(parts) == 1:
            parts = _divided(parts[0])
        if rows:
            rows[-1].pieces.append((_abridged(parts.pop(0)), False))
        lead = parts.pop() if turn else ""
        narration = "\n".join(" ".join(part.split()) for part in parts).strip()
        if narration.strip("…"):
            rows.append(Row(None, [(_abridged(narration), False)]))
        if turn:
            spoken = _spoken(text, speech[turn.pk], turn == whole)
            rows.append(Row(turn, [(_abridged(lead), False), *spoken]))
    return rows


def _divided(gap: str) -> list[str]:
    """Between two turns of one paragraph, the second takes only its opening mark."""
    cut = max(gap.rfind(" "), gap.rfind("\n")) + 1
    return [gap[:cut], gap[cut:]]


def _spoken(text: str, quotations: list[Quotation], is_whole: bool) -> list[tuple[str, bool]]:
    edges = [edge for quotation in quotations for edge in quotation.span]
    parts = [text[start:end] for start, end in pairwise(edges)]
    return [(part if is_whole else _abridged(part), n % 2 == 0) for n, part in enumerate(parts)]


def _abridged(text: str) -> str:
    if len(text) <= _LONGEST:
        return text
    head, tail = text[: _LONGEST // 2], text[-_LONGEST // 2 :]
    return f"{head.rsplit(' ', 1)[0]} […] {tail.split(' ', 1)[-1]}"


@lru_cache(maxsize=_BOOKS_KEPT)
def _text(book_id: int, digest: str) -> str:
    """A text never changes, and PostgreSQL would unpack the whole novel for each slice."""
    return BookText.objects.values_list("text", flat=True).get(book=book_id, book__digest=digest)
