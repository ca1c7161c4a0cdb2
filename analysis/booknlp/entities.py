"""The `.entities` file: a row for each mention."""

from itertools import count
from typing import NamedTuple

from analysis.booknlp.annotated import NARRATOR, Annotated, Reference
from analysis.document.spans import Span
from analysis.document.words import Words

COLUMNS = ("COREF", "start_token", "end_token", "prop", "cat", "text")
_PROPS = {"name": "PROP", "noun": "NOM", "pronoun": "PRON"}
_CATEGORIES = ("PER", "FAC", "GPE", "LOC", "VEH", "ORG")


class EntityRow(NamedTuple):
    coref: int
    first: int
    last: int  # inclusive
    prop: str
    cat: str
    text: str


def entity_rows(book: Annotated) -> list[tuple[EntityRow, Reference]]:
    """Every mention needs an id, so one that means nobody known gets an id of its own."""
    known = [*(one.entity or NARRATOR for one in book.mentions), *(one.id for one in book.people)]
    spare = count(max(known, default=NARRATOR) + 1)
    rows = []
    for one in book.mentions:
        tokens = tokens_of(book.words, one.span)
        if tokens and one.type in _CATEGORIES:
            coref = next(spare) if one.entity is None else one.entity
            text = spaced(book.words, tokens)
            row = EntityRow(coref, tokens[0], tokens[-1], _PROPS[one.form], one.type, text)
            rows.append((row, one))
    return rows


def tokens_of(words: Words, span: Span) -> range:
    """Those that it touches."""
    # A key of another type would have NumPy convert the whole array at every search.
    start, end = map(words.starts.dtype.type, span)
    return range(words.ends.searchsorted(start, side="right"), words.starts.searchsorted(end))


def spaced(words: Words, tokens: range) -> str:
    return " ".join(words.forms[tokens.start : tokens.stop])
