"""Find the direct speech of a book, and group it into turns."""

from collections.abc import Iterator
from functools import singledispatch

from analysis.document.language import Language, SpeechConventions, TagsInside, TagsOutside
from analysis.document.names import composed
from analysis.document.spans import Span
from analysis.document.turns import Turn
from analysis.languages import DEFAULT
from analysis.quotations.exchanges import spoken_passages
from analysis.quotations.handovers import hands_over
from analysis.quotations.letters import written_passages
from analysis.quotations.passages import Passage, find_passages
from analysis.quotations.phrases import is_narration


def find_turns(text: str, body: Span, language: Language = DEFAULT) -> list[Turn]:
    """The body's turns of speech, in order and disjoint."""
    if joined := composed(text):
        whole, origins = joined
        return [
            Turn(tuple(Span(*origins[list(span)].tolist()) for span in turn.stretches))
            for turn in find_turns(whole, Span(*origins.searchsorted(body).tolist()), language)
        ]
    return [
        Turn(tuple(stretch for passage in group for stretch in passage.stretches))
        for group in _spoken_groups(language.speech, text, body)
    ]


@singledispatch
def _spoken_groups(speech: SpeechConventions, text: str, body: Span) -> Iterator[list[Passage]]:
    raise NotImplementedError(f"Nothing reads dialogue that is printed as {type(speech).__name__}.")


@_spoken_groups.register
def _with_tags_outside(speech: TagsOutside, text: str, body: Span) -> Iterator[list[Passage]]:
    passages = find_passages(text, body, speech)
    written = written_passages(text, body, passages, speech)
    group: list[Passage] = []
    for index, passage in enumerate(passages):
        if group and not passage.follows_quotation:
            yield group
            group = []
        interrupted = bool(group) and group[-1] is passages[index - 1]
        interrupted = interrupted and not speech.sentence_end.search(passage.before)
        if index in written or is_narration(text, passage, interrupted, speech):
            continue
        if group and hands_over(text, group, passage, speech):
            yield group
            group = []
        group.append(passage)
    if group:
        yield group


@_spoken_groups.register
def _with_tags_inside(speech: TagsInside, text: str, body: Span) -> Iterator[list[Passage]]:
    """The marks have no need to close for a tag, so their closing usually ends the turn."""
    group: list[Passage] = []
    for passage, same_speaker in spoken_passages(text, body, speech):
        if group and not same_speaker:
            yield group
            group = []
        group.append(passage)
    if group:
        yield group
