"""The four files' contents."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain

from analysis.booknlp import entities, quotes, tokens
from analysis.booknlp.annotated import Annotated
from analysis.booknlp.characters import characters


def booknlp_files(book: Annotated) -> dict[str, str]:
    """By extension."""
    mentions = entities.entity_rows(book)
    rows = [row for row, _ in mentions]
    return {
        "tokens": _table(tokens.COLUMNS, tokens.token_rows(book.words, book.events)),
        "entities": _table(entities.COLUMNS, rows),
        "quotes": _table(quotes.COLUMNS, quotes.quote_rows(book, rows)),
        "book": json.dumps({"characters": characters(book, mentions)}),
    }


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """BookNLP quotes nothing, and no word holds a tab or a line end."""
    return "".join("\t".join(map(str, row)) + "\n" for row in chain([columns], rows))
