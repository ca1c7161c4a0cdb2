"""Find the direct speech of a book, and group it into turns."""

from collections.abc import Iterator

from analysis.languages import DEFAULT, Language
from analysis.quotations.handovers import hands_over
from analysis.quotations.letters import written_passages
from analysis.quotations.passages import Passage, find_passages
from analysis.quotations.phrases import is_narration
from analysis.quotations.tags import SENTENCE_END
from analysis.quotations.turns import Turn
from analysis.spans import Span


def find_turns(text: str, body: Span, language: Language = DEFAULT) -> list[Turn]:
    """The body's turns of speech, in order and disjoint."""
    return [
        Turn(tuple(stretch for passage in group for stretch in passage.stretches))
        for group in _spoken_groups(text, body)
    ]


def _spoken_groups(text: str, body: Span) -> Iterator[list[Passage]]:
    passages = find_passages(text, body)
    written = written_passages(text, body, passages)
    group: list[Passage] = []
    for index, passage in enumerate(passages):
        if group and not passage.follows_quotation:
            yield group
            group = []
        interrupted = bool(group) and group[-1] is passages[index - 1]
        interrupted = interrupted and not SENTENCE_END.search(passage.before)
        if index in written or is_narration(text, passage, resumes_speech=interrupted):
            continue
        if group and hands_over(group, passage):
            yield group
            group = []
        group.append(passage)
    if group:
        yield group
