"""Divide a paragraph at its dashes and at the marks that have no partner in it."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from analysis.document.language import SpeechConventions
from analysis.document.spans import Span
from analysis.quotations.cues import is_tag
from analysis.quotations.marks import DOUBLE, GUILLEMETS

# Single marks cannot be told from the apostrophes of elision.
_FAMILIES = (GUILLEMETS, DOUBLE)
_SIGN = re.compile(r"""[«»“”"]|[—–―]+|--+|(?<!\S)-(?=\s)""")
_LEADING_DASH = re.compile(r"(?:[—–―]+|-+)(?=[\W_]{0,8}[^\W_])")
_FIRST_WORD = re.compile(r"""[\s_.…«“"(]{0,12}([^\W_])""")
_WORD_NEXT = re.compile(r"[^\S\n]?[^\W_]")
_BEFORE_REPLY = tuple('.!?…:»”"')
# Enough to see past a line break and an indent.
_GAP = 12


class Opening(Enum):
    NONE = auto()
    MARK = auto()
    DASH = auto()


class Part(NamedTuple):
    """Text without its own marks; `quotes` are the insides of the outermost pairs within it."""

    span: Span
    opening: Opening
    quotes: tuple[Span, ...]
    closed: bool


class _Sign(NamedTuple):
    span: Span
    opening: Opening  # NONE for a closing mark
    inside: Span | None = None  # for a pair, whose span takes in both marks


def parts_of(text: str, span: Span, speech: SpeechConventions) -> list[Part]:
    """Return the span's parts, in order. The first has no opening, and may be empty."""
    parts = []
    start, opening = span.start, Opening.NONE
    quotes: list[Span] = []
    for sign in _outermost(text, span, speech):
        if sign.inside is not None:
            quotes.append(sign.inside)
            continue
        closed = sign.opening is Opening.NONE
        parts.append(Part(Span(start, sign.span.start), opening, tuple(quotes), closed))
        start, opening, quotes = sign.span.end, sign.opening, []
    return [*parts, Part(Span(start, span.end), opening, tuple(quotes), closed=False)]


def _outermost(text: str, span: Span, speech: SpeechConventions) -> list[_Sign]:
    """The signs that no pair of marks encloses, with each pair as one sign."""
    signs: list[_Sign] = []
    waiting: list[int] = []
    found = list(_without_margin_marks(text, span, speech))
    for here, following in zip(found, [*found[1:], None], strict=False):
        mark = text[here.start]
        turned = not waiting and following is not None and _is_turned(text, here, following, speech)
        opener = text[signs[waiting[-1]].span.start] if waiting else ""
        if mark in "—–―-":
            signs.append(_Sign(here, Opening.DASH))
        elif turned or _opens(text, span, here.start, opener):
            waiting.append(len(signs))
            signs.append(_Sign(here, Opening.MARK))
        elif waiting:
            first = waiting.pop()
            start, inner = signs[first].span
            signs[first:] = [_Sign(Span(start, here.end), Opening.MARK, Span(inner, here.start))]
        else:
            signs.append(_Sign(here, Opening.NONE))
    return signs


def _opens(text: str, span: Span, offset: int, opener: str) -> bool:
    """Whether the mark opens, given the innermost mark that is still open."""
    mark = text[offset]
    if mark in "«“":
        return offset + 1 < span.end
    # Either guillemet carries speech into a new paragraph, and scanners turn some round.
    if offset == span.start or _before(text, span, offset).endswith(":"):
        return _FIRST_WORD.match(text, offset + 1, span.end) is not None or offset == span.start
    if mark != '"' or opener in ('"', "“"):
        return False
    return not text[offset - 1].isalnum() and bool(_WORD_NEXT.match(text, offset + 1, span.end))


def _is_turned(text: str, here: Span, following: Span, speech: SpeechConventions) -> bool:
    """Whether the first of two closing guillemets stands for an opening one."""
    return (
        text[here.start] == text[following.start] == "»"
        and text[here.start - 1].isspace()
        and _WORD_NEXT.match(text, here.end) is not None
        and not is_tag(text[here.end : following.start], speech)
    )


def _without_margin_marks(text: str, span: Span, speech: SpeechConventions) -> Iterator[Span]:
    """Some printers repeat a guillemet at the head of every line of a quotation."""
    signs = list(_marks_and_dashes(text, span, speech))
    surplus = text.count("«", *span) - text.count("»", *span)
    previous, in_margin = "", False
    for sign, following in zip(signs, [*signs[1:], None], strict=False):
        mark = text[sign.start]
        heads_line = (
            text[max(span.start, sign.start - _GAP) : sign.start].rstrip(" \t")[-1:] == "\n"
        )
        if heads_line and mark == "«":
            in_margin = previous == "«" and surplus > 0
        elif heads_line and mark == "»" and _WORD_NEXT.match(text, sign.end, span.end):
            in_margin = surplus < 0 and (
                in_margin or following is None or text[following.start] != "«"
            )
        else:
            in_margin = False
        if in_margin:
            surplus += 1 if mark == "»" else -1
        else:
            previous = mark if mark in "«»" else previous
            yield sign


def _marks_and_dashes(text: str, span: Span, speech: SpeechConventions) -> Iterator[Span]:
    """The language's marks, and the dashes that stand where a reply could begin."""
    used = (marks for marks in _FAMILIES if any(mark in marks.openers for mark in speech.marks))
    known = "".join(marks.openers + marks.closers for marks in used)
    start = span.start
    if leading := _LEADING_DASH.match(text, *span):
        yield Span(*leading.span())
        start = leading.end()
    for sign in _SIGN.finditer(text, start, span.end):
        if sign[0] in known or (sign[0][0] in "—–―-" and _opens_reply(text, span, sign)):
            yield Span(*sign.span())


def _opens_reply(text: str, span: Span, dash: re.Match[str]) -> bool:
    before = _before(text, span, dash.start())
    word = _FIRST_WORD.match(text, dash.end(), span.end)
    follows_sentence = not before or before.endswith((*_BEFORE_REPLY, "«"))
    return follows_sentence and word is not None and word[1].isupper()


def _before(text: str, span: Span, offset: int) -> str:
    return text[max(span.start, offset - _GAP) : offset].rstrip().rstrip("_")
