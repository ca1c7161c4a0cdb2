"""Score found speech against true speech, letter by letter."""

from collections.abc import Iterable
from dataclasses import dataclass

from analysis.spans import Span


@dataclass(frozen=True)
class DetectionCounts:
    """Letters found, truly spoken, and both. Add the counts of several books to pool them."""

    found: int = 0
    spoken: int = 0
    shared: int = 0

    def __add__(self, other: "DetectionCounts") -> "DetectionCounts":
        return DetectionCounts(
            self.found + other.found, self.spoken + other.spoken, self.shared + other.shared
        )

    @property
    def precision(self) -> float:
        return self.shared / self.found if self.found else 1.0

    @property
    def recall(self) -> float:
        return self.shared / self.spoken if self.spoken else 1.0

    @property
    def f1(self) -> float:
        total = self.found + self.spoken
        return 2 * self.shared / total if total else 1.0


def detection_counts(text: str, found: Iterable[Span], spoken: Iterable[Span]) -> DetectionCounts:
    """Only letters count, so it does not matter which side of a comma a span ends."""
    found_letters, spoken_letters = _letters(text, found), _letters(text, spoken)
    shared = found_letters & spoken_letters
    return DetectionCounts(len(found_letters), len(spoken_letters), len(shared))


def _letters(text: str, spans: Iterable[Span]) -> set[int]:
    return {
        offset
        for span in spans
        for offset, character in enumerate(text[span.start : span.end], span.start)
        if character.isalpha()
    }
