"""Score found speech against true speech, letter by letter."""

from collections.abc import Iterable

from analysis.document.spans import Span
from analysis.evaluation.counts import Counts


def detection_counts(text: str, found: Iterable[Span], spoken: Iterable[Span]) -> Counts:
    """Only letters count, so it does not matter which side of a comma a span ends."""
    return Counts.of(_letters(text, found), _letters(text, spoken))


def _letters(text: str, spans: Iterable[Span]) -> set[int]:
    return {
        offset
        for span in spans
        for offset, character in enumerate(text[span.start : span.end], span.start)
        if character.isalpha()
    }
