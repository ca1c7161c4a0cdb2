"""Follow each quotation from its opening mark to its close, across paragraphs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analysis.document.language import TagsOutside
from analysis.document.spans import Span, paragraphs, trim
from analysis.quotations.marks import Quoted
from analysis.quotations.styles import quoted_by_paragraph
from analysis.quotations.tags import end_of_speech, tag_follows

# With no mark to re-open it, a quotation is looked for over about a page and no further.
MOST_UNMARKED_PARAGRAPHS = 8
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_REOPENING = re.compile(r"[_(]?[\"“'‘`«»]")


class Passage(NamedTuple):
    """One quotation, a stretch per paragraph, with the narration beside it in its paragraphs.

    `before` and `after` leave out marks, and stop at the next quotation.
    """

    stretches: tuple[Span, ...]
    before: str
    after: str
    follows_quotation: bool

    @property
    def span(self) -> Span:
        return Span(self.stretches[0].start, self.stretches[-1].end)


def find_passages(text: str, body: Span, speech: TagsOutside) -> list[Passage]:
    """Everything quoted, speech or not, in order."""
    spans = paragraphs(text, body)
    worded = (
        [(trim(text, span), home) for span, home in run if _LETTER_OR_DIGIT.search(text, *span)]
        for run in _runs(text, spans, quoted_by_paragraph(text, spans, speech), speech)
    )
    runs = [run for run in worded if run]
    ends = [body.start - 1, *(run[-1][0].end for run in runs)]
    starts = [*(run[0][0].start for run in runs), body.end]
    passages = []
    for run, last_end, next_start in zip(runs, ends, starts[1:], strict=False):
        (first, first_paragraph), (last, last_paragraph) = run[0], run[-1]
        before = text[max(first_paragraph.start, last_end) : first.start]
        after = text[last.end : min(last_paragraph.end, next_start)]
        passages.append(
            Passage(
                stretches=tuple(span for span, _ in run),
                before=bare_narration(before),
                after=bare_narration(after),
                follows_quotation=last_end > first_paragraph.start,
            )
        )
    return passages


def bare_narration(between: str) -> str:
    """The text between two quotations, on one line and without their marks."""
    return " ".join(between.split()).strip("\"“”'‘’`«»_—–―- ")


def _runs(
    text: str, spans: Sequence[Span], quoted: Sequence[list[Quoted]], speech: TagsOutside
) -> Iterator[list[tuple[Span, Span]]]:
    """Each quotation as a list of its stretches, each with its paragraph."""
    run: list[tuple[Span, Span]] = []
    for index, paragraph in enumerate(spans):
        if run and not quoted[index]:
            run.append((paragraph, paragraph))
        for piece in quoted[index]:
            # Printers leave out the opening mark before a chapter's large first letter.
            if not (piece.opened or run or tag_follows(text, piece.span.end, paragraph, speech)):
                continue
            if not piece.closed and _carries_on(text, spans, quoted, index, speech):
                run.append((piece.span, paragraph))
                continue
            end = None if piece.closed or run else end_of_speech(text, piece.span, speech)
            yield [*run, (Span(piece.span.start, end or piece.span.end), paragraph)]
            run = []


def _carries_on(
    text: str,
    spans: Sequence[Span],
    quoted: Sequence[list[Quoted]],
    index: int,
    speech: TagsOutside,
) -> bool:
    """Whether the quotation left open in this paragraph is re-opened or closed in a later one."""
    for later in range(index + 1, min(len(spans), index + MOST_UNMARKED_PARAGRAPHS + 2)):
        if quoted[later]:
            first = quoted[later][0]
            reopened = _REOPENING.fullmatch(text, spans[later].start, first.span.start)
            return (later == index + 1 and reopened is not None) or not first.opened
        if speech.heading.match(text, *spans[later]):
            break
    return False
