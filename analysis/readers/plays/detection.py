"""Whether a plain text is a play."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from analysis.document.names import fold
from analysis.document.spans import Span
from analysis.readers.plays.cues import Cue, candidates
from analysis.readers.plays.directions import PARAGRAPH

_CAMERA = re.compile(
    r"^[ \t\d]*+(?:(?:INT|EXT|I/E)[./ ]|FADE (?:IN|OUT)|(?:CUT|DISSOLVE) TO\b)", re.MULTILINE
)
_WEEKDAY = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day")

# A dozen pages from all over the text, of which a play with a long preface has a quarter.
_PAGES, _PAGE, _PAGES_OF_DIALOGUE = 12, 2_000, 3
# Two people, one of whom answers.
_FEWEST_SPEECHES = 3
# The paragraphs that begin with a name are 80% of most plays, and a fifth of Ulysses. Acts are
# evidence too, which leaves room for authors whose directions run to pages.
_LEAST_SHARE, _LEAST_SHARE_WITH_ACTS = 0.5, 0.25
# A screenplay has a scene heading or a transition every ten speeches or so.
_SPEECHES_PER_SHOT = 50


def may_be_play(text: str, body: Span) -> bool:
    """A glance at a few pages, which is all that a novel costs."""
    step = (body.end - body.start) // _PAGES
    if step <= _PAGE:
        return True
    pages = (Span(start, start + _PAGE) for start in range(body.start, body.end - _PAGE, step))
    return sum(_has_dialogue(text, page) for page in pages) >= _PAGES_OF_DIALOGUE


def _has_dialogue(text: str, page: Span) -> bool:
    names = [cue.name for cue in candidates(text, page)]
    return len(names) > len(set(names))


def is_play(text: str, body: Span, cues: Sequence[Cue], *, has_acts: bool) -> bool:
    uses = Counter(fold(cue.name) for cue in cues if not _WEEKDAY.match(fold(cue.name)))
    by_regulars = sum(count for count in uses.values() if count > 1)
    if len(cues) < _FEWEST_SPEECHES or len(uses) < 2 or by_regulars * 2 < len(cues):
        return False
    if len(_CAMERA.findall(text, *body)) * _SPEECHES_PER_SHOT > len(cues):
        return False
    starts = [*(cue.span.start for cue in cues), body.end]
    cued = 0
    for cue, (start, end) in zip(cues, pairwise(starts), strict=True):
        paragraph = PARAGRAPH.search(text, cue.span.end, end)
        cued += paragraph.end() - start if paragraph else 0
    return cued >= (body.end - body.start) * (_LEAST_SHARE_WITH_ACTS if has_acts else _LEAST_SHARE)
