"""The ways that headings write their numbers, in English and French."""

import re

_ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_ROMAN = "(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})(?<=[ivxlc])"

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

# For use in a pattern that ignores case.
NUMBER = rf"(?:[0-9]{{1,3}}|{_ROMAN}|(?:(?:{_TENS})(?:[- ]et)?[- ])?(?:{_WORD}))(?![^\W_])"


def notation(number: str) -> str:
    """Whether a match of `NUMBER` is "arabic", "roman" or "words"."""
    if number.isdigit():
        return "arabic"
    return "roman" if set(number.lower()) <= set(_ROMAN_DIGITS) else "words"


def value(number: str) -> int:
    """What a match of `NUMBER` stands for."""
    match notation(number):
        case "arabic":
            return int(number)
        case "roman":
            digits = [_ROMAN_DIGITS[letter] for letter in number.lower()]
            pairs = zip(digits, [*digits[1:], 0], strict=True)
            return sum(-digit if digit < following else digit for digit, following in pairs)
        case _:
            return sum(_WORDS.get(word, 0) for word in re.split("[- ]", number.lower()))
