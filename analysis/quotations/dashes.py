"""Dialogue that a dash opens and nothing closes."""

import re

from analysis.quotations.marks import Quoted
from analysis.quotations.tags import SENTENCE_END, end_of_speech
from analysis.spans import Span

_OPENING_DASH = re.compile(r"(?:[—–―]|--?)\s*(?=[_“\"‘’'«.…¿¡]{0,3}[^\W\d_])")
_TAG_END = re.compile(rf"{SENTENCE_END.pattern}|[,:;]")
# After a comma, these carry the tag on ("said he, turning away"); other words resume the speech.
_TAG_GOES_ON = re.compile(r"\s*(?:\w+(?:ing|ly|ant)|with|in|as|who|his|her|en|avec|qui|d[’']une?)\b")
_NARRATION = re.compile(r"\s*(?:He|She)\s+(?:\w+ed|took|stood|sat|went|held|drew|shook|threw)\b")


def opens_with_dash(text: str, paragraph: Span) -> bool:
    return _OPENING_DASH.match(text, *paragraph) is not None


def dashed_in(text: str, paragraph: Span) -> list[Quoted]:
    """The paragraph's speech, without its dash and its tag."""
    dash = _OPENING_DASH.match(text, *paragraph)
    if dash is None:
        return []
    speech = Span(dash.end(), paragraph.end)
    tag_start = end_of_speech(text, speech)
    if tag_start is None:
        return [Quoted(speech)]
    first = Quoted(Span(speech.start, tag_start))
    resumes = _end_of_tag(text, Span(tag_start, speech.end))
    if resumes == speech.end or _NARRATION.match(text, resumes, speech.end):
        return [first]
    return [first, Quoted(Span(resumes, speech.end))]


def _end_of_tag(text: str, rest: Span) -> int:
    for stop in _TAG_END.finditer(text, *rest):
        if stop[0] != "," or not _TAG_GOES_ON.match(text, stop.end(), rest.end):
            return stop.end()
    return rest.end
