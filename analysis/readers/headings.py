"""The lines that look like headings. Which of them are chapters is for `chapters` to say."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from analysis.document.spans import Span
from analysis.readers.document import one_line

_ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_ROMAN = "(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})(?<=[ivxlc])"

# The ways that headings write their numbers, in English and French.
_FROM_ONE = (
    (
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
        "sixteen seventeen eighteen nineteen"
    ),
    (
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
        "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
    ),
    "un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize",
    (
        "premier deuxième troisième quatrième cinquième sixième septième huitième neuvième "
        "dixième onzième douzième treizième quatorzième quinzième seizième"
    ),
    "première seconde",
)
_FROM_TWENTY = (
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth",
    "vingt trente quarante cinquante soixante",
    "vingtième trentième quarantième cinquantième soixantième",
)
_WORDS = {
    **{word: value for row in _FROM_ONE for value, word in enumerate(row.split(), 1)},
    **{word: tens * 10 for row in _FROM_TWENTY for tens, word in enumerate(row.split(), 2)},
}
# Capitals often lose their accents.
_WORDS |= {word.replace("è", "e"): value for word, value in _WORDS.items()}

_TENS = "|".join(word for word, value in _WORDS.items() if value % 10 == 0)
_WORD = "|".join(_WORDS)
_ZERO = ("zero", "zéro")

# For use in a pattern that ignores case.
NUMBER = rf"(?:[0-9]{{1,3}}|{_ROMAN}|(?:(?:{_TENS})(?:[- ]et)?[- ])?(?:{_WORD}))(?![^\W_])"
_ORNAMENT = " \t_*#=[]—–-"
_SEPARATOR = re.compile(r"[_*\]]*(?:\s*[.:—–]|\s*--|\s+-\s|\s\s|\t)")
_BLANK_LINE = re.compile(r"\n[^\S\n]*(?:\n|\Z)")
_SPEECH = re.compile(r"[“”\"«»]|[,;:]$|--$")

# Three wrapped lines: longer than this is a summary or the story itself.
_LONGEST_TITLE = 200
# A title in ordinary case that is longer than this cannot be told from a first sentence.
_LONGEST_PLAIN_TITLE = 60
# A line that is longer than this, with text right below, is the first of a wrapped paragraph.
_LONGEST_RUN_IN_TITLE = 40
# Some fifty times what War and Peace has. A file with more is a list, and is not searched further.
_MOST_LINES = 50_000


class HeadingKind(Enum):
    """What a heading calls its section. A numeral is a number with no word before it."""

    PART = auto()
    CHAPTER = auto()
    LETTER = auto()
    SERIAL = auto()
    NUMERAL = auto()


class Heading(NamedTuple):
    """A line that looks like a heading. `number` is 0 for a prologue and -1 for an ending.

    `label` is the `BOOK II` of the title `BOOK II. Exile`. `span` takes in a title underneath.
    """

    kind: HeadingKind
    number: int
    notation: str
    label: str
    title: str
    span: Span
    stands_alone: bool


SERIAL_NOUNS = """episode épisode ep ch instalment installment arc session entry day jour week
night""".split()
_KEYWORDS = {
    word: kind
    for kind, words in {
        HeadingKind.PART: "book part volume vol phase act epilogue livre partie tome acte",
        HeadingKind.CHAPTER: "chapter chap stave canto adventure chapitre"
        # As OCR misreads it.
        " chaptee chaptek chafter ohapter",
        HeadingKind.LETTER: "letter lettre",
        HeadingKind.SERIAL: " ".join(SERIAL_NOUNS),
    }.items()
    for word in words.split()
}
# What OCR makes of a Roman number after a word in capitals.
_MISREAD = r"(?-i:(?<=[A-Z]\ |\ \ )[IVXLHYTU][IVXLHYTUilmn1]{0,5}(?=\.?\ *$))"
# Ruling out most lines at a glance halves the time.
_SENTENCE = r"(?-i:[A-Za-z'’]++,?(?:\ [a-z][a-z'’]*+,?){3}\ [a-z])"
_KEYWORD = "|".join(_KEYWORDS)
_LINE = re.compile(
    rf"""^[^\S\n]{{0,80}}+(?=\S)(?!{_SENTENCE})(?P<line>(?:[_*\#=\[—–-]{{1,6}}\ ?)?
    (?: (?:s(?:ea|ai)son\ \d\d?[,:.]?\ )?
        (?P<keyword>{_KEYWORD})\.?[^\S\n]{{1,4}}(?:the\ {{1,2}}|\#)?
        (?P<number>{NUMBER}|z[eé]ro\b|last\b|dernier\b|{_MISREAD})
      | (?:the\ {{1,2}})?(?P<ordinal>{NUMBER})(?<=\w{{4}})\ {{1,2}}(?P<noun>{_KEYWORD})\b
      | (?P<numeral>{NUMBER})
      | (?P<unnumbered>prologue|[eé]pilogue|conclusion)\b
    )(?P<rest>(?-i:(?![^\S\n][a-z]))[^\n]{{0,200}}))$""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def number_value(number: str) -> int:
    """What a match of `NUMBER` stands for."""
    match _number_notation(number):
        case "arabic":
            return int(number)
        case "roman":
            digits = [_ROMAN_DIGITS[letter] for letter in number.lower()]
            pairs = zip(digits, [*digits[1:], 0], strict=True)
            return sum(-digit if digit < following else digit for digit, following in pairs)
        case _:
            return sum(_WORDS.get(word, 0) for word in re.split("[- ]", number.lower()))


def find_headings(text: str, body: Span) -> list[Heading]:
    """Every line of the body that could be a heading or an entry in a list of contents."""
    lines = list(islice(_LINE.finditer(text, *body), _MOST_LINES))
    return list(_headings(text, body, lines)) if len(lines) < _MOST_LINES else []


def is_named_heading(line: str) -> bool:
    """Whether the line begins with a word such as "Chapter" or "Book", and a number."""
    found = _LINE.match(line)
    return bool(found and not found["numeral"] and _is_well_formed(found))


def _number_notation(number: str) -> str:
    """Whether a match of `NUMBER` is "arabic", "roman" or "words"."""
    if number.isdigit():
        return "arabic"
    return "roman" if set(number.lower()) <= set(_ROMAN_DIGITS) else "words"


def _headings(text: str, body: Span, lines: list[re.Match[str]]) -> Iterator[Heading]:
    position = body.start
    for line in lines:
        if line.start() >= position and _is_well_formed(line):
            heading = _heading(text, body, line)
            position = heading.span.end
            yield heading


def _is_well_formed(line: re.Match[str]) -> bool:
    """False for a sentence that happens to begin like a heading."""
    title = line["rest"].strip(_ORNAMENT + ".:")
    if line["line"][0].islower() and (title or line["rest"] or line["unnumbered"]):
        return False
    if not title:
        return True
    if title[0].islower():
        return False
    separated = _SEPARATOR.match(line["rest"]) is not None
    spaced = line["rest"].startswith(" ")
    if line["numeral"] is None:
        return separated or (spaced and (line["keyword"] is not None or title.isupper()))
    return (separated or spaced) and _number_notation(line["numeral"]) != "words"


def _heading(text: str, body: Span, line: re.Match[str]) -> Heading:
    written = line["number"] or line["ordinal"] or line["numeral"] or ""
    if written:
        number = number_value(written) or (
            0 if written.isdigit() or written.lower() in _ZERO else -1
        )
    else:
        number = 0 if line["unnumbered"].lower() == "prologue" else -1

    title, end = _tidy(line["line"]), line.end()
    if not line["rest"].strip(_ORNAMENT + ".:") and (below := _title_below(text, line, body.end)):
        title, end = f"{title.rstrip('.:')}. {_tidy(text[below.start : below.end])}", below.end
    return Heading(
        kind=_kind(line),
        number=number,
        notation=_number_notation(written),
        label=_tidy(text[line.start() : line.start("rest")]),
        title=title,
        span=Span(line.start("line"), end),
        stands_alone=_stands_alone(text, line),
    )


def _kind(line: re.Match[str]) -> HeadingKind:
    keyword = (line["keyword"] or line["noun"] or "").casefold()
    return HeadingKind.NUMERAL if line["numeral"] else _KEYWORDS.get(keyword, HeadingKind.PART)


def _stands_alone(text: str, line: re.Match[str]) -> bool:
    """False if the line carries on a paragraph or, without saying `Chapter`, begins one."""
    above = text[max(0, line.start() - _LONGEST_TITLE) : line.start()].removesuffix("\n")
    above = above.rpartition("\n")[2].strip()
    unfinished = above[-1:].islower() or above.endswith((",", ";"))
    # A title page may end just above the first chapter, with no blank line between.
    is_named = line["keyword"] and line["line"][0].isupper()
    under_title = is_named and len(above) < _LONGEST_PLAIN_TITLE
    if unfinished and not under_title and not _LINE.match(above):
        return False
    title = line["rest"].strip(_ORNAMENT + ".:")
    if _kind(line) is HeadingKind.CHAPTER or title.isupper() or len(title) <= _LONGEST_RUN_IN_TITLE:
        return True
    return _BLANK_LINE.match(text, line.end()) is not None


def _title_below(text: str, above: re.Match[str], limit: int) -> Span | None:
    """The paragraph after a bare `CHAPTER I`, if it reads as the chapter's title."""
    start = above.end()
    window = text[start : min(limit, start + 2 * _LONGEST_TITLE)]
    start += len(window) - len(window.lstrip())
    title = _BLANK_LINE.split(window.lstrip(), maxsplit=1)[0].rstrip()
    if not title or len(title) > _LONGEST_TITLE:
        return None
    for line in _LINE.finditer(title):
        begins_with_pronoun = line["numeral"] == "I" and re.match(r" \w", line["rest"])
        # "The First Day" and "Conclusion" are titles too.
        is_title = line["line"].lower().startswith("conclusion") or (
            _kind(line) is HeadingKind.SERIAL and _kind(above) is not HeadingKind.SERIAL
        )
        if _is_well_formed(line) and not begins_with_pronoun and not is_title:
            return None
    words = _tidy(title)
    if words.isupper():
        is_title = words[0] not in "“\"‘'«" or words[-2:-1].isalpha()
    else:
        is_title = (
            len(title) <= _LONGEST_PLAIN_TITLE
            and words[:1].isupper()
            and not _SPEECH.search(words)
            and (words[-1].isalnum() or _is_in_title_case(words))
        )
    return Span(start, start + len(title)) if is_title else None


def _is_in_title_case(title: str) -> bool:
    # Words of up to three letters stay small in a title.
    long_words = [word for word in title.split()[1:] if len(word) > 3]
    return bool(long_words) and all(word[0].isupper() for word in long_words)


def _tidy(title: str) -> str:
    return one_line(title.replace("_", "")).strip(_ORNAMENT)
