"""Follow each quotation across paragraphs, and tell speech from titles and scare quotes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analysis.document.language import TagsInside, TagsOutside
from analysis.document.spans import Span, paragraphs, trim
from analysis.document.turns import SPEECH
from analysis.quotations.cues import (
    LETTER_OR_DIGIT,
    SPEECH_ENDINGS,
    end_of_speech,
    ends_with_speech_verb,
    has_speech_verb,
    is_tag,
    sounds_spoken,
    starts_with_tag,
    tag_follows,
)
from analysis.quotations.marks import Quoted, quoted_by_paragraph

# With no mark to re-open it, a quotation is looked for over about a page and no further.
MOST_UNMARKED_PARAGRAPHS = 8
_REOPENING = re.compile(r"[_(]?[\"“'‘`«»]")

# A shorter quotation lacks "I" and "you" by chance too often for that to mean anything.
_SHORTEST_REPORT = 100
# Titles and scare quotes run to a few words.
_LONGEST_PHRASE = 50
_LONGEST_WORD = 20
_WORDS_IN_NAME = 3
_LONGEST_SIGN = 100  # of the words that introduce one


class Passage(NamedTuple):
    """One quotation, a stretch per paragraph, with the narration beside it in its paragraphs.

    `before` and `after` leave out marks, and stop at the next quotation.
    """

    stretches: tuple[Span, ...]
    before: str
    after: str
    follows_quotation: bool
    kind: str = SPEECH

    @property
    def span(self) -> Span:
        return Span(self.stretches[0].start, self.stretches[-1].end)


def find_passages(text: str, body: Span, speech: TagsOutside) -> list[Passage]:
    """Return everything quoted, speech or not, in order."""
    spans = paragraphs(text, body)
    worded = (
        [(trim(text, span), home) for span, home in run if LETTER_OR_DIGIT.search(text, *span)]
        for run in _runs(text, spans, quoted_by_paragraph(text, spans, speech), speech)
    )
    runs = [run for run in worded if run]
    ends = [body.start - 1, *(run[-1][0].end for run in runs)]
    starts = [*(run[0][0].start for run in runs), body.end]
    passages = []
    for run, last_end, next_start in zip(runs, ends, starts[1:], strict=False):
        (first, first_paragraph), (last, last_paragraph) = run[0], run[-1]
        before = text[max(first_paragraph.start, last_end) : first.start]
        after = text[last.end : min(last_paragraph.end, next_start)]
        passages.append(
            Passage(
                stretches=tuple(span for span, _ in run),
                before=bare_narration(before),
                after=bare_narration(after),
                follows_quotation=last_end > first_paragraph.start,
            )
        )
    return passages


def bare_narration(between: str) -> str:
    """Return the text between two quotations on one line, without their marks."""
    return " ".join(between.split()).strip("\"“”'‘’`«»_—–―- ")


def is_narration(text: str, passage: Passage, resumes_speech: bool, speech: TagsOutside) -> bool:
    """Whether the passage is a title, a sign, a scare quote or speech in the third person."""
    words = text[passage.span.start : passage.span.end].strip("_*\"“”'‘’ ")
    punctuated = words.endswith(SPEECH_ENDINGS) or passage.after.startswith(",")
    tagged = starts_with_tag(passage.after, speech)
    is_phrase = len(words) <= _LONGEST_PHRASE and not speech.participant.search(words)
    if text[passage.span.end + 1 : passage.span.end + 3].startswith(("--", "—")):
        punctuated = punctuated or not passage.before[-1:].isalnum()
    if speech.sign.search(passage.before[-_LONGEST_SIGN:]):
        return True
    if not passage.before:
        opens_narration = passage.after[:1].islower() and not passage.follows_quotation
        return opens_narration and is_phrase and not punctuated and not tagged
    if not passage.before[-1].isalnum():
        if tagged or resumes_speech:
            return False
        if is_phrase and not punctuated:
            return not has_speech_verb(passage.before, speech)
        return not _is_introduced(passage, speech) and _is_reported(words, speech)
    if speech.naming.search(passage.before[-_LONGEST_WORD:]):
        return not words.endswith(("!", "?")) or words[:1].islower()
    if ends_with_speech_verb(passage.before, speech):
        return False
    if resumes_speech:
        return is_phrase and not punctuated
    return words[:1].islower() or not punctuated or _is_title(words)


def is_cited(text: str, passage: Passage, speech: TagsInside) -> bool:
    """Whether the passage is a title or a scare quote, where tags stand inside the speech."""
    words = text[passage.span.start : passage.span.end].strip("_* ")
    if is_tag(passage.after, speech) or resumes_after_tag(passage, speech):
        return False
    punctuated = words.endswith(SPEECH_ENDINGS)
    is_phrase = len(words) <= _LONGEST_PHRASE and not sounds_spoken(text, passage.span, speech)
    *_, lead_in = speech.sentence_end.split(passage.before)
    if not lead_in.strip():
        return is_phrase and not punctuated
    if lead_in.endswith(":"):
        is_name = is_phrase and not punctuated and len(words.split()) <= _WORDS_IN_NAME
        return is_name and not has_speech_verb(lead_in, speech)
    named = speech.naming.search(lead_in[-_LONGEST_WORD:]) is not None
    if len(words) >= _SHORTEST_REPORT:
        return named and not sounds_spoken(text, passage.span, speech)
    if named or words[:1].islower():
        return True
    return not ends_with_speech_verb(lead_in, speech) and (is_phrase or not punctuated)


def resumes_after_tag(passage: Passage, speech: TagsInside) -> bool:
    """Whether only a tag lies before the passage: some printers close the marks for one."""
    *sentences, rest = speech.sentence_end.split(passage.before)
    is_short = len(sentences) + bool(rest) == 1 and passage.before.endswith((",", ";", "."))
    return passage.follows_quotation and is_short and is_tag(passage.before, speech)


def _runs(
    text: str, spans: Sequence[Span], quoted: Sequence[list[Quoted]], speech: TagsOutside
) -> Iterator[list[tuple[Span, Span]]]:
    """Each quotation as a list of its stretches, each with its paragraph."""
    run: list[tuple[Span, Span]] = []
    for index, paragraph in enumerate(spans):
        if run and not quoted[index]:
            run.append((paragraph, paragraph))
        for piece in quoted[index]:
            # Printers leave out the opening mark before a chapter's large first letter.
            if not (piece.opened or run or tag_follows(text, piece.span.end, paragraph, speech)):
                continue
            if not piece.closed and _carries_on(text, spans, quoted, index, speech):
                run.append((piece.span, paragraph))
                continue
            end = None if piece.closed or run else end_of_speech(text, piece.span, speech)
            yield [*run, (Span(piece.span.start, end or piece.span.end), paragraph)]
            run = []


def _carries_on(
    text: str,
    spans: Sequence[Span],
    quoted: Sequence[list[Quoted]],
    index: int,
    speech: TagsOutside,
) -> bool:
    """Whether the quotation left open in this paragraph is re-opened or closed in a later one."""
    for later in range(index + 1, min(len(spans), index + MOST_UNMARKED_PARAGRAPHS + 2)):
        if quoted[later]:
            first = quoted[later][0]
            reopened = _REOPENING.fullmatch(text, spans[later].start, first.span.start)
            return (later == index + 1 and reopened is not None) or not first.opened
        if speech.heading.match(text, *spans[later]):
            break
    return False


def _is_introduced(passage: Passage, speech: TagsOutside) -> bool:
    """Whether it has a verb of speech in its own sentence, or goes on from a tagged quotation."""
    goes_on = passage.follows_quotation and starts_with_tag(passage.before, speech)
    return goes_on or has_speech_verb(speech.sentence_end.split(passage.before)[-1], speech)


def _is_title(words: str) -> bool:
    long_words = [word for word in words.split() if len(word) > len("and")]
    return words.endswith((",", ".", ";")) and all(word[0].isupper() for word in long_words)


def _is_reported(words: str, speech: TagsOutside) -> bool:
    if len(words) < _SHORTEST_REPORT or speech.participant.search(words):
        return False
    return len(speech.backshift.findall(words)) > len(speech.present.findall(words))
