"""A text as bare words, which rewrapping and new punctuation leave alone."""

import re
from bisect import bisect_left, bisect_right

from analysis.document.spans import Span

_WORD = re.compile(r"[^\W_]+")


class Wording:
    def __init__(self, text: str) -> None:
        self.text = text
        matches = list(_WORD.finditer(text))
        self.starts = [match.start() for match in matches]
        self.ends = [match.end() for match in matches]
        self.words = [match[0].casefold() for match in matches]

    def within(self, span: Span) -> range:
        """The words that the span touches."""
        return range(bisect_right(self.ends, span.start), bisect_left(self.starts, span.end))

    def letters(self, first: int, end: int) -> str:
        """Without spaces, so that "to-day" is "today"."""
        return "".join(self.words[max(first, 0) : end])
