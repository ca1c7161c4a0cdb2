from collections.abc import Sequence

from django.utils.text import Truncator

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.models import Book, Entity

_QUOTED_LENGTH = 40  # characters of a passage, by which the history recalls it


def quote_briefly(text: str) -> str:
    return f"“{Truncator(' '.join(text[: 4 * _QUOTED_LENGTH].split())).chars(_QUOTED_LENGTH)}”"


def check_span(book: Book, span: Span) -> None:
    if not 0 <= span.start < span.end <= book.length:
        raise UserError(f"A span must start before it ends, between 0 and {book.length}.")


_NAMED = 3  # characters of a bulk change whom its summary names: it must fit on a line


def name_briefly(characters: Sequence[Entity]) -> str:
    names = ", ".join(character.name for character in characters[:_NAMED])
    return f"{names} and {len(characters) - _NAMED} more" if characters[_NAMED:] else names
