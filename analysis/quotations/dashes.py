"""Dialogue that a dash opens and nothing closes."""

import re

from analysis.document.language import TagsOutside
from analysis.document.spans import Span
from analysis.quotations.marks import Quoted, without_tag

_OPENING_DASH = re.compile(r"(?:[—–―]|--?)\s*(?=[_“\"‘’'«.…¿¡]{0,3}[^\W\d_])")


def dashed_in(text: str, paragraph: Span, speech: TagsOutside) -> list[Quoted]:
    """The paragraph's speech, without its dash and its tag."""
    dash = _OPENING_DASH.match(text, *paragraph)
    if dash is None:
        return []
    words = text[dash.end() : paragraph.end]
    if "«" not in words:
        # One pair of guillemets may enclose a whole conversation, with a dash for each reply.
        words = words.removesuffix("»")
    return without_tag(text, Quoted(Span(dash.end(), dash.end() + len(words))), speech)
