"""The `.quotes` file: a row for each quotation, with its marks."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from analysis.booknlp.annotated import Annotated
from analysis.booknlp.entities import EntityRow, spaced, tokens_of
from analysis.document.words import Words

COLUMNS = tuple(
    "quote_start quote_end mention_start mention_end mention_phrase char_id quote".split()
)
_OPENING, _CLOSING = frozenset("\"'“‘«"), frozenset("\"'”’»")


def quote_rows(book: Annotated, entities: Sequence[EntityRow]) -> Iterator[tuple[object, ...]]:
    """The attributed mention is the speaker's nearest outside any speech, or None."""
    quotes = [
        (tokens, one.speaker)
        for one in book.quotations
        if (tokens := tokens_of(book.words, one.span))
    ]
    spoken = {token for tokens, _ in quotes for token in tokens}
    narrated: dict[int | None, list[EntityRow]] = defaultdict(list)
    for row in entities:
        if row.first not in spoken:
            narrated[row.coref].append(row)
    for bare, speaker in quotes:
        tokens = _with_marks(book.words, bare)
        tag = _nearest(narrated[speaker], tokens)
        mention = (tag.first, tag.last, tag.text) if tag else (None, None, None)
        yield tokens[0], tokens[-1], *mention, speaker, spaced(book.words, tokens)


def _with_marks(words: Words, tokens: range) -> range:
    def is_mark(token: int, marks: frozenset[str], beside: int) -> bool:
        is_there = 0 <= token < len(words) and words.forms[token] in marks
        return is_there and bool(words.paragraphs[token] == words.paragraphs[beside])

    start = tokens.start - is_mark(tokens.start - 1, _OPENING, tokens[0])
    return range(start, tokens.stop + is_mark(tokens.stop, _CLOSING, tokens[-1]))


def _nearest(mentions: list[EntityRow], tokens: range) -> EntityRow | None:
    index = bisect_left(mentions, tokens.start, key=lambda row: row.first)
    return min(
        mentions[max(index - 1, 0) : index + 1],
        key=lambda row: max(tokens.start - row.last, row.first - tokens[-1]),
        default=None,
    )
