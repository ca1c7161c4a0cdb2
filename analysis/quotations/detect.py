"""Find the direct speech of a book."""

import re

from analysis.quotations.turns import Turn
from analysis.spans import Span, paragraphs, trim

_QUOTED = re.compile(r'["“«]([^"“”«»]+)["”»]?')


def find_turns(text: str, body: Span) -> list[Turn]:
    """The body's turns of speech, in order and disjoint."""
    turns = []
    for paragraph in paragraphs(text, body):
        found = (trim(text, Span(*match.span(1))) for match in _QUOTED.finditer(text, *paragraph))
        if stretches := tuple(span for span in found if span.end > span.start):
            turns.append(Turn(stretches))
    return turns
