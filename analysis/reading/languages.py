"""The language of a book."""

from dataclasses import replace

from analysis.reading.document import Document


def with_language(document: Document, language: str) -> Document:
    return replace(document, language=language or document.language)
