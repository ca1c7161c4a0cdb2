"""Find the notes and captions in plain text: footnotes with their marks, and others' remarks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from analysis.document.spans import Span, paragraphs, trim
from analysis.readers.document import Skip
from analysis.readers.headings import HeadingKind, find_headings

_REMARK = (
    r"A/N\b|(?i:(?:author|transcriber|translator)['’]?s?['’]? +notes?\b"
    r"|note +d[eu] +(?:l['’]auteur|transcripteur|traducteur))"
)
_BRACKETED = re.compile(
    r"\[_?(?:(?P<caption>(?i:illustration|picture|image|photo(?:graph)?|frontispiece|decoration"
    r"|blank page)(?=_?[:.\]]| \d))"
    rf"|(?i:(?:foot|side|end)note\b|note(?: \d{{1,3}})? ?:)|{_REMARK})"
    r"(?:[^\[\]]{1,10000}+|\[[^\[\]]{0,2000}+\]){0,50}+\]"
    rf"|\((?:{_REMARK})(?:[^()]{{1,2000}}+|\([^()]{{0,200}}+\)){{0,20}}+\)"
)
_REMARK_LINE = re.compile(
    rf"\n[ \t*_#]{{0,80}}+(?:(?:{_REMARK})|AN(?=:)|Disclaimer(?=:))[*_]*+"
    r"(?:(?P<alone>[:.]?[*_ ]*+(?=\n))|(?: \d\d?)? ?[:.—–-])"
)
_LABEL = r"(?:\[(?:\d{1,3}|[A-Z]|[*†‡]{1,3})\]|\{(?<![_^].)\d{1,3}\})"
_LABELS = re.compile(_LABEL)
_SYMBOL = re.compile(r"[*†‡](?<![*†‡].)[*†‡]{0,2}+(?!\*)")
_EMPHASIS = re.compile(r"\*++[^\s*](?:[^*\n]|\n(?!\s)){0,2000}+(?<!\s)\*+")
_WORDS = re.compile(r"[^\n\w]{0,9}\w")
_NOTE_OPENING = re.compile(r" {0,3}[_(“\"‘'«]?[A-ZÀ-Ý\d]")
_NOTES_HEADING = re.compile(
    r"\n[ \t*_#\[]{0,80}+(?:(?P<sure>FOOT ?NOTES?|Foot ?notes?|END ?NOTES|End ?notes)|NOTES|Notes)"
    r"(?i: +(?:to|on) +[\w .]{1,30})?[:.*_\] ]*+(?=\n)"
)
_ENTRY = re.compile(rf"{_LABEL}|\[Footnote|(?:\(\d{{1,3}}\)|[*†‡]+|(?i:note|page|p\.) +\d+)\W*\w")
_NUMBERED_ENTRY = re.compile(r"(?s)\d{1,3}[.)]?\s+\S.*[.?!)\]”\"\d]\Z")
_SPACE = re.compile(r"\s*+")
_DIVIDER = re.compile(r"[-*~=_#xXoO0. —–]{3,}")
_SPEECH = re.compile(r"_?[“\"‘«—]")

# In characters. A note follows its mark by a few pages, unless it is numbered.
_FARTHEST_MARK = 10_000
_LONGEST_FOOTNOTE = 1_500
_LONGEST_REMARK, _MOST_PARAGRAPHS = 5_000, 20


def find_notes(text: str, body: Span, page_ends: Sequence[int] = ()) -> list[Skip]:
    """Return the notes, their marks and the captions. They may overlap, and are in no order."""
    finder = _NoteFinder(text, body, page_ends)
    notes = [
        *finder.labelled_notes(),
        *finder.starred_notes(),
        *finder.sections(),
        *finder.remarks(),
    ]
    return [*_bracketed(text, body), *(Skip(span, "note") for span in notes)]


def _bracketed(text: str, body: Span) -> Iterator[Skip]:
    for match in _BRACKETED.finditer(text, *body):
        start, end = match.span()
        # An ornament may hold the heading of its chapter.
        inside = find_headings(text, Span(start, end)) if match["caption"] else []
        end = next((one.span.start for one in inside if one.kind is HeadingKind.CHAPTER), end)
        yield Skip(trim(text, Span(start, end)), "caption" if match["caption"] else "note")


class _NoteFinder:
    """Finds each kind of note. It divides the body into paragraphs only if there may be one."""

    def __init__(self, text: str, body: Span, page_ends: Sequence[int]) -> None:
        self.text, self.body, self.page_ends = text, body, page_ends

    def labelled_notes(self) -> Iterator[Span]:
        """Marks such as "[1]", and the paragraphs that begin with a mark that came earlier."""
        waiting: dict[str, Span] = {}
        for match in _LABELS.finditer(self.text, *self.body):
            span, label = Span(*match.span()), match[0]
            if label in waiting and (note := self._note_at(span)):
                yield from (waiting.pop(label), note)
                continue
            before = self.text[max(0, span.start - 2) : span.start]
            if before.strip() or not self._opens_paragraph(span.start):
                waiting[label] = span
                # A capital in brackets may be an editor's, as in "[T]he".
                if not label[1].isalpha():
                    yield span

    def starred_notes(self) -> Iterator[Span]:
        """The paragraphs that begin with an asterisk or a dagger, after a word that has one."""
        marks: list[Span] = []
        emphasis_until = 0
        for match in _SYMBOL.finditer(self.text, *self.body):
            span = Span(*match.span())
            before = self.text[max(0, span.start - 2) : span.start]
            if span.start < emphasis_until:
                continue
            if closing := self._end_of_emphasis(span):
                emphasis_until = closing
            elif _NOTE_OPENING.match(self.text, span.end) and (note := self._note_at(span)):
                marks = [mark for mark in marks[-9:] if mark.end > span.start - _FARTHEST_MARK]
                if marks:
                    yield marks.pop()
                elif not self._ends_page(note):
                    continue
                yield note
            elif before.strip(" \n*") and not re.match(
                r"\w| +\*", self.text[span.end : span.end + 9]
            ):
                marks.append(span)

    def sections(self) -> Iterator[Span]:
        """A heading such as FOOTNOTES, with the entries under it."""
        headings = list(_NOTES_HEADING.finditer(self.text, *self.body))
        for heading, following in zip(headings, [*headings[1:], None], strict=False):
            start, end = trim(self.text, Span(*heading.span()))
            if not self._opens_paragraph(start):
                continue
            limit = min(self._next_heading(end), following.start() if following else self.body.end)
            last, is_labelled = self._end_of_entries(Span(end, limit))
            if heading["sure"] and last == end > self.body.end * 0.9 and limit == self.body.end:
                last = limit
            # A character's own notes may be numbered too, but the story goes on after them.
            ends_chapter = not self.text[last:limit].strip()
            if last > end and (heading["sure"] or is_labelled or ends_chapter):
                yield Span(start, last)

    def remarks(self) -> Iterator[Span]:
        """An author's or a transcriber's note: one paragraph, unless its end is plain to see."""
        done = 0
        # The first line has no line end before it.
        for match in _REMARK_LINE.finditer(f"\n{self.text}", self.body.start, self.body.end + 1):
            start, end = trim(self.text, Span(match.start(), match.end() - 1))
            if start < done or not self._opens_paragraph(start):
                continue
            limit = self._next_heading(end)
            under = self._paragraphs(Span(end, min(limit, end + _LONGEST_REMARK)))
            following = list(islice(under, _MOST_PARAGRAPHS if match["alone"] is not None else 1))
            words = [self.text[one.start : one.end] for one in following]
            divider = next((n for n, one in enumerate(words) if _DIVIDER.fullmatch(one)), 0)
            is_whole = limit - end <= _LONGEST_REMARK and not self._is_under_heading(start)
            length = divider or (len(words) if is_whole else 1)
            length = 1 if any(map(_SPEECH.match, words[:length])) else length
            done = max([end, *(one.end for one in following[:length])])
            yield Span(start, done)

    def _end_of_entries(self, under: Span) -> tuple[int, bool]:
        """Where the last note ends, and whether any has a mark other than a plain number."""
        last, is_labelled = under.start, False
        for start, end in self._paragraphs(under):
            is_labelled |= bool(_ENTRY.match(self.text, start, end))
            if _ENTRY.match(self.text, start, end) or _NUMBERED_ENTRY.match(self.text, start, end):
                last = end
            elif last == under.start or end - last > _LONGEST_FOOTNOTE:
                break
        return last, is_labelled

    @cached_property
    def _all_paragraphs(self) -> list[Span]:
        return paragraphs(self.text, self.body)

    @cached_property
    def _headings(self) -> list[Span]:
        found = find_headings(self.text, self.body)
        return [
            heading.span
            for heading in found
            if heading.stands_alone and not _NUMBERED_ENTRY.match(heading.title)
        ]

    def _paragraphs(self, within: Span) -> Iterator[Span]:
        """The paragraphs that begin or go on in the span, from its start."""
        first = bisect_right(self._all_paragraphs, within.start, key=lambda span: span.end)
        for index in range(first, len(self._all_paragraphs)):
            start, end = self._all_paragraphs[index]
            if start >= within.end:
                return
            yield trim(self.text, Span(max(start, within.start), end))

    def _opens_paragraph(self, offset: int) -> bool:
        index = bisect_left(self._all_paragraphs, (offset, 0))
        return any(span.start == offset for span in self._all_paragraphs[index : index + 1])

    def _next_heading(self, offset: int) -> int:
        index = bisect_left(self._headings, (offset, 0))
        return self._headings[index].start if index < len(self._headings) else self.body.end

    def _is_under_heading(self, offset: int) -> bool:
        """Whether the story of this chapter, or of a book with none, may still be to come."""
        index = bisect_left(self._headings, (offset, 0))
        if not index:
            return not self._headings and offset * 2 < self.body.start + self.body.end
        return offset - self._headings[index - 1].end < self._next_heading(offset) - offset

    def _note_at(self, mark: Span) -> Span | None:
        """The paragraph that the mark begins, or the rest of the page if it begins a line."""
        line_start = self.text.rfind("\n", max(0, mark.start - 80), mark.start)
        has_words = _WORDS.match(self.text, mark.end)
        if line_start < 0 or self.text[line_start : mark.start].strip() or not has_words:
            return None
        note = next(self._paragraphs(Span(mark.start, mark.end)))
        index = bisect_right(self.page_ends, mark.start)
        page_end = self.page_ends[index] if index < len(self.page_ends) else self.body.end + 1
        if page_end <= note.end + 2 and page_end - mark.start <= _LONGEST_FOOTNOTE:
            return trim(self.text, Span(mark.start, page_end))
        return note if self._opens_paragraph(mark.start) else None

    def _ends_page(self, note: Span) -> bool:
        index = bisect_left(self.page_ends, note.end)
        return any(
            _SPACE.fullmatch(self.text, note.end, end) for end in self.page_ends[index : index + 1]
        )

    def _end_of_emphasis(self, mark: Span) -> int:
        """Where the asterisks that this one opens are closed, or 0."""
        follows_word = self.text[mark.start - 1 : mark.start] not in ' \n“"‘(—_-'
        found = None if follows_word else _EMPHASIS.match(self.text, mark.start)
        return found.end() if found else 0
