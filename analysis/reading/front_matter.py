"""The title page and contents that come before a book's first words."""

import re

from analysis.spans import Span, paragraphs, trim

_TITLE_PAGE = re.compile(
    r"\s{0,200}(?P<title>\w[^\n]{0,79})\n\s{0,200}_?(?i:by)\s{1,80}"
    r"(?P<author>[A-ZÀ-Ý][^\n_]{1,50})_?[^\S\n]{0,80}\n"
)
_LABEL = re.compile(r"(?:table of )?contents|table des mati[eè]res|by(?: .{1,50})?")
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
    if page is None or _is_prose(page["title"]) or _is_prose(page["author"]):
        return "", ""
    title, author = (name.strip() for name in (page["title"], page["author"]))
    return _unshouted(title), _unshouted(author)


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
    known = {_bare(name) for name in names if name}
    start = body.start
    for paragraph in paragraphs(text, front):
        words = text[paragraph.start : paragraph.end]
        is_label = _LABEL.fullmatch(_bare(words)) and not _is_prose(words)
        if listing.overlap(paragraph) or is_label or _bare(words) in known:
            start = paragraph.end
        elif _is_prose(words):
            break
    else:
        if front.end == first_chapter and front.end - start <= _LONGEST_TITLE_PAGE:
            return first_chapter
    rest = trim(text, Span(start, body.end))
    return rest.start if rest.end > rest.start else body.start


def _bare(words: str) -> str:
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
