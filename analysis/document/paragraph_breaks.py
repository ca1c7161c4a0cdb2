"""Infer the paragraphs of a text that has lost them, such as a novel saved as one line.

Quotation detection pairs marks within a paragraph, and a new paragraph is the main sign of a new
speaker. Where lines or spaces tell nothing, the breaks go where PDNC's training novels mostly have
them.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from analysis.document.spans import BREAK, LONGEST_WRAPPED_LINE, Span, paragraphs

_LONGEST_PARAGRAPH = 5000  # characters: no novel of 100 has an eighth of its text in longer ones
_USUAL_PARAGRAPH = 600  # characters of narration
_FULL_LINE = 0.85  # of the usual width, with the next line's first word
_LONGEST_TAG = 60

_STOP = r"[.!?…](?<!\bMr\.)(?<!\bMrs\.)(?<!\b[DS][rt]\.)(?<!\b[A-HJ-Z]\.)[_)]*"
_SENTENCE_GAP = re.compile(rf"{_STOP}\s*(\s)(?=[_(]?[A-ZÀ-Þ]|\Z)")
_ANY_GAP = re.compile(rf"{_STOP}[\"”’'»]?\s")
_WIDE_GAP = re.compile(r"(?<=\S)(?:\s{2,}|\t)(?=[^\sa-z])")
_ABUTTING = re.compile(r"[.!?—-][\"”’']\s+[\"“‘']")
_DASHED_REPLY = re.compile(r"(?<=[.!?…:»])\s(?=(?:[—–―]|--)\s?[A-ZÀ-Þ])")
_DOUBLE_MARK = re.compile('["“”„«»]')
# Any other single mark may be an apostrophe.
_SINGLE_MARK = re.compile(
    r"['‘](?:(?<=[\s—-].)(?=[_\"“]?[A-ZÀ-Þ])|(?<=[,;]\s.)(?=\w))|['’](?<=[.,!?;:…—\"”_-].)(?!\w)"
)
_ENDS_SENTENCE = re.compile(r"[.!?…:—-][\s\"”’'»_)]*\Z")
_TAG = re.compile(r"\s*(?:[a-z]|(?:\w+\.? ){1,3}(?:said|asked|cried|replied|answered|exclaimed)\b)")
_OPENING_MARKS = tuple("\"“‘'«„—–")


def with_breaks(text: str) -> str:
    """Return the text with `BREAK` for the last space before each paragraph that it has lost.

    Line ends inside those paragraphs become spaces. A text that has its paragraphs is unchanged.
    """
    blocks = paragraphs(text, Span(0, len(text)))
    if not (is_unbroken(text, blocks) or _has_speeches_run_together(text, blocks)):
        return text
    lines = text.split("\n")
    if sum(len(line) for line in lines if len(line) <= LONGEST_WRAPPED_LINE) * 2 > len(text):
        return _unwrapped(lines)
    breaks = [gap.end() - 1 for gap in _WIDE_GAP.finditer(text)]
    # Line ends that became spaces leave wide gaps, but some typists put one after every sentence.
    if not 0.1 < len(breaks) / (len(_ANY_GAP.findall(text)) + 1) < 0.75:
        dashes = (gap.start() for gap in _DASHED_REPLY.finditer(text))
        breaks = sorted({*dashes, *_by_speech(text)})
    edges = [-1, *(at for at in breaks if text[at : at + 1].isspace()), len(text)]
    return BREAK.join(text[after + 1 : before] for after, before in pairwise(edges))


def is_unbroken(text: str, blocks: list[Span]) -> bool:
    """Whether most of these paragraphs' text is in blocks far too long, or in wrapped lines."""
    if sum(end - start for start, end in blocks if end - start > _LONGEST_PARAGRAPH) * 2 > len(
        text
    ):
        return True
    cut_short = sum(text[start].islower() and text[start - 1] == "\n" for start, _ in blocks)
    return cut_short > 2 and cut_short * 4 > len(blocks)


def _has_speeches_run_together(text: str, blocks: list[Span]) -> bool:
    """Whether one speech often follows straight on another, and seldom as a new paragraph."""
    inside = sum(len(_ABUTTING.findall(text, *block)) for block in blocks)
    if inside < 2 or inside * _LONGEST_PARAGRAPH < len(text):
        return False
    return inside > 3 * (len(_ABUTTING.findall(text)) - inside)


def _unwrapped(lines: list[str]) -> str:
    """A paragraph ends at a line that had room for the next word, or between two speeches."""
    lengths = sorted(len(line.strip()) for line in lines if line.strip())
    full = _FULL_LINE * lengths[len(lengths) * 3 // 4]
    parts = []
    for line, following in pairwise(lines):
        ended, opening = line.strip(), following.strip().partition(" ")[0]
        has_room = len(ended) + 1 + len(opening) < full
        is_stopped = _ENDS_SENTENCE.search(ended[-8:]) is not None
        is_speech = opening.startswith(_OPENING_MARKS) or ended.endswith(tuple('"”’»'))
        if not ended or not opening:
            parts += [line, "\n"]
        elif opening[0].islower():
            parts += [line, " "]
        else:
            is_heading = len(ended) * 2 < full and not ended.endswith((",", ";"))
            parts += [
                line,
                BREAK if is_heading or (is_stopped and (has_room or is_speech)) else " ",
            ]
    return "".join([*parts, lines[-1]])


def _by_speech(text: str) -> Iterator[int]:
    """Yield the offset of the space before each paragraph, judging by the quotations round it."""
    edge = Span(len(text), len(text))
    for last, quoted in pairwise([Span(0, 0), *_quotations(text), edge]):
        if last.end > quoted.start:
            yield quoted.start - 1  # the mark opens the speech's next paragraph
            continue
        gaps = [gap.start(1) for gap in _SENTENCE_GAP.finditer(text, last.end, quoted.start)]
        is_tagged = _is_tagged(text, last)
        if not is_tagged and _ENDS_SENTENCE.search(text, max(0, last.end - 8), last.end):
            yield last.end
        elif is_tagged and len(gaps) > 1:
            yield gaps[0]
        # One sentence between two quotations, of which the second has no tag, introduces it.
        if quoted.start - 1 in gaps[-1:] and (len(gaps) > 1 or _is_tagged(text, quoted)):
            yield quoted.start - 1
        start = last.end
        for gap in gaps:
            if gap - start > _USUAL_PARAGRAPH:
                yield (start := gap)


def _is_tagged(text: str, quoted: Span) -> bool:
    tag = _TAG.match(text, quoted.end, quoted.end + _LONGEST_TAG)
    return quoted.end > 0 and (tag is not None or text[quoted.end - 2] == ",")


def _quotations(text: str) -> Iterator[Span]:
    """Yield what the commoner marks enclose, with them. One left open runs into the next's mark."""
    doubles, singles = (list(marks.finditer(text)) for marks in (_DOUBLE_MARK, _SINGLE_MARK))
    start = None
    for at in (mark.start() for mark in max(doubles, singles, key=len)):
        if not _opens(text, at, is_open=start is not None):
            if start is not None:
                yield Span(start, at + 1)
            start = None
        elif start is None:
            start = at
        elif _ENDS_SENTENCE.search(text, max(0, at - 8), at):
            yield Span(start, at + 1)
            start = at


def _opens(text: str, at: int, *, is_open: bool) -> bool:
    before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    if before.isspace() and after.isspace():
        return text[at] in "“„«" or (text[at] == '"' and not is_open)
    return after.isalnum() or (before.isspace() and not after.isspace())
