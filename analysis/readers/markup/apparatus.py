"""Find the paragraphs of a marked-up book that are not its story, where no markup says so."""

import re
from collections.abc import Sequence

from analysis.readers.document import one_line
from analysis.readers.front_matter import IMPRINT, PUBLISHERS_PAGE, bare_words
from analysis.readers.markup.paragraphs import NOTE_LINK, TextBlock

_NOTES = re.compile(r"(?:foot|end ?|chapter end |(?:author|translator|editor) ?s? )notes?")
_NOTE_LABEL = re.compile(r"chapter (?:end )?(?:notes|summary)|see the end of the \w+ for .*notes")
_WORD_COUNT = re.compile(r"(?im)\b\d[\d,. ]{1,9}(?:words|mots)\b|\bword count\b")
_BYLINE = re.compile(r"(?i:(?:an? \w+ )?by|par):?\s+(?P<author>[A-ZÀ-Ý][^\n]{1,60})")
# A long copyright page, or a few pages of praise and advertisements with no heading.
_LONGEST_PAGE = 5_000
# A manuscript's first page has an address, a word count, the title and the author's name.
_FIRST_PAGE_BLOCKS, _LONGEST_ADDRESS = 20, 250


def mark_apparatus(blocks: Sequence[TextBlock]) -> None:
    """Mark notes as skipped, and a publisher's pages at either end as outside the body."""
    inside = [block for block in blocks if not block.outside]
    _mark_linked_notes(inside)
    parts = _divisions(inside)
    for part in parts:
        if _NOTES.fullmatch(_title(part[0])) and len(parts) > 1:
            for block in part:
                block.skip = "note"
    for ends in (parts, parts[::-1]):
        for part in ends[: _publishers_pages(ends)]:
            for block in part:
                block.outside = True
    story = [block for block in inside if not block.outside]
    for ends_first in (story, story[::-1]) if not all(one.skip for one in story) else ():
        for block in ends_first:
            if not block.skip:
                break
            block.outside = True


def manuscript_heading(blocks: Sequence[TextBlock]) -> tuple[str, str]:
    """Return the title and author on a manuscript's first page, which is then outside the body."""
    page: list[TextBlock] = []
    for block in blocks[:_FIRST_PAGE_BLOCKS]:
        if len(block.text) > _LONGEST_ADDRESS:
            break
        page.append(block)
    lines = [(block, line) for block in page for line in block.text.split("\n")]
    for index, (block, line) in enumerate(lines[1:-1], 1):
        alone = line.lower() == "by"
        byline = _BYLINE.fullmatch(f"by {lines[index + 1][1]}" if alone else line)
        if byline and any(_WORD_COUNT.search(one.text) for one in page):
            named = lines[index + 1][0] if alone else block
            counted = [one for one in page if _WORD_COUNT.search(one.text)][:1]
            for one in page[: max(map(page.index, [named, *counted])) + 1]:
                one.outside = True
            title = one_line(lines[index - 1][1])
            return title.title() if title.isupper() else title, one_line(byline["author"])
    return "", ""


def _mark_linked_notes(blocks: Sequence[TextBlock]) -> None:
    """A note is the paragraph that an earlier note mark links to."""
    targets: set[str] = set()
    for block in blocks:
        is_label = len(block.text) < _LONGEST_ADDRESS and _NOTE_LABEL.fullmatch(_words(block))
        if is_label or (not block.level and not targets.isdisjoint(block.anchors)):
            block.skip = "note"
        else:
            targets |= {mark.value for mark in block.marks if mark.role == NOTE_LINK}


def _divisions(blocks: Sequence[TextBlock]) -> list[list[TextBlock]]:
    """The runs of blocks that a heading, an entry of the navigation or a new page begins."""
    parts: list[list[TextBlock]] = []
    for block in blocks:
        if not parts or block.level or block.opens or block.starts_page:
            parts.append([])
        parts[-1].append(block)
    return parts


def _publishers_pages(parts: Sequence[list[TextBlock]]) -> int:
    """How many parts at the start are a publisher's, with any short pages among those."""
    count = unexplained = 0
    sizes = [sum(len(block.text) for block in part) for part in parts]
    for index, part in enumerate(parts[:-1]):
        is_brief = sizes[index] < _LONGEST_PAGE and sizes[index] * 2 < sum(sizes)
        is_imprint = is_brief and any(IMPRINT.search(block.text) for block in part)
        if PUBLISHERS_PAGE.fullmatch(_title(part[0])) or (is_imprint and not _is_numbered(part[0])):
            if sizes[index] * 2 < sum(sizes) or all(block.skip for block in part[1:]):
                count = index + 1
        elif not all(block.skip for block in part):
            unexplained += sizes[index]
            if _is_numbered(part[0]) or unexplained > min(_LONGEST_PAGE, sum(sizes) / 10):
                break
    return count


def _is_numbered(block: TextBlock) -> bool:
    return bool(re.match(r"(?:chap|part|book|livre|prolog|[eé]pilog|\d|[ivxl]+\b)", _title(block)))


def _title(block: TextBlock) -> str:
    if block.opens:
        return bare_words(block.opens[1])
    return _words(block) if block.level or block.starts_page else ""


def _words(block: TextBlock) -> str:
    return bare_words(block.text[:_LONGEST_ADDRESS])
