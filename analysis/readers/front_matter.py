"""The title page and contents that come before a book's first words."""

import re

from analysis.document.spans import Span, paragraphs, trim
from analysis.readers.document import one_line

_TITLE_PAGE = re.compile(
    r"\s{0,200}(?P<title>\w[^\n]{0,79})\n"
    r"(?:\s{0,200}(?P<subtitle>(?:[Aa][Nn]?|[Oo][Rr],?) [^\n]{1,79})\n)?\s{0,200}_?(?i:by)\s{1,80}"
    r"(?P<author>[A-ZÀ-Ý][^\n_]{1,50})_?[^\S\n]{0,80}\n"
)
CONTENTS = "(?:table of )?contents|table des mati[eè]res"
_LABEL = re.compile(rf"{CONTENTS}|by(?: .{{1,50}})?")
_SENTENCE_END = re.compile(r"[.!?…][\W_]{0,4}$")
_SPEECH = re.compile(r"[_\s]*[“\"‘'«—]")

# The contents of War and Peace take 7,000 characters; a list with summaries takes a few times that.
_LONGEST_FRONT_MATTER = 50_000
# More unexplained text than this may be verse, or prose in a script that has no capitals.
_LONGEST_TITLE_PAGE = 1_500
# A paragraph of this many words is running text, however it ends.
_WORDS_IN_PROSE = 25


def title_and_author(text: str) -> tuple[str, str]:
    """The names in an opening of the form `Title`, `by Author`, or else two empty strings."""
    page = _TITLE_PAGE.match(text)
    if page is None or any(_is_prose(line) for line in page.groups() if line):
        return "", ""
    title, author = (name.strip() for name in (page["title"], page["author"]))
    return _unshouted(title), _unshouted(author)


def as_printed(title: str, text: str) -> str:
    """A title from a file's name, with the punctuation that the text's first line gives it."""
    line = one_line(text[:_LONGEST_TITLE_PAGE].lstrip().partition("\n")[0]).strip("_*#. ")
    same = bare(line).replace(" ", "") == bare(title).replace(" ", "")
    return _unshouted(line) if same and bare(line) else title


def _unshouted(name: str) -> str:
    return re.sub(r"[\w'’]+", lambda word: word[0].capitalize(), name) if name.isupper() else name


def start_of_text(
    text: str, body: Span, *, first_chapter: int | None, entries: list[Span], names: list[str]
) -> int:
    """Where the book proper starts.

    That is the first chapter, if no prose comes before it. Otherwise only what is sure to be front
    matter is passed over: up to the last title, author's name or entry of the contents before the
    prose. So a preface, or an opening with no heading, stays in.
    """
    limit = body.end if first_chapter is None else first_chapter
    front = Span(body.start, min(limit, body.start + _LONGEST_FRONT_MATTER))
    listing = Span(entries[0].start, entries[-1].end) if entries else Span(0, 0)
    known = {bare(name) for name in names if name}
    start = body.start
    for paragraph in paragraphs(text, front):
        words = text[paragraph.start : paragraph.end]
        if listing.overlap(paragraph) or is_label(words) or bare(words) in known:
            start = paragraph.end
        elif _is_prose(words):
            break
    else:
        if front.end == first_chapter and front.end - start <= _LONGEST_TITLE_PAGE:
            return first_chapter
    rest = trim(text, Span(start, body.end))
    return rest.start if rest.end > rest.start else body.start


def is_label(words: str) -> bool:
    """Whether it is `Contents`, or `by` with or without a name."""
    return _LABEL.fullmatch(bare(words)) is not None and not _is_prose(words)


def bare(words: str) -> str:
    """The words without case or punctuation."""
    return " ".join(re.findall(r"\w+", words.replace("_", " ").casefold()))


def _is_prose(paragraph: str) -> bool:
    """Whether it is speech or sentences: a title page begins most words with a capital."""
    words = paragraph.split()
    small = sum(word[0].islower() for word in words)
    if _SPEECH.match(paragraph):
        return True
    if len(words) >= _WORDS_IN_PROSE:
        return small * 2 >= len(words) or not any(letter.isupper() for letter in paragraph)
    return small * 3 >= len(words) and _SENTENCE_END.search(paragraph) is not None
