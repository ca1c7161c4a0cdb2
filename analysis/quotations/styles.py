"""Decide which style of marks each part of a book uses for speech."""

from collections.abc import Sequence

from analysis.quotations.dashes import dashed_in
from analysis.quotations.marks import ALL_MARKS, Quoted, quoted_in
from analysis.quotations.tags import starts_with_tag
from analysis.spans import Span, trim

# What a change of style costs, in paragraphs of plain evidence: a few quoted lines in another
# style change nothing, and a chapter does.
_SWITCH_COST = 4.0
# A quotation that reads like a phrase only breaks ties.
_PHRASE_EVIDENCE = 0.1
_SPEECH_ENDINGS = tuple(".,!?;:-—–…")


def quoted_by_paragraph(text: str, paragraphs: Sequence[Span]) -> list[list[Quoted]]:
    """Each paragraph's quotations, read in the style that prevails around it."""
    readings = [
        [*(quoted_in(text, paragraph, marks) for marks in ALL_MARKS), dashed_in(text, paragraph)]
        for paragraph in paragraphs
    ]
    evidence = [_evidence(text, by_style) for by_style in readings]
    return [
        _reading(text, paragraph, by_style, style)
        for paragraph, by_style, style in zip(
            paragraphs, readings, _best_styles(evidence), strict=True
        )
    ]


def _reading(text: str, paragraph: Span, by_style: list[list[Quoted]], style: int) -> list[Quoted]:
    """The prevailing style's reading, unless the paragraph opens with speech in another."""
    *_, dashed = by_style
    prevailing = by_style[style]
    for other in by_style:
        if not other or not other[0].opened or other[0].span.start > paragraph.start + len("— "):
            continue
        if prevailing and prevailing[0].opened and prevailing[0].span.start <= other[0].span.start:
            continue
        # French prose uses guillemets and dashes side by side, whichever is commoner.
        is_french = style >= len(ALL_MARKS) - 1 and (other is dashed or other is by_style[-2])
        if is_french or starts_with_tag(text[other[0].span.end : paragraph.end]):
            return other
    return prevailing


def _evidence(text: str, by_style: list[list[Quoted]]) -> list[float]:
    """Only the style that opens first gains, since the others may be nested in it."""
    evidence = [0.0] * len(by_style)
    firsts = [
        (quoted[0].span, style)
        for style, quoted in enumerate(by_style)
        if quoted and quoted[0].opened
    ]
    if firsts:
        span, style = min(firsts)
        is_sentence = text.endswith(_SPEECH_ENDINGS, span.start, trim(text, span).end)
        evidence[style] = 1.0 if is_sentence else _PHRASE_EVIDENCE
    return evidence


def _best_styles(evidence: Sequence[Sequence[float]]) -> list[int]:
    """The Viterbi path: a style per paragraph, with the most evidence less the cost of switches."""
    if not evidence:
        return []
    totals = [list(evidence[0])]
    for gains in evidence[1:]:
        switched = max(totals[-1]) - _SWITCH_COST
        totals.append([max(t, switched) + g for t, g in zip(totals[-1], gains, strict=True)])
    style = totals[-1].index(max(totals[-1]))
    path = []
    for scores in reversed(totals):
        if scores[style] < max(scores) - _SWITCH_COST:
            style = scores.index(max(scores))
        path.append(style)
    return path[::-1]
