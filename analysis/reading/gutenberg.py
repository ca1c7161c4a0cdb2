"""What Project Gutenberg wraps round a book: its header, its credits and its licence."""

import re
from typing import NamedTuple

from analysis.spans import Span, trim

_FLAGS = re.IGNORECASE | re.MULTILINE
_NAME = r"(?:(?:the|this) )?(?:copyrighted )?project gutenberg"
# A long title wraps the marker on to a second line.
_START = re.compile(
    rf"^[ \t]{{0,9}}+\*{{3}} ?start of {_NAME}[^\n*]{{0,300}}(?:\n[^\n*]{{0,100}}\*{{3}}|\**)",
    _FLAGS,
)
_SMALL_PRINT_END = re.compile(r"^[ \t]{0,9}\*end[* ]the small print[^\n]{0,100}", _FLAGS)
_LAST_LINE = re.compile(
    rf"^[ \t*]{{0,20}}(?:(?:the )?end of {_NAME}|end of (?:the |this )?e-?text\b"
    r"|fin d[eu] (?:project|projet) gutenberg)",
    _FLAGS,
)
_END = re.compile(
    rf"{_LAST_LINE.pattern}|^[ *]{{0,20}}start(?:: full license|\*\*the small print)", _FLAGS
)
_BANNER = re.compile(
    r"^[\s*]{0,40}(?:the )?project gutenberg(?:['’]s)?(?: e-?(?:text|book))?(?: of|,)? "
    r"(?P<title>[^\n*]{1,200}?)(?:\.?\**\s{1,60}by (?P<author>[^\n*]{1,100})|\.?[ *]*$)",
    _FLAGS,
)
_BOILERPLATE = re.compile(
    r"\A[\W_]{0,20}(?:(?:this )?(?:e-?text|e-?book|file|text) (?:was )?)?"
    r"(?:(?:produced|prepared|scanned|digiti[sz]ed|transcribed|typed|proofread) (?:by|from|and) "
    r"|(?:original )?transcriber['’]?s?['’]? notes?\b|note du transcripteur)"
    r"|project gutenberg|gutenberg\.(?:org|net)|distributed proofread|pgdp\.net"
    r"|\A\(?(?:https?://|www\.)|\A.{0,40}\bvolunteers?(?:,? and [A-Z]|$)",
    re.IGNORECASE,
)
_NOTE_HEADING = re.compile(r"^[^\w\n]{0,40}transcriber['’]?s?['’]? notes?\b", _FLAGS)
_PARAGRAPH = re.compile(r"\S[^\n]*(?:\n[^\S\n]*+\S[^\n]*)*")

# Both the modern licence and the small print of the 1990s come to under 20,000 characters.
_LONGEST_LICENCE = 25_000
# A modern header, or a note from the volunteers.
_LONGEST_NOTE = 2_000
# A licence names the project dozens of times, and a header three or four.
_LICENCE_MENTIONS = 8
# A body that is less than this share of the text, licence aside, has a marker out of place.
_LEAST_SHARE = 0.25

_LANGUAGES = {
    "english": "en", "french": "fr", "german": "de", "spanish": "es", "italian": "it",
    "portuguese": "pt", "dutch": "nl", "finnish": "fi", "swedish": "sv", "danish": "da",
    "norwegian": "no", "hungarian": "hu", "polish": "pl", "czech": "cs", "russian": "ru",
    "greek": "el", "latin": "la", "esperanto": "eo", "catalan": "ca", "tagalog": "tl",
    "welsh": "cy", "chinese": "zh", "japanese": "ja",
}  # fmt: skip


class Header(NamedTuple):
    title: str
    author: str
    language: str


def read_header(text: str) -> Header:
    """The `Title:`, `Author:` and `Language:` fields, or else what the first lines announce."""
    marker = _start_marker(text)
    header = text[: marker.start() if marker else _LONGEST_NOTE]
    banner = _BANNER.search(header[:_LONGEST_NOTE])
    title = _field(header, "title") or (banner["title"] if banner else "")
    author = _field(header, "authors?") or (banner["author"] or "" if banner else "")
    return Header(title.strip(" ,"), author.strip(), _language_code(_field(header, "language")))


def _field(header: str, name: str) -> str:
    """A field's value. Indented lines below it carry on a long value, or add a subtitle."""
    field = re.search(rf"^{name}: {{1,9}}(\S.{{0,300}})((?:\n {{2,20}}\S.*)?)", header, _FLAGS)
    if field is None:
        return ""
    first, second = field[1].strip(), field[2].strip()
    wraps = second[:1].islower() or first.rpartition(" ")[2].islower()
    return f"{first} {second[:300]}".strip() if wraps else first


def _language_code(name: str) -> str:
    """The first language's code; `und` is ISO's for one that has no code here."""
    first = re.split(r"[\s,;_-]", name.lower())[0]
    if not first or first in _LANGUAGES.values():
        return first
    return _LANGUAGES.get(first, "und")


def find_body(text: str) -> tuple[Span, list[str]]:
    """The text inside the wrapping, which is all of it if there is none, and any warnings."""
    marker = _start_marker(text)
    start = marker.end() if marker else 0
    later_starts = [match.end() for match in _START.finditer(text, start)]
    endings = [m.start() for m in _END.finditer(text, max(later_starts, default=start))]
    if not marker and not endings and not _BANNER.match(text):
        return Span(0, len(text)), []

    warnings = []
    if later_starts:
        warnings.append(
            "The file holds several Project Gutenberg books; the licences between them are "
            "analysed too. Split it into one file for each book."
        )
    narrowest = Span(start, endings[0] if endings else len(text))
    body = _without_notes(text, narrowest)
    if _is_plausible(text, body):
        return body, warnings

    warnings.append(
        "Project Gutenberg's markers enclose very little of this file, so more of it is "
        "analysed, perhaps with some of the licence."
    )
    wider = [narrowest, Span(start, max(endings, default=len(text))), Span(start, len(text))]
    plausible = (span for span in wider if _is_plausible(text, span))
    return next(plausible, Span(0, len(text))), warnings


def _start_marker(text: str) -> re.Match[str] | None:
    """The last of the header's closing lines. Some files have their small print at the end."""
    start = _START.search(text)
    small_print = _SMALL_PRINT_END.search(text, 0, _LONGEST_LICENCE)
    if small_print and _LAST_LINE.search(text, 0, small_print.start()):
        small_print = None
    return max(filter(None, [start, small_print]), key=lambda match: match.end(), default=None)


def _is_plausible(text: str, body: Span) -> bool:
    unexplained = 0
    for outside in (text[: body.start], text[body.end :]):
        is_licence = outside.lower().count("gutenberg") >= _LICENCE_MENTIONS
        unexplained += max(0, len(outside) - (_LONGEST_LICENCE if is_licence else _LONGEST_NOTE))
    length = len(text[body.start : body.end].strip())
    return length > (length + unexplained) * _LEAST_SHARE


def _without_notes(text: str, body: Span) -> Span:
    """The body less the volunteers' credits at its start and their notes at its end."""
    start, end = body
    for paragraph in _PARAGRAPH.finditer(text, start, min(end, start + _LONGEST_LICENCE)):
        if len(paragraph[0]) > _LONGEST_NOTE or not _BOILERPLATE.search(paragraph[0]):
            break
        start = paragraph.end()
    # A note in the first half of a short book has the book after it.
    note = _NOTE_HEADING.search(text, max((start + end) // 2, end - 2 * _LONGEST_NOTE), end)
    # The start stays at a line's start, where headings are looked for.
    return Span(start, max(start, trim(text, Span(start, note.start() if note else end)).end))
