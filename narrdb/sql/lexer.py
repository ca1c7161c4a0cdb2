"""Cut SQL into tokens as PostgreSQL does, far enough to tell code from strings and comments."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits
from typing import NamedTuple

from analysis.errors import UserError


def _letter_or(others: str = "") -> str:
    """A class of these characters and the letters, which to PostgreSQL include all but ASCII.

    It lists what it leaves out, because a range over all Unicode takes milliseconds to compile.
    """
    left_out = {*map(chr, range(128))} - {*ascii_letters, "_", *others}
    return f"[^{re.escape(''.join(sorted(left_out)))}]"


_NAME = f"{_letter_or()}{_letter_or(digits)}*+"
_END_OF_VALUE = _letter_or(digits + ")]'\"")
_BLANK = r"[ \t\n\r\f\v]"
_LINE_COMMENT = r"--[^\n\r]*+"
_ESCAPED = r"'(?:[^'\\]|\\.|'')*+'"
# A string goes on after a line break, and keeps the rules of its first part.
_BREAK = rf"[ \t\f\v]*+(?:{_LINE_COMMENT})?[\n\r](?:{_BLANK}|{_LINE_COMMENT})*+"
_TAG = rf"\$(?:{_NAME})?\$"
_DOLLARS = rf"(?P<tag>{_TAG}).*?(?P=tag)"
_KINDS = {
    "space": rf"{_BLANK}+|{_LINE_COMMENT}",
    "comment": r"/\*",
    "string": r"'(?:[^']|'')*+'",
    "quoted": rf"""[eE]{_ESCAPED}(?:{_BREAK}{_ESCAPED})*+|"(?:[^"]|"")*+"|{_DOLLARS}""",
    "unclosed": rf"""[eE]?'|"|{_TAG}""",
    "word": f"{_letter_or()}{_letter_or(digits + '$')}*",
    "numbered": r"\$[0-9]+",
    # A colon straight after a value parts a slice, as in aliases[1:n], or a key from its value.
    "parameter": f"(?<!{_END_OF_VALUE}):{_NAME}",
    "sign": r"::|.",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{rule})" for kind, rule in _KINDS.items()), re.DOTALL)
_COMMENT_MARK = re.compile(r"/\*|\*/")


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokens(text: str) -> Iterator[Token]:
    """All but spaces and comments."""
    position = 0
    while match := _TOKEN.match(text, position):
        kind, position = str(match.lastgroup), match.end()
        if kind == "unclosed":
            raise UserError(f"The {match[0]} on line {line_at(text, match.start())} is not closed.")
        if kind == "comment":
            position = _comment_end(text, match.start())
        elif kind != "space":
            yield Token(kind, match[0], match.start())


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _comment_end(text: str, start: int) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    raise UserError(f"The comment on line {line_at(text, start)} is not closed.")
