"""Project Gutenberg's boilerplate: the body inside it, and what its header says of the book."""

import re
from bisect import bisect_left
from datetime import date

from analysis.document.spans import Span, trim
from analysis.readers.document import Header, Metadata, one_line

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
# The last line of a header, of the small print, or of the modern licence.
_OPENING = re.compile(
    rf"{_START.pattern}|{_SMALL_PRINT_END.pattern}|^[ *]{{0,20}}end: full license[ *]*"
    r"|^subscribe to our email newsletter[^.]{0,60}\.",
    _FLAGS,
)
# The World Library's Shakespeare has this between acts, too often for a body to avoid.
_NOTICE = re.compile("<<THIS ELECTRONIC VERSION OF")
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
# A few lines of thanks.
_LONGEST_CREDIT = 500
# A licence names the project dozens of times, and a header three or four.
_LICENCE_MENTIONS = 8
# A body that is less than this share of the text, licence aside, has a marker out of place.
_LEAST_SHARE = 0.25

_NUMBER = re.compile(r"\[e-?(?:book|text) ?#(\d{1,6})\]", _FLAGS)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DATE = re.compile(
    rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}[., ]{{1,3}}"
    r"(?:(?P<day>\d\d?)[a-z]{0,2}[, ]{1,3})?(?P<year>\d{4})",
    _FLAGS,
)
_YEAR = re.compile(r"(?<!\d)(?:1[0-9]|20)\d\d(?!\d)")
# The longest header, with the small print of the 1990s, is about half of this.
_LONGEST_HEADER = 25_000


def has_gutenberg_boilerplate(text: str) -> bool:
    """Whether the text has Project Gutenberg's banner or one of its markers."""
    return bool(_start_marker(text) or _BANNER.match(text) or _END.search(text))


def find_body(text: str) -> tuple[Span, list[str]]:
    """The text inside the boilerplate, which is all of it if there is none, and any warnings."""
    body, warnings = _unwrapped(text)
    if _NOTICE.search(text, *body):
        warnings.append(
            "A copyright notice is repeated inside the text, and is analysed with it. "
            "Remove the notices, or use another edition."
        )
    return body, warnings


def read_header(text: str) -> Header:
    """The `Title:`, `Author:` and other fields, or else what the first lines announce."""
    marker = _start_marker(text)
    header = text[: min(marker.start(), _LONGEST_HEADER) if marker else _LONGEST_NOTE]
    banner = _BANNER.search(header[:_LONGEST_NOTE])
    title = _field(header, "title") or (banner["title"] if banner else "")
    author = _field(header, "authors?") or (banner["author"] or "" if banner else "")
    return Header(title.strip(" ,"), author.strip(), _field(header, "language"), _metadata(header))


def year_in(text: str) -> int | None:
    """The first year that the text names."""
    return int(found[0]) if (found := _YEAR.search(text)) else None


def _start_marker(text: str) -> re.Match[str] | None:
    """The last of the header's closing lines. Some files have their small print at the end."""
    start = _START.search(text)
    small_print = _SMALL_PRINT_END.search(text, 0, _LONGEST_LICENCE)
    if small_print and _LAST_LINE.search(text, 0, small_print.start()):
        small_print = None
    return max(filter(None, [start, small_print]), key=lambda match: match.end(), default=None)


def _unwrapped(text: str) -> tuple[Span, list[str]]:
    whole = Span(0, len(text))
    marker = _start_marker(text)
    endings = [match.start() for match in _END.finditer(text)]
    if not marker and not endings and not _BANNER.match(text):
        return (
            _without_notes(text, whole, at_start=False) if _end_note(text, whole) else whole
        ), []

    start = marker.end() if marker else 0
    later = [ending for ending in endings if ending >= start]
    narrowest = Span(start, later[0] if later else len(text))
    stretches = _between_licences(text, endings)
    if len(stretches) > 1 or (stretches and not stretches[0].overlap(narrowest)):
        return _longest(text, stretches)
    body = _without_notes(text, narrowest)
    if _is_plausible(text, body):
        return body, [_left_out(text, body)] if _unexplained(
            text, narrowest
        ) > _LONGEST_NOTE else []

    warning = (
        "Project Gutenberg's markers enclose very little of this file, so more of it is "
        "analysed, perhaps with some of the licence."
    )
    wider = [narrowest, Span(start, max(later, default=len(text))), Span(start, len(text))]
    return next((span for span in wider if _is_plausible(text, span)), whole), [warning]


def _between_licences(text: str, endings: list[int]) -> list[Span]:
    """The stretches of the file that are book, with no header or licence in them."""
    openings = list(_OPENING.finditer(text))
    stops = [*(opening.start() for opening in openings), len(text)]
    stretches = []
    for opening, stop in zip([None, *openings], stops, strict=True):
        start = opening.end() if opening else 0
        following = bisect_left(endings, start)
        end = min([stop, *endings[following : following + 1]])
        # The next book's header may come with no marker to end this one.
        banner = _BANNER.search(text, max(start, end - _LONGEST_LICENCE), end)
        if banner and stop < len(text) and (not opening or banner.start() > start + _LONGEST_NOTE):
            end = banner.start()
        stretch = text[start:end].strip()
        is_marked = opening is not None and _START.match(opening[0]) is not None
        is_legal = len(stretch) < _LONGEST_LICENCE and _is_licence(stretch)
        if len(stretch) > (_LONGEST_CREDIT if is_marked else _LONGEST_NOTE) and not is_legal:
            stretches.append(Span(start, end))
    return stretches


def _longest(text: str, stretches: list[Span]) -> tuple[Span, list[str]]:
    lengths = [stretch.end - stretch.start for stretch in stretches]
    index = lengths.index(max(lengths))
    body = _without_notes(text, stretches[index])
    body = body if text[body.start : body.end].strip() else stretches[index]
    warning = (
        "The file holds several books or parts with Project Gutenberg's licence between them. "
        f"Only the longest, part {index + 1} of {len(stretches)}, is analysed, and "
        f"{sum(lengths) - lengths[index]:,} characters are left out. "
        "Split the file, or remove the licences, to analyse the rest."
    )
    return body, [warning] if len(stretches) > 1 else []


def _left_out(text: str, body: Span) -> str:
    return (
        f"At least {_unexplained(text, body):,} characters besides the licence lie outside Project "
        "Gutenberg's markers and are not analysed. "
        "Move the markers if that text belongs to the book."
    )


def _is_licence(text: str) -> bool:
    return text.lower().count("gutenberg") >= _LICENCE_MENTIONS


def _unexplained(text: str, body: Span) -> int:
    """How much more lies outside the body than a header and a licence account for."""
    return sum(
        max(0, len(outside) - (_LONGEST_LICENCE if _is_licence(outside) else _LONGEST_NOTE))
        for outside in (text[: body.start], text[body.end :])
    )


def _is_plausible(text: str, body: Span) -> bool:
    length = len(text[body.start : body.end].strip())
    return length > (length + _unexplained(text, body)) * _LEAST_SHARE


def _without_notes(text: str, body: Span, *, at_start: bool = True) -> Span:
    """The body less the volunteers' credits at its start and their notes at its end."""
    start, end = body
    for paragraph in _PARAGRAPH.finditer(text, start, min(end, start + _LONGEST_LICENCE)):
        if (
            not at_start
            or len(paragraph[0]) > _LONGEST_NOTE
            or not _BOILERPLATE.search(paragraph[0])
        ):
            break
        start = paragraph.end()
    end = _end_note(text, Span(start, end)) or end
    # The start stays at a line's start, where headings are looked for.
    return Span(start, max(start, trim(text, Span(start, end)).end))


def _end_note(text: str, body: Span) -> int | None:
    """Where a closing note starts. One in the first half of a short book has the book after it."""
    earliest = max((body.start + body.end) // 2, body.end - 2 * _LONGEST_NOTE)
    for note in _NOTE_HEADING.finditer(text, earliest, body.end):
        after_bracket = text[note.end() : body.end].partition("]")[2]
        is_aside = "[" in note[0] and any(letter.isalpha() for letter in after_bracket)
        if not is_aside and text[body.start : note.start()].strip():
            return note.start()
    return None


def _metadata(header: str) -> Metadata:
    number = _NUMBER.search(header)
    # Old headers have no field: the date stands before the number.
    beside_number = header[: number.start()].rpartition("\n")[2] if number else ""
    fields = {
        name: one_line(_field(header, name)) for name in ("translator", "original publication")
    }
    return Metadata(
        year=year_in(fields["original publication"]),
        released=_date(_field(header, "release date") or beside_number),
        gutenberg_id=int(number[1]) if number else None,
        extra={name: value for name, value in fields.items() if value},
    )


def _date(text: str) -> date | None:
    """A month with no day stands for its first, as in Project Gutenberg's catalogue."""
    if (found := _DATE.search(text)) is None:
        return None
    try:
        month = _MONTHS.index(found["month"].lower()) + 1
        return date(int(found["year"]), month, int(found["day"] or 1))
    except ValueError:
        return None


def _field(header: str, name: str) -> str:
    """A field's value. Indented lines below it carry on a long value, or add a subtitle."""
    field = re.search(rf"^{name}: {{1,9}}(\S.{{0,300}})((?:\n {{2,20}}\S.*)?)", header, _FLAGS)
    if field is None:
        return ""
    first, second = field[1].strip(), field[2].strip()
    wraps = second[:1].islower() or first.rpartition(" ")[2].islower()
    return f"{first} {second[:300]}".strip() if wraps else first
