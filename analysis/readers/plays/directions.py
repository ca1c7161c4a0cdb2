"""Tell stage directions from what is spoken."""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from analysis.document.spans import Span, trim

# The World Library's files of the 1990s repeat this between the acts.
NOTICE = re.compile(r"<<[^<>]{1,2000}>>")
PARAGRAPH = re.compile(r"[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*")

_MOVE = r"(?:(?:Re-?e|E)nter|ENTER|Exit|EXIT|Exeunt|EXEUNT|Manen?t)\b"
_SOUND = r"(?:Flourish|Alarums?|Sennet|Hautboys|Tucket|Excursions|Dumb[- ]show)\b"
# A bracket that is never closed, as in "[Exit.", ends with its line.
_BRACKETS = (
    rf"{NOTICE.pattern}|_?[\[{{][^\[\]{{}}]*+[\]}}]_?|_?\[[^\[\n]*|_\([^()]*+\)_|\(_[^()]*+\)"
)
_LINES = (
    # At the right margin, or after a speech's last sentence.
    rf"(?<=\S   ) *+_?(?:{_MOVE}|{_SOUND}|(?:He |She |They )?(?:[Dd]ies?|Aside)\b).*"
    r"|(?<=[.!?] ) ?_?(?:Exit|Exeunt)\b[^\n!?]{0,60}$"
    # On a line of its own. "Enter" also begins lines of verse, which go on in small letters.
    r"|^[ \t]*+_?(?:Exit|Exeunt|Re-enter|Enter(?= (?:an? |the |two |three )?[A-Z]))\b"
    r"[^\n!?]*+(?<![,;])$"
    r"|^[^\w\n]*+_?(?:(?:THE )?(?:CURTAIN|END|SONG)|ACT DROP|TABLEAU|FINIS|FIN|RIDEAU|Curtain|Song"
    r"|(?i:end of (?:the )?(?:\w+ )?(?:act|scene)(?: \w+)?))[^\w\n]*+_?$|^[ \t]*+[*=-][ *=-]{4,}+$"
)
_CUTS = {
    False: re.compile(f"{_BRACKETS}|{_LINES}", re.MULTILINE),
    True: re.compile(rf"{_BRACKETS}|\([^()]*+\)\.?|{_LINES}", re.MULTILINE),
}
_ENTRANCE = re.compile(rf"\s*+_?(?:{_MOVE}|{_SOUND}[.,;:])")
_LATER_ENTRANCE = re.compile(rf"[.;:,]\s++(?:{_MOVE}|(?:[Tt]hen )?enter\b)")
_PERSONAL = re.compile(
    r"[?!]|\b(?:I|O|(?i:me|my|mine|we|us|our|you|your|thou|thee|thy|ye|here|je|tu|vous|nous))\b"
)
_STAGE_WORD = re.compile(
    r"\b(?:trumpets?|drums?|music|thunder|knock\w*|shouts?|noise|within|march|dances?|fight|dies"
    r"|curtain|pause|silence|exits?|enters?|sings?|song|goes out|lights?)\b",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[^\W_]")
# The lengths that editions cut names to.
_ABBREVIATED = (3, 4, 5)


class Conventions(NamedTuple):
    """What tells one edition's stage directions from its speeches."""

    round_brackets: bool  # whether they hold directions, and not a speaker's own asides
    names: Set[str]  # the words of the speakers' names, in small letters


def uses_round_brackets(body: str) -> bool:
    """Whether more of them than of square ones stand between sentences, where directions do."""
    opening = re.findall(r"(?:\n\n|[A-Z]{2}|[.:!?])[ _]*+([\[(])", body)
    if "Exeunt" in body:
        return bool(re.search(r"\(_?Exeunt", body))
    return "[" not in body or opening.count("(") > opening.count("[")


def spoken_stretches(text: str, span: Span, conventions: Conventions) -> tuple[Span, ...]:
    """What is left of the text between one speaker's name and the next without its directions."""
    cuts = [Span(*cut.span()) for cut in _CUTS[conventions.round_brackets].finditer(text, *span)]
    cuts += _unbracketed(text, span, conventions)
    stretches, start = [], span.start
    for cut in [*sorted(cuts), Span(span.end, span.end)]:
        if _LETTER.search(text, start, cut.start):
            stretches.append(trim(text, Span(start, cut.start)))
        start = max(start, cut.end)
    return tuple(stretches)


def _unbracketed(text: str, span: Span, conventions: Conventions) -> Iterator[Span]:
    """The paragraphs, after the speech's first, that are directions from end to end."""
    paragraphs = PARAGRAPH.finditer(text, *span)
    next(paragraphs, None)
    follows_direction = False
    for paragraph in paragraphs:
        words = paragraph[0]
        is_direction = _is_direction(words, conventions.names, follows_direction=follows_direction)
        if is_direction:
            yield Span(*paragraph.span())
        follows_direction = is_direction or words.lstrip(" _").startswith(("[", "("))


def _is_direction(words: str, names: Set[str], *, follows_direction: bool) -> bool:
    if _ENTRANCE.match(words):
        return True
    if _PERSONAL.search(words) or words.lstrip(" _").startswith(("[", "(")):
        return False
    if _LATER_ENTRANCE.search(words):
        return True
    # A speaker who was interrupted by a direction goes on at the margin.
    if is_verse(words) or (follows_direction and words[0] not in " \t_"):
        return False
    capitalised = [word.lower() for word in re.findall(r"[A-ZÀ-Ý][^\W_]+", words)]
    has_name = any(word[:end] in names for word in capitalised for end in (None, *_ABBREVIATED))
    return has_name or bool(_STAGE_WORD.search(words))


def is_verse(paragraph: str) -> bool:
    """Whether it has three lines or more, each beginning with a capital."""
    initials = re.findall(r"^[^\w\n]*+_?(\w)", paragraph, re.MULTILINE)
    return len(initials) > 2 and all(map(str.isupper, initials))
