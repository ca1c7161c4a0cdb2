"""Find the paragraphs of a marked-up book that are not its story, where no markup says so."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from analysis.readers.document import one_line
from analysis.readers.front_matter import IMPRINT, PUBLISHERS_PAGE, bare_words
from analysis.readers.markup.paragraphs import NOTE_LINK, TextBlock

_NOTES = re.compile(r"(?:foot|end ?|chapter end |(?:author|translator|editor) ?s? )notes?")
_NOTE_LABEL = re.compile(r"chapter (?:end )?(?:notes|summary)|see the end of the \w+ for .*notes")
_ASIDE_LABEL = re.compile(r"summary|(?:end )?notes")
# A chapter may be called so too.
_AMBIGUOUS = re.compile(r"(?:foot|end ?)?notes?|cover|credits|dedication|glossary|copyright")
_ENTRY = re.compile(r"[\[(]?[\d*†]|[^.!?]{1,40}(?::| [—–-]) ")
_FIRST_PAGE_SIGN = re.compile(
    r"(?im)\b\d[\d,. k]{1,9}(?:words|mots)\W*$|\bword count\b|\w@[\w-]+\.\w"
)
_NAME = r"[A-ZÀ-Ý]\S*(?: (?:[A-ZÀ-Ý(]\S*|and|et|&|d[aeiu]|l[ae]|v[ao]n|der|d['’]\S+))*"
_BYLINE = re.compile(rf"(?i:(?:an? (?:\w+ ){{1,2}}|written )?by|par):?\s+(?P<author>{_NAME})")
_SUBTITLE = re.compile(r"(?i)an? (?:novel|novella|(?:short )?story|memoir)|roman|nouvelle")
_SHORTEST_CHAPTER = 400  # characters
# A long copyright page, or a few pages of praise and advertisements with no heading.
_LONGEST_PAGE = 5_000
# A manuscript's first page has an address, a word count, the title and the author's name.
_FIRST_PAGE_BLOCKS, _LONGEST_ADDRESS = 20, 250


def mark_apparatus(blocks: Sequence[TextBlock], author: str = "") -> None:
    """Mark notes as skipped, and a publisher's pages at either end as outside the body."""
    inside = [block for block in blocks if not block.outside]
    _mark_linked_notes(inside)
    parts = _divisions(inside)
    chapters = _titled_chapters(parts)
    for part in parts:
        is_notes = _NOTES.fullmatch(_title(part[0])) and part[0] not in chapters
        if (is_notes or _is_page_of_notes(part)) and len(parts) > 1:
            for block in part:
                block.skip = "note"
    for ends in (parts, parts[::-1]):
        for part in ends[: _publishers_pages(ends, chapters, author)]:
            for block in part:
                block.outside = True
    _trim_ends(inside)


def manuscript_heading(blocks: Sequence[TextBlock]) -> tuple[str, str]:
    """Return the title and author on a manuscript's first page, which is then outside the body."""
    page: list[TextBlock] = []
    for block in blocks[:_FIRST_PAGE_BLOCKS]:
        if len(block.text) > _LONGEST_ADDRESS:
            break
        page.append(block)
    lines = [(block, line) for block in page for line in block.text.split("\n")]
    signs = [one for one in page if _FIRST_PAGE_SIGN.search(one.text)]
    for index, (block, line) in enumerate(lines[1:-1] if signs else (), 1):
        alone = line.lower() == "by"
        # With no "by", the name from the address stands again under a centred title.
        is_repeated = index > 2 and block.is_centred and lines[0][1].startswith(line)
        name = lines[index + 1][1] if alone else line
        if byline := _BYLINE.fullmatch(f"by {name}" if alone or is_repeated else line):
            named = lines[index + 1][0] if alone else block
            counts = [one for one in signs[-1:] if page.index(one) <= page.index(named) + 2]
            for one in page[: max(map(page.index, [named, *counts])) + 1]:
                one.outside = True
            has_subtitle = index > 1 and _SUBTITLE.fullmatch(lines[index - 1][1])
            title = one_line(lines[index - 1 - bool(has_subtitle)][1])
            return title.title() if title.isupper() else title, one_line(byline["author"])
    return "", ""


def _trim_ends(inside: Sequence[TextBlock]) -> None:
    """A closing line of copyright, and whatever is skipped at either end, is outside the body."""
    story = [block for block in inside if not block.outside]
    for block in story[1:][-1:]:
        block.outside = len(block.text) < _LONGEST_ADDRESS and bool(IMPRINT.search(block.text))
    for ends_first in (story, story[::-1]) if not all(one.skip for one in story) else ():
        for block in ends_first:
            if not block.skip:
                break
            block.outside = True


def _mark_linked_notes(blocks: Sequence[TextBlock]) -> None:
    """A note is the paragraph that an earlier note mark links to."""
    targets: set[str] = set()
    for block in blocks:
        is_label = len(block.text) < _LONGEST_ADDRESS and _NOTE_LABEL.fullmatch(_words(block))
        if is_label or (not block.level and not targets.isdisjoint(block.anchors)):
            block.skip = "note"
        else:
            targets |= {mark.value for mark in block.marks if mark.role == NOTE_LINK}
    for label, note in pairwise(blocks):
        if note.skip == "note" and not label.level and _ASIDE_LABEL.fullmatch(_words(label)):
            label.skip = "note"


def _is_page_of_notes(part: Sequence[TextBlock]) -> bool:
    """A note's later paragraphs have no anchor of their own."""
    linked = [bool(block.skip and block.anchors) for block in part]
    return part[0].starts_page and linked[0] and 1 < sum(linked) >= len(part) / 2


def _titled_chapters(parts: Sequence[list[TextBlock]]) -> set[TextBlock]:
    """The headings of the parts that are like the other chapters, where those have no numbers."""
    sizes = {part[0]: sum(len(block.text) for block in part) for part in parts}
    long = [first for first, size in sizes.items() if size >= _SHORTEST_CHAPTER and _title(first)]
    if not long or sum(map(_is_numbered, long)) * 2 >= len(long):
        return set()
    least = max(_SHORTEST_CHAPTER, median(sizes[first] for first in long) / 2)
    return {
        first
        for first, *rest in parts
        if (first.level or first.opens) and sizes[first] >= least
        if _AMBIGUOUS.fullmatch(_title(first)) or not PUBLISHERS_PAGE.fullmatch(_title(first))
        if sum(bool(one.skip or _ENTRY.match(one.text) or IMPRINT.search(one.text)) for one in rest)
        < len(rest) / 3
    }


def _divisions(blocks: Sequence[TextBlock]) -> list[list[TextBlock]]:
    """The runs of blocks that a heading, an entry of the navigation or a new page begins."""
    parts: list[list[TextBlock]] = []
    for block in blocks:
        if not parts or block.level or block.opens or block.starts_page:
            parts.append([])
        parts[-1].append(block)
    return parts


def _publishers_pages(
    parts: Sequence[list[TextBlock]], chapters: set[TextBlock], author: str
) -> int:
    """How many parts at the start are a publisher's, with any short pages among those."""
    count = unexplained = 0
    sizes = [sum(len(block.text) for block in part) for part in parts]
    for index, part in enumerate(parts[:-1]):
        if part[0] in chapters and not _is_about(part[0], author):
            break
        is_brief = sizes[index] < _LONGEST_PAGE and sizes[index] * 2 < sum(sizes)
        is_imprint = is_brief and any(IMPRINT.search(block.text) for block in part)
        is_named = PUBLISHERS_PAGE.fullmatch(_title(part[0])) or _is_about(part[0], author)
        if is_named or (is_imprint and not _is_numbered(part[0])):
            if sizes[index] * 2 < sum(sizes) or all(block.skip for block in part[1:]):
                count = index + 1
        elif not all(block.skip for block in part):
            unexplained += sizes[index]
            if _is_numbered(part[0]) or unexplained > min(_LONGEST_PAGE, sum(sizes) / 10):
                break
    return count


def _is_about(block: TextBlock, author: str) -> bool:
    return _title(block) == f"about {bare_words(author)}"


def _is_numbered(block: TextBlock) -> bool:
    return bool(re.match(r"(?:chap|part|book|livre|prolog|[eé]pilog|\d|[ivxl]+\b)", _title(block)))


def _title(block: TextBlock) -> str:
    if block.opens:
        return bare_words(block.opens[1])
    return _words(block) if block.level or block.starts_page else ""


def _words(block: TextBlock) -> str:
    return bare_words(block.text[:_LONGEST_ADDRESS])
