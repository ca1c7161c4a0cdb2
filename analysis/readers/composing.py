"""Build a plain text from a marked-up file, noting where each part lands."""

from analysis.document.spans import Span


class Composer:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._pending = ""
        self.length = 0

    def write(self, text: str) -> Span:
        """Add the text as it is."""
        if not text:
            return Span(self.length, self.length)
        start = self.position
        self._parts += [self._pending, text]
        self._pending, self.length = "", start + len(text)
        return Span(start, self.length)

    def gap(self, white_space: str) -> None:
        """Put a space, a line end or a blank line before the next text. The widest gap wins."""
        if self.length:
            self._pending = max(self._pending, white_space, key=("", " ", "\n", "\n\n").index)

    def paragraph(self, text: str) -> Span:
        self.gap("\n\n")
        span = self.write(text)
        self.gap("\n\n")
        return span

    @property
    def position(self) -> int:
        """Where the next text will start."""
        return self.length + len(self._pending)

    @property
    def text(self) -> str:
        return "".join(self._parts)
