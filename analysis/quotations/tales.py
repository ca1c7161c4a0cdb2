"""A character who tells a long story is its narrator, and the people in it are who speak."""

from collections.abc import Sequence

from analysis.document.language import TagsInside
from analysis.document.spans import Span
from analysis.quotations.insets import is_narrated
from analysis.quotations.parts import Opening
from analysis.quotations.replies import Reply, replies_in

# An anecdote of under a page is still part of the conversation.
_SHORTEST_TALE = 1500
# Stories have a verb in the storyteller's tense every few sentences, and talk next to none.
_CHARACTERS_PER_VERB = 500
_FEWEST_SPEECHES = 3
# A listener breaks in for up to a page.
_LONGEST_INTERRUPTION = 1500


def speech_in_tale(
    text: str, told: Sequence[Reply], last_tale: int | None, speech: TagsInside
) -> list[tuple[Reply, Span]] | None:
    """If the speech is a tale, what is said in it, each with its paragraph.

    `last_tale` is where the tale before it ended: one that resumes need not be long.
    """
    spans = [Span(reply.stretches[0].start, reply.stretches[-1].end) for reply in told]
    start, end = spans[0].start, spans[-1].end
    resumes = last_tale is not None and start - last_tale < _LONGEST_INTERRUPTION
    if len(spans) == 1 or (end - start < _SHORTEST_TALE and not resumes):
        return None
    if len(speech.narrative.findall(text, start, end)) * _CHARACTERS_PER_VERB < end - start:
        return None
    said: list[tuple[Reply, Span]] = []
    for reply, span in zip(told, spans, strict=True):
        # The teller's first words are often still part of the conversation.
        preface = reply is told[0] and not is_narrated(text, span, speech)
        if preface or (reply is not told[0] and reply.opening is Opening.DASH):
            said.append((reply, span))
        else:
            said += [(inner, span) for inner in replies_in(text, span, speech, carried=False)]
    return said if resumes or len(said) >= _FEWEST_SPEECHES else None
