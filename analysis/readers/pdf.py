"""The reader for a PDF with a text layer, which rebuilds paragraphs from where the lines stand.

Lines stay as they are printed, so `analysis.document.masking` joins the words broken at their ends.
"""

import ctypes
import math
import re
import textwrap
import threading
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from analysis.document.spans import Span
from analysis.readers.archives import MAX_BOOK_BYTES, too_large
from analysis.readers.chapters import MarkedHeading
from analysis.readers.document import Composer, Document, FormatError, Skip, one_line
from analysis.readers.pagination import find_pagination, page_breaks
from analysis.readers.plain_text import read_plain_text

# Twice War and Peace in paperback.
MAX_PAGES = 3_000

_PDFIUM = threading.Lock()  # it is not thread-safe, and the web server has threads
_RUN_OCR = "run OCR on it first, for example with OCRmyPDF."
# A scanned page may have a library's stamp as its only text.
_LONGEST_STAMP = 400
_FEWEST_FLUSH_LINES = 20  # that show a text to be justified
_LARGE = 1.15  # times the size of the text, for a heading
_LONGEST_LINE = 110  # a longer one would be taken for a paragraph
# PDFium puts \x02 or \ufffe in place of a hyphen and the line end after it.
_FRAGMENT = re.compile(r"[^\s\x02\ufffe][^\r\n\x02\ufffe]*[\x02\ufffe]?")
_SPELLINGS = {
    **dict.fromkeys([*range(32), 0xFFFF]),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    0x02: "-",
    0xFFFE: "-",
    0x09: " ",
}
_INITIAL = re.compile(r"[“\"‘'«]?[A-ZÀ-Ý]")
_MOST_INITIALS = 9  # on a page
_NOTE_MARK = re.compile(r"(?<=\D)\d{1,3}(?!\w)|[*†‡]")
_FOOTNOTE = re.compile(r"\[?\d{1,3}(?!\d)|[*†‡]")
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\b[DS][rt])[.!?…:—-][ \"'”’»)\]_]*\Z|[\"”’»]\Z")
_SCENE_HEADING = re.compile(r"(?:\d+\w? +)?(?:INT|EXT)[./ ]")
# What programs put in place of a title or an author.
_PLACEHOLDER = re.compile(
    r"(?i)\(?(?:untitled|unspecified|anonymous|unknown|user|admin\w*|owner|document ?\d*)\)?"
    r"|microsoft .*|about:blank|.*(?:\.[a-z]{3,4}|://.*)"
)


@dataclass(eq=False)
class _Line:
    """Lengths are in points, along and across the line, from the page's lower left corner."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    marks: tuple[Span, ...] = ()  # small and raised, as those of footnotes are
    skip: str = ""


def read_pdf(data: bytes, *, fallback_title: str) -> Document:
    """The document in a PDF, with its running heads, page numbers and footnotes skipped."""
    pages, pictures, declared = _load(data)
    lines = [line for page in pages for line in page]
    text = "".join(line.text for line in lines)
    if not lines or pictures > len(pages) * 0.8:
        raise FormatError(f"this PDF holds only pictures, and no text; {_RUN_OCR}")
    if sum(map(str.isalpha, text[:100_000])) * 3 < len(text[:100_000]):
        raise FormatError(f"the fonts in this PDF do not say which letters they show; {_RUN_OCR}")
    title, author = (
        "" if _PLACEHOLDER.fullmatch(name) else name
        for name in (one_line(declared.get(key, "")) for key in ("Title", "Author"))
    )
    if sum(bool(_SCENE_HEADING.match(line.text)) for line in lines) >= max(2, len(pages) / 5):
        document = read_plain_text(_typed(pages), fallback_title=title or fallback_title)
    else:
        document = _read_prose(pages, title or fallback_title, author)
    # A few plates are usual.
    missing = f"{pictures:,} of this PDF's pages are only pictures. To read them too, {_RUN_OCR}"
    warnings = (missing,) if pictures > max(2, len(pages) / 10) else ()
    return replace(
        document, author=document.author or author, warnings=document.warnings + warnings
    )


def _load(data: bytes) -> tuple[list[list[_Line]], int, dict[str, str]]:
    """Each page's lines, the number of pages that are only pictures, and the metadata."""
    pages, pictures, length = [], 0, 0
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise FormatError(
                    f"this PDF has {len(pdf):,} pages, and the limit is {MAX_PAGES:,}; split it up."
                )
            for number in range(len(pdf)):
                with closing(pdf[number]) as page, closing(page.get_textpage()) as letters:
                    length += letters.count_chars()
                    if length > MAX_BOOK_BYTES:
                        raise FormatError(too_large("this PDF's text", MAX_BOOK_BYTES))
                    pages.append(_lines(letters, number))
                    images = page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE])
                    pictures += letters.count_chars() < _LONGEST_STAMP and any(images)
            return pages, pictures, pdf.get_metadata_dict()
    except (pdfium.PdfiumError, UnicodeError) as error:
        locked = (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY)
        if getattr(error, "err_code", None) in locked:
            raise FormatError(
                "this PDF is encrypted; use a copy without a password or DRM."
            ) from None
        raise FormatError("this PDF is damaged or cut short; fetch it again.") from None


def _lines(letters: pdfium.PdfTextPage, page: int) -> list[_Line]:
    """The page's lines in the order of reading, less any that run across them, as stamps do."""
    codes = (pdfium_c.FPDFText_GetUnicode(letters.raw, at) for at in range(letters.count_chars()))
    printed = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    directions: dict[int, list[_Line]] = defaultdict(list)
    for match in _FRAGMENT.finditer(printed):
        start, end = match.start(), match.start() + len(match[0].rstrip())
        # The first letter may be a drop capital, and the last a note's mark.
        inside = max(range(start, end)[(end - start) // 2 :][:2], key=lambda at: printed[at] != " ")
        _, baseline, size, direction = _place(letters, inside)
        left, right = _place(letters, start)[0], _place(letters, end - 1)[0] + size / 2
        words = _spelled(printed[start:end])
        marks = tuple(
            Span(*(len(_spelled(printed[start:at])) for at in mark.span()))
            for mark in _NOTE_MARK.finditer(printed, start + 1, end)
            if _place(letters, mark.start())[1] > baseline + size / 5
        )
        if words.strip():
            _add(directions[direction], _Line(words, page, left, right, baseline, size, marks))
    return _with_initials(max(directions.values(), key=len, default=[]))


def _place(letters: pdfium.PdfTextPage, index: int) -> tuple[float, float, float, int]:
    """A letter's place along and across its line, its size, and its direction in eighth turns."""
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium_c.FS_MATRIX()
    pdfium_c.FPDFText_GetCharOrigin(letters.raw, index, x, y)
    pdfium_c.FPDFText_GetMatrix(letters.raw, index, matrix)
    size = abs(pdfium_c.FPDFText_GetFontSize(letters.raw, index)) * math.hypot(matrix.c, matrix.d)
    if not math.isfinite(x.value + y.value + size + matrix.a + matrix.b):
        return 0.0, 0.0, 1.0, 0
    direction = round(math.atan2(matrix.b, matrix.a) * 4 / math.pi)
    cos, sin = math.cos(direction * math.pi / 4), math.sin(direction * math.pi / 4)
    return x.value * cos + y.value * sin, y.value * cos - x.value * sin, size or 1.0, direction


def _spelled(printed: str) -> str:
    """The text without ligatures or control codes, and with its surrogate pairs joined."""
    units = printed.translate(_SPELLINGS).encode("utf-16-le", "surrogatepass")
    return units.decode("utf-16-le", "replace")


def _add(lines: list[_Line], new: _Line) -> None:
    """Add a line, or the rest of one that PDFium broke at a raised letter or a wide gap."""
    last = lines[-1] if lines else new
    size = max(last.size, new.size)
    is_beside = abs(new.baseline - last.baseline) < size * 0.6 and new.left > last.right - size
    if last is new or not is_beside or size > min(last.size, new.size) * 1.8:
        lines.append(new)
        return
    is_mark = _FOOTNOTE.fullmatch(new.text) and new.baseline > last.baseline + last.size / 5
    is_apart = not is_mark and new.left - last.right > last.size / 5
    by = len(last.text) + is_apart
    marks = [Span(0, len(new.text))] if is_mark else new.marks
    lines[-1] = replace(
        max(last, new, key=lambda part: len(part.text)),
        text=last.text.ljust(by) + new.text,
        left=last.left,
        right=new.right,
        marks=(*last.marks, *(Span(start + by, end + by) for start, end in marks)),
    )


def _with_initials(lines: list[_Line]) -> list[_Line]:
    """Put each drop capital back at the start of the highest line beside it."""
    for initial in [line for line in lines if _INITIAL.fullmatch(line.text)][:_MOST_INITIALS]:
        beside = [
            line
            for line in lines
            if initial.size > line.size * 1.8
            and -line.size < line.baseline - initial.baseline < initial.size * 0.75
            and 0 < line.left - initial.left < initial.size * 2
        ]
        if first := max(beside, key=lambda line: line.baseline, default=None):
            # "I" and "A" may be whole words.
            words = Counter(re.findall(r"\w\w+", " ".join(line.text for line in lines)))
            is_word = initial.text[-1] in "AI" and words[first.text.split()[0]] > 1
            first.text, first.marks = initial.text + " " * is_word + first.text, ()
            # They make room for it, which is no indent.
            margin = min(line.left for line in lines if line.left > initial.left - initial.size)
            for line in beside:
                line.left = margin
            lines.remove(initial)
    return lines


def _typed(pages: Sequence[Sequence[_Line]]) -> str:
    """A screenplay as it was typed, since its indents tell dialogue from action."""
    margin = min(line.left for page in pages for line in page)
    rows = []
    for page in pages:
        ordered = sorted(page, key=lambda line: -line.baseline)
        for above, line in zip([None, *ordered], ordered, strict=False):
            is_spaced = above is None or above.baseline - line.baseline > line.size * 1.6
            # Every letter of Courier is 0.6 of its size wide.
            indent = min(round((line.left - margin) / (line.size * 0.6)), _LONGEST_LINE)
            rows.append("\n" * is_spaced + " " * indent + line.text)
    return "\n".join(rows).lstrip("\n")


def _read_prose(pages: Sequence[list[_Line]], title: str, author: str) -> Document:
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[round(line.size, 1) or 1.0] += len(line.text)
    size = sizes.most_common(1)[0][0]
    for page in pages:
        _order_margins(page)
    _mark_pagination(pages, size)
    for page in pages:
        _mark_footnotes(page, size)
    layout = _Layout([[line for line in page if not line.skip] for page in pages], size)

    composer = Composer()
    furniture: list[Skip] = []
    notes: list[Skip] = []
    large: list[MarkedHeading] = []
    last = None
    for line, opens in _with_openings([line for page in pages for line in page], layout):
        gap = _gap(last, line, size, opens=opens)
        composer.gap(gap)
        last = line
        span = composer.write(_wrapped(line.text))
        if line.skip:
            (notes if line.skip == "note" else furniture).append(Skip(span, line.skip))
        notes += [Skip(Span(span.start + a, span.start + b), "note") for a, b in line.marks]
        if line.size > size * _LARGE and not line.skip:
            start = span.start if gap != " " else large.pop().span.start
            large.append(MarkedHeading(-round(line.size), "", Span(start, span.end)))
    text = composer.text
    large = [mark._replace(title=one_line(text[slice(*mark.span)])) for mark in large]
    skips = [*page_breaks(text, furniture), *notes]
    names = [title, author]
    document = read_plain_text(text, fallback_title=title, names=names, skips=skips)
    if large and not document.sections:
        return read_plain_text(
            text, fallback_title=title, names=names, skips=skips, outlines=[large]
        )
    return document


def _gap(above: _Line | None, below: _Line, size: float, *, opens: bool) -> str:
    """The white space between two lines. A long heading goes on one, as it does in plain text."""
    if opens or above is None:
        return "\n\n"
    if above.skip or below.skip:
        return "\n"
    # A typist's dash, "--", may be broken in the middle.
    if above.text.endswith("-") and below.text.startswith("-"):
        return ""
    return " " if min(above.size, below.size) > size * _LARGE else "\n"


def _order_margins(page: list[_Line]) -> None:
    """Put the head first and the foot last. Many programs draw them both before or after."""
    heights = sorted({round(line.baseline) for line in page})
    ranks = dict(zip(heights, (2, 1), strict=False)) | dict.fromkeys(heights[-1:], -1)
    # In two columns, the top and the bottom row are both text.
    rows = Counter(round(line.baseline) for line in page)
    if len(page) < len(rows) * 1.3:
        page.sort(key=lambda line: ranks.get(round(line.baseline), 0))


def _mark_pagination(pages: Sequence[list[_Line]], size: float) -> None:
    """Find heads and numbers as in plain text, and then all else that stands at their height."""
    composer = Composer()
    starts = {}
    for page in pages:
        for above, line in zip([None, *page], page, strict=False):
            is_apart = above is None or above.baseline - line.baseline > size * 1.7
            composer.gap("\n\n" if is_apart else "\n")
            # Only a heading is set in large type.
            is_large = line.size > size * _LARGE
            is_edge = line in page[:3] or line in page[-3:]
            words = line.text if is_edge and not is_large else "x" * len(line.text) + "."
            starts[composer.write(words).start] = line
        composer.write("\f")
    for span, reason in find_pagination(composer.text, Span(0, composer.length)):
        if (found := starts.get(span.start)) and span.end - span.start >= len(found.text):
            found.skip = reason
    rows = defaultdict(list)
    for line in starts.values():
        rows[round(line.baseline)].append(line)
    for row in rows.values():
        reasons = Counter(line.skip for line in row if line.skip)
        if reasons.total() >= max(2, len(row) / 2):
            for line in row:
                line.skip = line.skip or reasons.most_common(1)[0][0]


def _mark_footnotes(page: Sequence[_Line], size: float) -> None:
    """Mark the small type at the foot of the page, from the first line with a note's mark."""
    lines = [line for line in page if not line.skip]
    first = len(lines)
    while first and lines[first - 1].size < size * 0.92:
        first -= 1
    is_note = False
    for line in lines[first:] if first else ():
        is_note |= bool(_FOOTNOTE.match(line.text))
        line.skip = "note" if is_note else ""


class _Layout:
    """How a book shows where a paragraph begins: by a gap, an indent or only a short last line."""

    def __init__(self, pages: Sequence[Sequence[_Line]], size: float) -> None:
        self.size = size
        self.margins = {
            line: min(
                near.left
                for near in page[max(0, at - 40) : at + 40]
                if near.left > line.left - 5 * size
            )
            for page in pages
            for at, line in enumerate(page)
        }
        widths = sorted(line.right - margin for line, margin in self.margins.items())
        self.width = widths[len(widths) * 9 // 10] if widths else 0.0
        flush = sum(abs(width - self.width) < size / 2 for width in widths)
        self.is_justified = flush > max(_FEWEST_FLUSH_LINES, len(widths) / 2)
        pairs = [pair for page in pages for pair in pairwise(page)]
        steps = [a.baseline - b.baseline for a, b in pairs if b.text[0].islower()]
        self.leading = median(steps) if steps else size * 1.2
        ends = [(a, b) for a, b in pairs if self._is_short(a, b) and _SENTENCE_END.search(a.text)]
        self.has_gaps = sum(self._has_gap(a, b) for a, b in ends) * 2 > len(ends)

    def divides(self, above: _Line, below: _Line) -> bool:
        """Whether a new paragraph begins between two lines that follow each other."""
        if max(above.size, below.size) > min(above.size, below.size) * _LARGE:
            return not below.text[0].islower()
        is_wide = above.right - above.left > self.width * 0.7
        if below.size > self.size * _LARGE and is_wide and not self._has_gap(above, below):
            return above.page != below.page
        is_under = above.page == below.page and below.baseline < above.baseline
        if is_under and (self.has_gaps or self._has_gap(above, below)):
            return self._has_gap(above, below)
        if below.text[0].islower():
            return False
        if not _SENTENCE_END.search(above.text):
            return above.right - above.left < self.width * 0.6 or (
                self._is_short(above, below) and self._is_indented(below)
            )
        is_at_speech = above.text[-1] in '"”’»' or below.text[0] in '"“‘«—'
        return (
            self._is_short(above, below)
            or self._is_indented(below)
            or (is_at_speech and self.has_gaps)
        )

    def _has_gap(self, above: _Line, below: _Line) -> bool:
        step = above.baseline - below.baseline
        return step > self.leading * max(1, above.size / self.size) + self.size / 5

    def _is_indented(self, line: _Line) -> bool:
        return line.left - self.margins[line] > self.size * 0.6

    def _is_short(self, above: _Line, below: _Line) -> bool:
        """Whether the first word below would have fitted above, with room to spare."""
        word = (below.right - below.left) * (len(below.text.split()[0]) + 1) / len(below.text)
        return (
            above.right + word * (not self.is_justified) + self.size
            < self.margins[above] + self.width
        )


def _with_openings(lines: Sequence[_Line], layout: _Layout) -> Iterator[tuple[_Line, bool]]:
    """Each line, and whether a blank line goes before it. None does inside a paragraph."""
    last: _Line | None = None
    between: list[_Line] = []
    for is_skipped, run in groupby(lines, key=lambda line: bool(line.skip)):
        if is_skipped:
            between = list(run)
            continue
        for line in run:
            opens = last is None or layout.divides(last, line)
            yield from ((one, opens and one is between[0]) for one in between)
            yield line, opens
            last, between = line, []
    yield from ((one, one is between[0]) for one in between)


def _wrapped(line: str) -> str:
    """The line, with line ends in place of some spaces if it is very long."""
    if len(line) <= _LONGEST_LINE:
        return line
    width = len(line) // (len(line) // _LONGEST_LINE + 1) + 15
    rows = textwrap.wrap(
        line, width, drop_whitespace=False, break_long_words=False, break_on_hyphens=False
    )
    return re.sub(r" \n|\n ", "\n", "\n".join(rows))
