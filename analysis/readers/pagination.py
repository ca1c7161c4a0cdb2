"""Find what printed pages leave in a text: running heads, page numbers and printers' signatures.

A page break cuts sentences in two and comes every few thousand characters, its number counts up,
and its head recurs. A chapter's heading does only the counting.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, pairwise
from statistics import median

from rapidfuzz import fuzz, process

from analysis.document.spans import Span
from analysis.readers.document import Skip
from analysis.readers.headings import is_named_heading

# In characters. A folio page or two close columns are longest, and a chapter's last is shortest.
_SHORTEST_PAGE, _LONGEST_PAGE = 100, 6_000
# A text with fewer breaks than one in this many characters was never divided into pages.
_SPARSEST_BREAKS = 15_000
_MOST_UNNUMBERED_PAGES = 8  # in a row: blank pages, chapters' first pages, misread numbers
_LONGEST_HEAD = 120
_MOST_LINES_AT_BREAK = 8
_FEWEST_REPEATS = 3
# Over half of the page breaks in a novel fall inside a sentence.
_LEAST_INTERRUPTING = 0.2
_LEAST_LIKENESS = 80  # per cent, between a head and its misreading
_MOST_HEADS = 300
_REASONS = ("running_head", "signature", "page_number", "other")  # the first names a whole break
# Five times War and Peace. A file with more is a list, and is not searched.
_MOST_LINES = 300_000

# What says that it is a page break: Project Gutenberg's, HathiTrust's, converters' and Google's.
_MARKER = re.compile(
    r"[\[{](?i:pg|page|p)\.? ?(?:\d{1,4}|[ivxlc]{1,7})[\]}]"
    r"|\n(?:## p\. [^\n(]{0,20}\(#\d+\) #{9,}|[-=]{3,} ?(?i:page) \d{1,4} ?[-=]{3,}"
    r"|(?P<stamp>(?:Digiti[sz]ed|Hosted) {0,3}by(?! +the )(?: *\n\s*G\w{4,5}|[^\n]{0,20})"
    r"|Original +from *\n\s*(?:[A-Z]+ +){0,4}(?:UNIVERSITY|LIBRARY)[A-Z -]{0,50}"
    r"|Univ +Calif[^\n]{0,9}Digiti[sz]ed[^\n]{0,25})) *(?=\n|\Z)"
)
_LINE = re.compile(r"\f|\S[^\n\f]*+")
# A line with a figure at either end, or a sentence that goes on after a blank line.
_HINT = re.compile(
    r"\n(?:[^\w\n]*+\d|[^\S\n]*+\n\s{0,40}+[a-z]|(?<=\d\n)|(?<=\d[] .]\n)|(?<=\d. \n))"
)
_NUMBER = r"(?:(?i:page|p\.) ?)?(?P<number>\d{1,4})(?: ?(?:of|/|sur) ?\d{1,4})?"
_BARE = re.compile(rf"[-–—\[(|~•·* ]*+{_NUMBER}(?: ?\| ?(?i:p ?a ?g ?e))?[-–—\])|~•·*. ]*+")
_LEADING = re.compile(rf"\[?{_NUMBER}\]?[ |•·/–—-]++(?P<title>.+)")
_TRAILING = re.compile(rf"(?P<title>.+?)[ |•·/–—-]++\[?{_NUMBER}[\]. ]*+")
_DATE = re.compile(
    r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t)?"
    r"(?:[eo]m?ber)?\W*$|^ ?(?:minute|hour|day|week|month|year)s? "
)
_SMALL_ROMAN = re.compile(r"[ivxl]{1,6}")
_MISREAD_NUMBER = re.compile(r"(?=.*\d)[\dA-Zilno^]{2,4}")
_VOLUME_SIGNATURE = re.compile(
    r"(?:V[Oo][Ll]|T(?:OME|OM)?)[.,] ?[IVXl1]{1,4}(?:[.,]? |[.,]? ?[—–-] ?)"
    r"(?:\d? ?[A-Za-z]{1,2} ?\d?|\d{1,2})\*?\.?"
)
_SIGNATURE = re.compile(
    r"(?:\d ?)?[A-Z]{1,2}(?: ?-? ?\d)?|\d\d? ?\*|V[Oo][Ll][.,] ?[IVXl1]{1,4}\.?"
)
_LONG_SMALL_WORD = re.compile(r"(?<![\w'’])(?!with\b|from\b|into\b|upon\b)[a-z]{4}")
_PLAIN_HEAD = re.compile(r"(?:[A-ZÀ-Ý]|(?=.*\d)\w).*[\w)]")
_DIGIT = re.compile(r"\d")
_CAPITALS = re.compile(r"(?=.*[A-Z]{4})[^a-z]*+(?:[a-z][^a-z]*+){1,2}")
_LINKING_WORD = re.compile(r" (?:the|an?|of|to|and|with|that|said|asked|de|et|à)\Z")
_UNFINISHED = re.compile(r"[a-zà-ÿI,;¬\xad-]\Z")


@dataclass(eq=False)
class _Line:
    """A line that is not blank, or a form feed."""

    span: Span
    words: str  # with single spaces
    follows_blank: bool
    reason: str = ""  # for skipping it, once one is found
    is_marker: bool = False
    number: int | None = None  # at either end
    title: str = ""  # the letters of the rest
    is_display: bool = False  # a title or a number, and not running text
    interrupts: bool = False  # a sentence, with any display lines beside it
    opens: bool = False  # no running text comes just before it


def find_pagination(text: str, body: Span) -> list[Skip]:
    """Return each line or marker that belongs to the page and not to the story, in order."""
    markers = [
        Skip(Span(start + (text[start] == "\n"), end), "other" if match["stamp"] else "page_number")
        for match in _MARKER.finditer(text, max(0, body.start - 1), body.end)
        for start, end in [match.span()]
    ]
    needed = (body.end - body.start) / _SPARSEST_BREAKS
    hints = len(_HINT.findall(text, *body)) + text.count("\f", *body)
    lines = _lines(text, body, markers) if hints + len(markers) >= int(needed) else []
    _mark_interruptions(lines)
    numbered = [line for line in lines if line.number is not None and line.is_display]
    certain = [line for line in numbered if line.interrupts and not _is_quoted(text, line)]
    for line in (*certain, *_counted_pages(lines, body), *_numbered_heads(numbered)):
        line.reason = "running_head" if line.title else "page_number"
    for line in lines:
        if _VOLUME_SIGNATURE.fullmatch(line.words):
            line.reason = "signature"
    # A head may be next to a page number only by way of another head.
    for _ in range(2):
        _mark_recurring_heads(lines)
    if sum(line.is_marker or bool(line.reason) for line in lines) < needed:
        return markers
    _mark_strays(lines)
    _mark_missing_numbers(lines)
    return sorted([*markers, *(Skip(line.span, line.reason) for line in lines if line.reason)])


def page_breaks(text: str, skips: Sequence[Skip]) -> list[Skip]:
    """Return one skip for each run of these skips that only white space divides."""
    joined: list[Skip] = []
    for skip in skips:
        if joined and not text[joined[-1].span.end : skip.span.start].strip():
            reason = min(skip.reason, joined[-1].reason, key=_REASONS.index)
            joined[-1] = Skip(Span(joined[-1].span.start, skip.span.end), reason)
        else:
            joined.append(skip)
    return joined


def _lines(text: str, body: Span, markers: Sequence[Skip]) -> list[_Line]:
    marker_ends = dict(span for span, _ in markers)
    lines: list[_Line] = []
    last = marked_until = body.start
    for match in islice(_LINE.finditer(text, *body), _MOST_LINES):
        start = match.start()
        end = start + len(match[0].rstrip())
        words = " ".join(match[0].split()) if end - start <= 2 * _LONGEST_HEAD else match[0].strip()
        line = _Line(Span(start, end), words, follows_blank=text.count("\n", last, start) > 1)
        last, marked_until = end, marker_ends.get(start, marked_until)
        if end <= marked_until or not words:
            line.is_marker = line.is_display = True
        elif len(words) <= _LONGEST_HEAD:
            _parse(line)
        lines.append(line)
    return lines if len(lines) < _MOST_LINES else []


def _parse(line: _Line) -> None:
    title = words = line.words
    found = _DIGIT.search(words) and (
        _BARE.fullmatch(words) or _LEADING.fullmatch(words) or _TRAILING.fullmatch(words)
    )
    if found and not _DATE.search(words[: found.start("number")] or words[found.end("number") :]):
        rest = found.groupdict().get("title", "")
        # The number of "CHAPTER 3" is the chapter's, unlike that of "CHAPTER III. 15".
        if not is_named_heading(f"{rest} 1") or is_named_heading(rest):
            title, line.number = rest, int(found["number"])
    elif _MISREAD_NUMBER.fullmatch(words):
        title = ""
    line.is_display = not title or _is_in_capitals(title) or _is_capitalised(title)
    if line.is_display:
        line.title = _letters(title)


def _is_in_capitals(words: str) -> bool:
    """OCR reads a few capitals as small letters."""
    return words.isupper() or bool(_CAPITALS.fullmatch(words))


def _is_capitalised(title: str) -> bool:
    is_whole = title.lstrip("[(_")[:1].isupper() and title[-1] not in ",;:-\"”'’"
    return is_whole and not _LONG_SMALL_WORD.search(title)


def _letters(words: str) -> str:
    """The same for every page's copy of a head. A chapter's number tells its heads from others."""
    kept = str.isalnum if is_named_heading(words) else str.isalpha
    return "".join(filter(kept, words.casefold()))


def _is_quoted(text: str, line: _Line) -> bool:
    """Whether it may be a sign or an address that the sentence quotes."""
    is_indented = text[max(0, line.span.start - 2) : line.span.start] == "  "
    return bool(line.title) and (is_indented or not line.words.isupper() or not line.follows_blank)


def _runs(lines: Sequence[_Line]) -> Iterator[tuple[int, int]]:
    """The first index of each run of display lines, and the index after it."""
    first = 0
    for is_display, run in groupby(lines, key=lambda line: line.is_display):
        stop = first + sum(1 for _ in run)
        if is_display:
            yield first, stop
        first = stop


def _mark_interruptions(lines: Sequence[_Line]) -> None:
    for first, stop in _runs(lines):
        run = lines[first:stop]
        for line in run[bool(first) :]:
            line.opens = True
        if not first or stop == len(lines) or len(run) > _MOST_LINES_AT_BREAK:
            continue
        above, below = lines[first - 1], lines[stop]
        is_apart = (run[0].follows_blank and below.follows_blank) or any(
            line.is_marker for line in run
        )
        # The sentence may go on with a name, if it is plain that it was not over.
        goes_on = below.words[0].islower() or _LINKING_WORD.search(above.words[-9:])
        if is_apart and goes_on and _UNFINISHED.search(above.words[-1]):
            for line in run:
                line.interrupts = True


def _counted_pages(lines: Sequence[_Line], body: Span) -> Iterator[_Line]:
    """The lines of each series of numbers that behaves as pages do."""
    beside_marker = {
        line for pair in pairwise(lines) if any(one.is_marker for one in pair) for line in pair
    }
    inside_sentence = {
        line
        for above, line, below in zip(lines, lines[1:], lines[2:], strict=False)
        if line.is_display and below.words[:1].islower() and _UNFINISHED.search(above.words[-1:])
    }
    numbered = [
        line
        for line in lines
        if line.number is not None and (line.is_display or line in beside_marker)
    ]
    taken: list[tuple[Span, int]] = []
    for series in _series(numbered):
        reach = Span(series[0].span.start, series[-1].span.end)
        titles = Counter(line.title for line in series if line.title)
        # Chapters that are numbered and titled have a new title each time.
        is_alike = sum(count for count in titles.values() if count > 1) * 2 >= titles.total()
        # They begin with the first, and a book's first page has no running head.
        from_one = series[0].number in (0, 1) and (series[0].opens or bool(series[0].title))
        cutting = sum(line.interrupts or line in inside_sentence for line in series)
        at_markers = len(beside_marker.intersection(series)) * 2 > len(series)
        is_regular = _is_even(series, body)
        is_pages = (
            cutting >= max(2, len(series) * _LEAST_INTERRUPTING)
            or (is_regular and (at_markers or (is_alike and not from_one)))
            or (not from_one and (at_markers or series[-1] is lines[-1]))
        )
        # A few numbers among many pages are chapters, or misread.
        is_among = any(span.covers(reach) and count > 2 * len(series) for span, count in taken)
        if is_pages and not is_among:
            taken = [*taken, (reach, len(series))][:_MOST_HEADS]
            has_chapters = any(line.words == "2" and line not in series for line in numbered[:99])
            yield from series[from_one and has_chapters and not series[0].title :]


def _series(numbered: Sequence[_Line]) -> Iterator[list[_Line]]:
    """The runs of numbers that count up at the pace of pages, the longest first."""
    latest: dict[int, list[_Line]] = defaultdict(list)
    scores: dict[_Line, float] = {}
    before: dict[_Line, _Line] = {}
    for line in numbered:
        number, best = line.number or 0, 0.0
        for step in range(1, _MOST_UNNUMBERED_PAGES + 1):
            for earlier in latest.get(number - step, [])[-2:]:
                page = (line.span.start - earlier.span.end) / step
                if _SHORTEST_PAGE <= page <= _LONGEST_PAGE and scores[earlier] - step / 10 > best:
                    best, before[line] = scores[earlier] - step / 10, earlier
        # Of a page's number and a chapter's that are the same, the chapter's has the text after it.
        scores[line] = best + 1 + line.interrupts / 2 - line.opens / 20
        latest[number].append(line)
    used: set[_Line] = set()
    for last in sorted(numbered, key=scores.__getitem__, reverse=True):
        series: list[_Line] = []
        link: _Line | None = last
        while link and link not in used:
            used.add(link)
            series.append(link)
            link = before.get(link)
        if len(series) >= _FEWEST_REPEATS:
            yield series[::-1]


def _is_even(series: Sequence[_Line], body: Span) -> bool:
    """Whether the numbers divide most of the text into pieces of much the same length."""
    pages = [
        (second.span.start - first.span.end) / ((second.number or 0) - (first.number or 0))
        for first, second in pairwise(series)
    ]
    usual = median(pages)
    reach = series[-1].span.start - series[0].span.start
    alike = sum(abs(page - usual) <= usual / 4 for page in pages)
    is_long = len(pages) >= _FEWEST_REPEATS and reach * 2 >= body.end - body.start
    return is_long and alike >= len(pages) * 0.7


def _numbered_heads(numbered: Sequence[_Line]) -> Iterator[_Line]:
    """The titles that recur with a rising number, however many pages are missing between."""
    sides = defaultdict(list)
    for line in numbered:
        if line.title and line.words.isupper() and line.follows_blank:
            # "BOOK II. 15" has one number too many for a heading, whichever book it is.
            title = "" if is_named_heading(line.words) else line.title
            sides[title, line.words[0].isdigit()].append(line)
    for (title, is_left), heads in sides.items():
        numbers = [head.number or 0 for head in heads]
        # "ROOM 12" may be a chapter's title, but a right-hand page is always odd.
        is_right = len(heads) >= _FEWEST_REPEATS and all(number % 2 for number in numbers)
        is_spread = all(b.span.start - a.span.end >= _SHORTEST_PAGE for a, b in pairwise(heads))
        rises = len(heads) > 1 and numbers[0] > 1 and numbers == sorted(set(numbers))
        if rises and is_spread and (is_left or is_right or not title):
            yield from heads
            yield from _facing_heads(numbered, heads)


def _facing_heads(numbered: Sequence[_Line], heads: Sequence[_Line]) -> Iterator[_Line]:
    """The heads of the pages next to these."""
    places = {head.number: head.span.start for head in heads}
    for line in numbered:
        for step in (-1, 1) if line.title and line.words.isupper() else ():
            place = places.get((line.number or 0) + step)
            if place and _SHORTEST_PAGE <= (place - line.span.start) * step <= _LONGEST_PAGE:
                yield line


def _mark_recurring_heads(lines: Sequence[_Line]) -> None:
    """Mark the lines that recur, however they are misread, and mostly at page breaks."""
    at_break = {line for line in lines if line.interrupts or line.reason}
    for pair in pairwise(lines):
        if any(line.is_marker or line.reason for line in pair):
            at_break.update(pair)
    copies = _copies(lines, at_break)
    breaks = sum(line.is_marker or bool(line.reason) for line in lines)
    for same in copies.values():
        # A title that often cuts a sentence is no less a head between two paragraphs.
        if sum(line.interrupts for line in same) >= max(_FEWEST_REPEATS, len(same) / 3):
            at_break.update(line for line in same if line.follows_blank)
    counts = Counter({key: len(at_break.intersection(same)) for key, same in copies.items()})
    heads = [
        key
        for key, count in counts.most_common(_MOST_HEADS)
        if count >= max(_FEWEST_REPEATS, len(copies[key]) * 0.6)
        and (copies[key][0].is_display or count >= breaks / 5)
    ]
    titles = [key for key in heads if len(key) > 5 and not is_named_heading(copies[key][0].words)]
    for key, same in copies.items():
        if key in heads:
            _mark_copies(same, at_break, breaks)
        elif process.extractOne(key, titles, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS):
            for line in same:
                is_numbered = _is_in_capitals(line.words) and _DIGIT.search(line.words)
                if (line in at_break or is_numbered) and not is_named_heading(line.words):
                    line.reason = "running_head"


def _copies(lines: Sequence[_Line], at_break: set[_Line]) -> dict[str, list[_Line]]:
    """The lines that could be heads, by their letters."""
    copies = defaultdict(list)
    apart = [line.follows_blank or line.is_display for line in lines] + [True]
    for index, line in enumerate(lines):
        # A browser's or a word processor's head need not look like a title, but it stands apart.
        is_plain = (
            line in at_break
            and not line.is_display
            and (apart[index] or not index or lines[index - 1].is_display)
            and apart[index + 1]
            and len(line.words) <= _LONGEST_HEAD
            and _PLAIN_HEAD.fullmatch(line.words)
        )
        if key := _letters(line.words) if is_plain else line.title:
            copies[key].append(line)
    return copies


def _mark_copies(copies: Sequence[_Line], at_break: set[_Line], breaks: int) -> None:
    """A chapter's title is met first as its heading, which stays."""
    is_books = len(copies) * 5 >= breaks and not is_named_heading(copies[0].words)
    last = None
    has_numbers = sum(line.number is not None for line in copies) * 2 > len(copies)
    for line in copies:
        # The page on which a chapter begins may already have its head.
        if has_numbers and line.number is None and is_named_heading(line.words):
            line.reason = "running_head" if line.interrupts else line.reason
            continue
        is_first = last is None or line.span.start - last.span.end > _SPARSEST_BREAKS
        is_heading = is_first and not line.interrupts and not (is_books and last)
        if line.number is not None or (line in at_break and not is_heading):
            line.reason = "running_head"
        last = line


def _mark_strays(lines: Sequence[_Line]) -> None:
    """Mark signatures, and whatever else in capitals or figures stands at a page break."""
    is_break = [False, *(line.is_marker or bool(line.reason) for line in lines), False]
    for index, line in enumerate(lines):
        above, own, below = is_break[index : index + 3]
        if own or len(line.words) > _LONGEST_HEAD:
            continue
        is_last = below and not above and (line.follows_blank or line.interrupts)
        if is_last and _SIGNATURE.fullmatch(line.words):
            line.reason = "signature"
        elif _is_stray_number(line, at_break=above or below):
            line.reason = "page_number"
        elif line.interrupts and _is_in_capitals(line.words):
            line.reason = "running_head" if above or below or _DIGIT.search(line.words) else ""


def _is_stray_number(line: _Line, *, at_break: bool) -> bool:
    if not line.is_display or line.title:
        return at_break and bool(_SMALL_ROMAN.fullmatch(line.words))
    return line.interrupts or (line.number is None and (at_break or line.follows_blank))


def _mark_missing_numbers(lines: Sequence[_Line]) -> None:
    """Mark the number of a page that was too short to count, between those on either side."""
    numbered = [line for line in lines if line.number is not None and line.is_display]
    for first, line, last in zip(numbered, numbered[1:], numbered[2:], strict=False):
        if first.reason and last.reason and not line.reason:
            steps = {(b.number or 0) - (a.number or 0) for a, b in pairwise((first, line, last))}
            line.reason = first.reason if steps == {1} else ""
