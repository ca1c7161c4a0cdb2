"""What one speaker says before another speaks."""

from dataclasses import dataclass

from analysis.document.spans import Span


@dataclass(frozen=True)
class Turn:
    """Stretches of speech, without their marks, that only narration or a new paragraph divides."""

    stretches: tuple[Span, ...]

    @property
    def span(self) -> Span:
        return Span(self.stretches[0].start, self.stretches[-1].end)
