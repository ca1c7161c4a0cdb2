"""Detect a file's format and choose its reader, then tell prose, plays and screenplays apart."""

import re
from dataclasses import replace
from pathlib import Path

from analysis.readers.archives import Archive, Package, is_zip
from analysis.readers.decoding import DecodeError, decode, parse_xml, tag_of
from analysis.readers.document import FORMS, PLAY, PROSE, SCREENPLAY, Document, FormatError
from analysis.readers.gutenberg import has_gutenberg_boilerplate
from analysis.readers.markup import docx, epub
from analysis.readers.markup.html import read_html
from analysis.readers.markup.markdown import read_markdown
from analysis.readers.markup.tei import read_tei
from analysis.readers.pdf import read_pdf
from analysis.readers.plain_text import read_plain_text
from analysis.readers.plays.plain import read_play
from analysis.readers.screenplays.final_draft import read_final_draft
from analysis.readers.screenplays.fountain import read_fountain
from analysis.readers.screenplays.plain import read_screenplay
from analysis.readers.works import with_works

# These are text, so only the name tells them from a book.
_TEXT_SUFFIXES = {
    ".csv": "a spreadsheet", ".tsv": "a spreadsheet", ".json": "a JSON file",
    ".jsonl": "a JSON file", ".ipynb": "a JSON file", ".css": "a style sheet",
}  # fmt: skip

# These endings promise a structure, so a little text under one is a failed download.
_ZIP_SUFFIXES = {
    ".epub": "an EPUB", ".docx": "a Word document", ".zip": "a zip archive",
    ".odt": "an OpenDocument file", ".xlsx": "a spreadsheet",
}  # fmt: skip
_PROMISED = _ZIP_SUFFIXES | {
    ".xml": "XML", ".tei": "TEI", ".fdx": "a Final Draft script", ".pdf": "a PDF",
    ".mobi": "a Kindle book", ".azw3": "a Kindle book", ".rtf": "an RTF document",
    ".doc": "a Word document",
}  # fmt: skip
# More than a server's error or login page has, and less than a misnamed story.
_FEWEST_WORDS = 1_000

# Room for a long comment or document type before the root element.
_OPENING = 8_192
_FIRST_TAG = re.compile(
    r"\s*+(?:<\?[^>]*+>\s*+|<!--.*?-->\s*+)*+<(?:!doctype\s+)?([\w:.]+)", re.IGNORECASE | re.DOTALL
)
_HTML_TAG = re.compile(r"</?(?:html|head|body|p|div|h[1-6]|pre|br)(?:\s[^<>]*+)?/?>", re.IGNORECASE)
_HTML_ROOTS = {"html", "head", "body", "meta", "title"}
_XML_ROOTS = {"tei", "tei.2", "teicorpus", "finaldraft", "rdf"}

_TITLE_PAGE = re.compile(r"\s*+(?:title|credit|authors?|source|draft date|contact):", re.IGNORECASE)
# A novel may be given a `Title:` line too, so a script must also show a scene heading.
_SCENE = re.compile(r"^(?:(?:INT|EXT|EST|I/E)[./ ]|\.[A-Z]{2}|FADE IN)", re.MULTILINE)

_ADVICE = "save it as plain text, EPUB or DOCX."

_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1024}%PDF-")
_SIGNATURES = {
    "a Kindle book": re.compile(rb".{60}(?:BOOKMOBI|TEXtREAd)", re.DOTALL),
    "an RTF document": re.compile(rb"\{\\rtf"),
    "an old Word or Excel file": re.compile(rb"\xd0\xcf\x11\xe0"),
}
_OTHER_ARCHIVE = re.compile(
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]", re.DOTALL
)
# Office wraps an encrypted document in its old format, as a stream of this name.
_ENCRYPTED_OFFICE = "EncryptedPackage".encode("utf-16-le")


def read_any(name: str, data: bytes, *, form: str, fallback_title: str) -> Document:
    """The document in the bytes, as `form` or else as the form that it seems to have."""
    _refuse_unreadable(data)
    if is_zip(data):
        document = _read_package(Archive(data), fallback_title)
    elif _PDF.match(data):
        document = read_pdf(data, fallback_title=fallback_title)
    else:
        document = _read_text(Path(name).suffix.lower(), data, fallback_title)
    if not document.text.strip():
        raise FormatError("there is no text in this file; it may hold only pictures.")
    return _as_form(document, form)


def reread(text: str, *, form: str) -> Document:
    """A stored text as the given form, with the same offsets."""
    try:
        return with_works(_as_form(read_plain_text(text, fallback_title=""), form))
    except FormatError as error:
        cause = str(error)
        raise FormatError(cause[0].upper() + cause[1:]) from None


def _as_form(document: Document, form: str) -> Document:
    """The document as `form` or, if that is empty, as the form that it seems to have."""
    if form and form not in FORMS:
        raise FormatError(f"“{form}” is not a form; choose one of {', '.join(FORMS)}.")
    if form == PROSE:
        return document if document.form == PROSE else replace(document, form=PROSE, script=None)
    if document.script is not None and (
        not form or (_has_speech(document) and document.form != PROSE)
    ):
        return replace(document, form=form or document.form)
    if not form:
        return read_screenplay(document) or read_play(document) or document
    prose = replace(document, form=PROSE, script=None)
    script = read_play(prose, forced=True) if form == PLAY else _as_screenplay(prose)
    if script is None or not _has_speech(script):
        raise FormatError(f"no speeches were found, so this is no {form}; read it as prose.")
    return script


def _refuse_unreadable(data: bytes) -> None:
    """Raise an error that names the format, if its first bytes show one that has no reader."""
    if _OTHER_ARCHIVE.match(data):
        raise FormatError("this is an archive of a kind other than zip; unpack it first.")
    for kind, signature in _SIGNATURES.items():
        if not signature.match(data):
            continue
        if _ENCRYPTED_OFFICE in data:
            raise FormatError("this document is protected by a password; save it without one.")
        raise FormatError(f"this is {kind}, which narrdb cannot read; {_ADVICE}")


def _read_package(archive: Archive, title: str) -> Document:
    package = Package(archive)
    if epub.CONTAINER in package:
        return epub.read_epub(package, fallback_title=title)
    if part := docx.main_part(package):
        return docx.read_docx(package, part, fallback_title=title)
    if "xl/workbook.xml" in package:
        raise FormatError("this is a spreadsheet, not a book.")
    if archive.is_book:
        raise FormatError(
            f"this is an office file or a damaged EPUB that narrdb cannot read; {_ADVICE}"
        )
    raise FormatError("this is a zip archive, not one book; unpack it, or name it with .zip.")


def _read_text(suffix: str, data: bytes, title: str) -> Document:
    opening = _opening(data)
    first_tag = _FIRST_TAG.match(opening)
    root = first_tag[1].lower().rpartition(":")[2] if first_tag else ""
    named_xml = suffix in (".xml", ".tei", ".fdx") and opening.startswith("<")
    if root not in _HTML_ROOTS and (root in _XML_ROOTS or named_xml or opening.startswith("<?xml")):
        return _read_xml(data, title)
    if kind := _TEXT_SUFFIXES.get(suffix):
        raise FormatError(f"this is {kind}, not a book.")
    text = _decoded(suffix, data)
    document = _read_decoded(suffix, text, opening, root, title)
    is_xhtml = suffix == ".xml" and root == "html"
    if suffix in _PROMISED and not is_xhtml and not _is_clearly_a_book(text, document):
        raise FormatError(
            f"this is named as {_PROMISED[suffix]}, but holds only a short text or web page; "
            "fetch it again, or end its name in .txt or .html if that is the book."
        )
    return document


def _read_decoded(suffix: str, text: str, opening: str, root: str, title: str) -> Document:
    if root in _HTML_ROOTS:
        return read_html(text, fallback_title=title)
    if suffix in (".md", ".markdown", ".mdown"):
        return read_markdown(text, fallback_title=title)
    if suffix in (".fountain", ".spmd") or _has_fountain_title_page(text):
        return read_fountain(text, fallback_title=title)
    named_html = suffix in (".htm", ".html", ".xhtml")
    if (named_html and _HTML_TAG.search(text)) or _HTML_TAG.match(opening):
        return read_html(text, fallback_title=title)
    return read_plain_text(text, fallback_title=title)


def _opening(data: bytes) -> str:
    """Without its zero bytes, markup in UTF-16 looks as it does in UTF-8."""
    return (
        data[:_OPENING].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").decode("latin-1")
    )


def _decoded(suffix: str, data: bytes) -> str:
    try:
        text = decode(data)
    except DecodeError:
        if suffix in _ZIP_SUFFIXES:
            raise FormatError(
                f"this {suffix} file is damaged or encrypted; fetch it again."
            ) from None
        raise
    if not text.strip():
        raise FormatError("the file is empty" + (" but for white space." if text else "."))
    return text


def _is_clearly_a_book(text: str, document: Document) -> bool:
    return _has_fountain_title_page(text) or len(document.text.split()) >= _FEWEST_WORDS


def _has_fountain_title_page(text: str) -> bool:
    opens_as_script = _TITLE_PAGE.match(text) and _SCENE.search(text, 0, _OPENING)
    return bool(opens_as_script) and not has_gutenberg_boilerplate(text)


def _read_xml(data: bytes, title: str) -> Document:
    root = parse_xml(data)
    match tag_of(root):
        case "TEI" | "TEI.2":
            return read_tei(root, fallback_title=title)
        case "FinalDraft":
            return read_final_draft(root, fallback_title=title)
        case "html":
            return read_html(decode(data), fallback_title=title)
        case "teiCorpus":
            raise FormatError("this TEI corpus holds many texts; save each as a file of its own.")
        case other:
            raise FormatError(f"this XML is neither TEI nor Final Draft: its root is “{other}”.")


def _as_screenplay(document: Document) -> Document | None:
    """A stored text has no suffix, so its layout alone must tell Fountain from a typed script."""
    if typed := read_screenplay(document):
        return typed
    fountain = read_fountain(document.text, fallback_title=document.title)
    if _has_speech(fountain) and not has_gutenberg_boilerplate(document.text):
        return replace(
            document,
            form=SCREENPLAY,
            body=fountain.body,
            sections=fountain.sections,
            script=fountain.script,
            skipped=(),
        )
    return read_screenplay(document, forced=True)


def _has_speech(document: Document) -> bool:
    return document.script is not None and bool(document.script.speeches)
