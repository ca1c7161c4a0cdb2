"""Pair quotation marks and read dialogue dashes, in the style that each part of a book uses."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from analysis.document.language import TagsOutside
from analysis.document.spans import Span, trim
from analysis.quotations.cues import (
    SPEECH_ENDINGS,
    end_of_speech,
    is_tag,
    resumption_of_speech,
    tag_follows,
)


class Marks(NamedTuple):
    """A family of quotation marks; one that both opens and closes is read by its neighbours."""

    openers: str
    closers: str


GUILLEMETS = Marks("«", "»")

DOUBLE = Marks('"“', '"”')
CURLY_SINGLE = Marks("‘", "’")
STRAIGHT_SINGLE = Marks("'`", "'")
ALL_MARKS = (DOUBLE, CURLY_SINGLE, STRAIGHT_SINGLE, GUILLEMETS)

# A paragraph is read once for each family of marks, and then for dashes.
_GUILLEMETS = ALL_MARKS.index(GUILLEMETS)
_DASHES = len(ALL_MARKS)

# What a change of style costs, in paragraphs of plain evidence: a few quoted lines in another
# style change nothing, and a chapter does.
_SWITCH_COST = 4.0
# A quotation that reads like a phrase only breaks ties.
_PHRASE_EVIDENCE = 0.1

_OPENING_DASH = re.compile(r"(?:[—–―]|--?)\s*(?=[_“\"‘’'«.…¿¡]{0,3}[^\W\d_])")
_INNER_DASH = re.compile(r"(?:[—–―]|--|(?<=\s)-(?=\s))[.,]?\s*")
_LONGEST_TAG = 120

_PATTERNS = {
    DOUBLE: re.compile('["“”]'),
    CURLY_SINGLE: re.compile(r"‘(?<![^\W_]‘)|’(?![^\W_])"),
    STRAIGHT_SINGLE: re.compile(r"['`](?:(?<![^\W_].)|(?![^\W_]))"),
    GUILLEMETS: re.compile("[«»]"),
}
_BEFORE_OPENER = "([{—–-_*:\"“‘'`"
# Titles and scare quotes, which close without punctuation, run to a few words.
_LONGEST_PHRASE = 40


class Quoted(NamedTuple):
    """What lies between two marks, or between one mark and an edge of the paragraph."""

    span: Span
    opened: bool = True
    closed: bool = True


def quoted_by_paragraph(
    text: str, paragraphs: Sequence[Span], speech: TagsOutside
) -> list[list[Quoted]]:
    """Return each paragraph's quotations, read in the style that prevails around it."""
    used = [any(mark in marks.openers for mark in speech.marks) for marks in ALL_MARKS]
    readings = [
        [
            *(
                _quoted_in(text, paragraph, marks, speech) if is_used else []
                for marks, is_used in zip(ALL_MARKS, used, strict=True)
            ),
            _dashed_in(text, paragraph, speech),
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
        is_sentence = text.endswith(SPEECH_ENDINGS, span.start, trim(text, span).end)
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


def _dashed_in(text: str, paragraph: Span, speech: TagsOutside) -> list[Quoted]:
    """The paragraph's speech, without its dash and its tag."""
    dash = _OPENING_DASH.match(text, *paragraph)
    if dash is None:
        return []
    if pieces := _between_dashes(text, Span(dash.end(), paragraph.end), speech):
        return pieces
    words = text[dash.end() : paragraph.end]
    if "«" not in words:
        # One pair of guillemets may enclose a whole conversation, with a dash for each reply.
        words = words.removesuffix("»")
    return _without_tag(text, Quoted(Span(dash.end(), dash.end() + len(words))), speech)


def _between_dashes(text: str, span: Span, speech: TagsOutside) -> list[Quoted]:
    """The speech round the tags that dashes set off, if there are any: "Yes, — said Ada. — Go"."""
    pieces: list[Quoted] = []
    start: int | None = span.start
    for dash in _INNER_DASH.finditer(text, *span):
        following = text[dash.end() : min(span.end, dash.end() + _LONGEST_TAG)]
        if start is None:
            start = dash.end()
        elif is_tag(following, speech) or _is_beat(text, dash.start(), following, speech):
            pieces.append(Quoted(Span(start, dash.start())))
            start = None
    if pieces and start is not None:
        pieces += _without_tag(text, Quoted(Span(start, span.end)), speech)
    return pieces


def _is_beat(text: str, dash: int, following: str, speech: TagsOutside) -> bool:
    """Whether the dash parts a finished sentence from an action: "Why? — Ada frowned."."""
    is_finished = text[max(0, dash - 2) : dash] in (". ", "? ", "! ") and text[dash - 3] != "."
    return is_finished and speech.beat.match(following) is not None


class _Role(Enum):
    OPENS = auto()
    CLOSES = auto()
    EITHER = auto()
    OPENS_OR_ELIDES = auto()
    CLOSES_OR_ELIDES = auto()


def _quoted_in(text: str, paragraph: Span, marks: Marks, speech: TagsOutside) -> list[Quoted]:
    """The paragraph's outermost quotations, in order."""
    if not _PATTERNS[marks].search(text, *paragraph):
        return []
    pairs: list[Quoted] = []
    waiting: list[int] = []
    for offset, opens in _openers_and_closers(text, paragraph, marks, speech):
        if opens:
            waiting.append(offset + 1)
        elif waiting:
            start = waiting.pop()
            while pairs and pairs[-1].span.start >= start:
                pairs.pop()
            pairs.append(Quoted(Span(start, offset)))
        elif not pairs:
            pairs.append(Quoted(Span(paragraph.start, offset), opened=False))
        elif not tag_follows(text, pairs[-1].span.end, paragraph, speech):
            # A closing mark to spare shows that the one before it closed only something nested.
            pairs[-1] = pairs[-1]._replace(span=Span(pairs[-1].span.start, offset))
    if waiting:
        pairs = _with_unclosed(text, paragraph, pairs, waiting[0], speech)
    if marks is GUILLEMETS:
        # Printers who use guillemets leave a short tag inside them.
        return [piece for pair in pairs for piece in _without_tag(text, pair, speech)]
    return pairs


def _without_tag(text: str, quoted: Quoted, speech: TagsOutside) -> list[Quoted]:
    """The speech on either side of a tag that no marks set apart."""
    start, end = quoted.span
    tag_start = end_of_speech(text, quoted.span, speech)
    if tag_start is None:
        return [quoted]
    first = Quoted(Span(start, tag_start), opened=quoted.opened)
    resumes = resumption_of_speech(text, Span(tag_start, end), speech)
    if resumes is None:
        return [first]
    return [first, Quoted(Span(resumes, end), closed=quoted.closed)]


def _with_unclosed(
    text: str, paragraph: Span, pairs: list[Quoted], start: int, speech: TagsOutside
) -> list[Quoted]:
    """A mark left open runs to the paragraph's end, unless a tag shows where its partner was."""
    before = [pair for pair in pairs if pair.span.start < start]
    after = pairs[len(before) :]
    if after and (end := end_of_speech(text, Span(start, after[0].span.start - 1), speech)):
        return [*before, Quoted(Span(start, end)), *after]
    return [*before, Quoted(Span(start, paragraph.end), closed=False)]


def _openers_and_closers(
    text: str, paragraph: Span, marks: Marks, speech: TagsOutside
) -> Iterator[tuple[int, bool]]:
    """Each mark's offset and whether it opens, with apostrophes left out."""
    offsets = [match.start() for match in _PATTERNS[marks].finditer(text, *paragraph)]
    roles = [_role(text, paragraph, offset, marks, speech) for offset in offsets]
    depth, opened_at = 0, paragraph.start
    for offset, role, next_sure in zip(offsets, roles, _next_sure_roles(roles), strict=True):
        if role is _Role.OPENS_OR_ELIDES and (depth or next_sure is not _Role.CLOSES):
            continue
        if role is _Role.CLOSES_OR_ELIDES:
            is_phrase = offset - opened_at <= _LONGEST_PHRASE
            clipped = speech.clipped_word.search(text, max(0, offset - len("tho")), offset)
            needed_later = depth == 1 and next_sure is _Role.CLOSES
            if not depth or needed_later or (clipped and not is_phrase):
                continue
        opens = role in (_Role.OPENS, _Role.OPENS_OR_ELIDES) or (role is _Role.EITHER and not depth)
        if opens and depth and marks is STRAIGHT_SINGLE and _elides_in_speech(text, offset):
            continue
        depth = depth + 1 if opens else max(0, depth - 1)
        opened_at = offset if opens else opened_at
        yield offset, opens


def _elides_in_speech(text: str, offset: int) -> bool:
    """Dialect drops the start of any word, so only a capital can open a nested quotation."""
    return text[offset] == "'" and text[offset + 1 : offset + 2].islower()


def _next_sure_roles(roles: list[_Role]) -> list[_Role | None]:
    following: list[_Role | None] = []
    sure = None
    for role in reversed(roles):
        following.append(sure)
        if role in (_Role.OPENS, _Role.CLOSES, _Role.EITHER):
            sure = _Role.OPENS if role is _Role.OPENS else _Role.CLOSES
    return following[::-1]


def _role(text: str, paragraph: Span, offset: int, marks: Marks, speech: TagsOutside) -> _Role:
    mark = text[offset]
    before = text[offset - 1] if offset > paragraph.start else " "
    after = text[offset + 1] if offset + 1 < paragraph.end else " "
    if mark == "»" and offset == paragraph.start:
        # The closing guillemet also carries speech into a new paragraph.
        return _Role.OPENS
    if mark not in marks.closers:
        role = _Role.OPENS
    elif mark not in marks.openers:
        role = _Role.CLOSES
    else:
        role = _Role.OPENS if offset == paragraph.start else _straight_role(before, after)
    if marks in (CURLY_SINGLE, STRAIGHT_SINGLE):
        if role is _Role.OPENS and speech.elision.match(text, offset + 1):
            return _Role.OPENS_OR_ELIDES
        if role is _Role.CLOSES and before.isalnum():
            return _Role.CLOSES_OR_ELIDES
    return role


def _straight_role(before: str, after: str) -> _Role:
    if after.isspace():
        return _Role.EITHER if before.isspace() else _Role.CLOSES
    if before.isspace():
        return _Role.OPENS
    if after.isalnum():
        return _Role.OPENS if before in _BEFORE_OPENER else _Role.EITHER
    return _Role.EITHER if before in _BEFORE_OPENER else _Role.CLOSES
