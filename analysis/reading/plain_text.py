"""The reader for plain text."""

from analysis.reading.document import Document
from analysis.spans import Span


def read_plain_text(text: str, *, fallback_title: str) -> Document:
    return Document(text, Span(0, len(text)), (), fallback_title, "", "", ())
