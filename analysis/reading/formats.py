"""Telling the formats that have no reader from plain text, so that none is analysed as prose."""

import re
from pathlib import Path

from analysis.reading.decoding import decode
from analysis.reading.document import Document, FormatError
from analysis.reading.plain_text import read_plain_text

_BY_SUFFIX = {
    suffix: kind
    for kind, suffixes in {
        "a PDF": ".pdf",
        "an EPUB": ".epub",
        "a Kindle book": ".mobi .azw .azw3",
        "a word-processor document": ".doc .docx .odt .rtf .pages",
        "a web page": ".htm .html .xhtml",
        "an XML file": ".xml .rdf .tei .opf .fdx",
        "a spreadsheet": ".csv .tsv .xls .xlsx .ods",
        "a JSON file": ".json .jsonl .ipynb",
        "an archive": ".zip .gz .tgz .bz2 .xz .tar .7z",
    }.items()
    for suffix in suffixes.split()
}

_BY_OPENING = {
    "a PDF": re.compile(rb"%PDF-"),
    "an EPUB": re.compile(rb"PK\x03\x04.{0,60}application/epub", re.DOTALL),
    "a zip archive or an office document": re.compile(rb"PK\x03\x04"),
    "a word-processor document": re.compile(rb"\{\\rtf"),
    "a web page": re.compile(rb"<!doctype\s+html|<html[\s>]", re.IGNORECASE),
    "an XML file": re.compile(rb"<\?xml\s|<TEI[\s>]|<rdf:"),
}

# Room for a signature after some blank lines, at four bytes to a character.
_OPENING_BYTES = 1024
_MARKS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe \t\r\n"


def unread_format(name: str, data: bytes) -> str:
    """What to call the file's format in a refusal, or "" if it may be plain text."""
    if kind := _BY_SUFFIX.get(Path(name).suffix.lower()):
        return kind
    # Without its zero bytes, markup in UTF-16 looks as it does in UTF-8.
    opening = data[:_OPENING_BYTES].replace(b"\x00", b"").lstrip(_MARKS_AND_SPACE)
    return next((kind for kind, pattern in _BY_OPENING.items() if pattern.match(opening)), "")


def read_any(name: str, data: bytes, *, form: str, fallback_title: str) -> Document:
    if kind := unread_format(name, data):
        raise FormatError(f"this is {kind}, which narrdb cannot read as a book; use plain text.")
    text = decode(data)
    if not text.strip():
        raise FormatError("the file is empty" + (" but for white space." if text else "."))
    return read_plain_text(text, fallback_title=fallback_title)
