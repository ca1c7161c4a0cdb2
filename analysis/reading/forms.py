"""Tell prose, plays and screenplays apart in plain text."""

from analysis.reading.document import Document
from analysis.reading.plain_text import read_plain_text


def reread(text: str, *, form: str) -> Document:
    return read_plain_text(text, fallback_title="")
