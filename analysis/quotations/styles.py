"""Decide which style of marks each part of a book uses for speech."""

from collections.abc import Sequence

from analysis.document.language import TagsOutside
from analysis.document.spans import Span, trim
from analysis.quotations.dashes import dashed_in
from analysis.quotations.marks import ALL_MARKS, GUILLEMETS, Quoted, quoted_in
from analysis.quotations.tags import tag_follows

# A paragraph is read once for each family of marks, and then for dashes.
_GUILLEMETS = ALL_MARKS.index(GUILLEMETS)
_DASHES = len(ALL_MARKS)

# What a change of style costs, in paragraphs of plain evidence: a few quoted lines in another
# style change nothing, and a chapter does.
_SWITCH_COST = 4.0
# A quotation that reads like a phrase only breaks ties.
_PHRASE_EVIDENCE = 0.1
_SPEECH_ENDINGS = tuple(".,!?;:-—–…")


def quoted_by_paragraph(
    text: str, paragraphs: Sequence[Span], speech: TagsOutside
) -> list[list[Quoted]]:
    """Each paragraph's quotations, read in the style that prevails around it."""
    used = [any(mark in marks.openers for mark in speech.marks) for marks in ALL_MARKS]
    readings = [
        [
            *(
                quoted_in(text, paragraph, marks, speech) if is_used else []
                for marks, is_used in zip(ALL_MARKS, used, strict=True)
            ),
            dashed_in(text, paragraph, speech),
        ]
        for paragraph in paragraphs
    ]
    evidence = [_evidence(text, by_style) for by_style in readings]
    return [
        _reading(text, paragraph, by_style, style, speech)
        for paragraph, by_style, style in zip(
            paragraphs, readings, _best_styles(evidence), strict=True
        )
    ]


def _reading(
    text: str, paragraph: Span, by_style: list[list[Quoted]], style: int, speech: TagsOutside
) -> list[Quoted]:
    """The prevailing style's reading, unless the paragraph opens with speech in another."""
    # Guillemets and dashes are used side by side, whichever is commoner.
    if style in (_GUILLEMETS, _DASHES):
        prevailing = by_style[_DASHES] or by_style[_GUILLEMETS]
    else:
        prevailing = by_style[style]
    starts = prevailing[0].span.start if prevailing and prevailing[0].opened else paragraph.end
    for other in filter(None, by_style):
        first = other[0]
        leads = first.opened and first.span.start < min(starts, paragraph.start + len("-- a"))
        if leads and tag_follows(text, first.span.end, paragraph, speech):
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
