"""Mend the paragraphs that a file breaks in mid-sentence, as some do round every italic."""

from analysis.document.language import SpeechConventions
from analysis.document.spans import Span, paragraphs

_NEVER_FIRST = ",.;:!?)"
_SIGNS = '«»“"—–―-'
_NEVER_LAST = ",;’'(«—–―-"


def whole_paragraphs(text: str, body: Span, speech: SpeechConventions) -> list[Span]:
    """The body's paragraphs, with each fragment joined to the one before it."""
    whole: list[Span] = []
    previous = None
    for paragraph in paragraphs(text, body):
        if previous and _is_broken(text, previous, paragraph, speech):
            whole[-1] = Span(whole[-1].start, paragraph.end)
        else:
            whole.append(paragraph)
        previous = paragraph
    return whole


def _is_broken(text: str, before: Span, after: Span, speech: SpeechConventions) -> bool:
    last, first = text[before.end - 1], text[after.start]
    if speech.heading.match(text, *before) or speech.heading.match(text, *after):
        return False
    if first.islower() or (first in _NEVER_FIRST and not text.startswith("..", after.start)):
        return True
    if first in _SIGNS:
        return first == "»" and not any(map(str.isalnum, text[after.start : after.end]))
    return last in _NEVER_LAST or last.islower()
