"""Find the replies in a paragraph, where tags stand inside the speech."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from analysis.document.language import TagsInside
from analysis.document.spans import Span, trim
from analysis.quotations.cues import (
    LETTER_OR_DIGIT,
    has_speech_verb,
    is_narrated,
    is_tag,
    sounds_spoken,
)
from analysis.quotations.interpolated_tags import Spoken, spoken_in
from analysis.quotations.parts import Opening, Part, parts_of

_PUNCTUATING_DASH = re.compile(r"[\w,;]\s*(?:[—–―]|--)")
_TAG_DASH = re.compile(r"(?:[—–―]|--)\s*$")
_ENDINGS = tuple(".,!?;:…")
# The replies that a printer runs together are short; in a longer speech a dash is a pause.
_LONGEST_REPLY = 120
# The end of the sentence that introduces a speech.
_LEAD_IN = 80
# A writer who pauses with dashes does so every few lines.
_NEARBY = 400


@dataclass
class Reply:
    """What one voice says, or quotes, in a paragraph."""

    stretches: list[Span]
    opening: Opening
    tag: Span | None
    closed: bool  # by a mark
    runs_on: bool  # no mark, tag or narration follows its last words


def replies_in(text: str, paragraph: Span, speech: TagsInside, *, carried: bool) -> list[Reply]:
    """Return the paragraph's replies in order. If `carried`, it begins within a speech."""
    parts = parts_of(text, paragraph, speech)
    first = parts[0]
    # Printers leave out the opening mark before a chapter's large first letter.
    if carried or (first.closed and _is_tagged(text, first, paragraph, speech)):
        parts[0] = first._replace(opening=Opening.MARK)
    return _replies(text, paragraph, parts, speech, enclosed=False)


def _replies(
    text: str, whole: Span, parts: Sequence[Part], speech: TagsInside, *, enclosed: bool
) -> list[Reply]:
    replies: list[Reply] = []
    last: Reply | None = None
    for part in parts:
        if not LETTER_OR_DIGIT.search(text, *part.span):
            continue
        spoken = None
        if part.opening is not Opening.NONE and (enclosed or not _only_points(text, part)):
            spoken = spoken_in(text, part, speech)
        if spoken and last and _goes_on(text, whole, last, part, spoken, speech):
            _extend(last, part, spoken)
        elif spoken and (enclosed or _opens_speech(text, whole, last, part, spoken, speech)):
            last = Reply(spoken.stretches, part.opening, spoken.tag, part.closed, runs_on=False)
            replies.append(last)
        else:
            last = None
        narration = last.stretches[-1].end if last else part.span.start
        if last:
            last.runs_on = not part.closed and narration == part.span.end
        if not enclosed:
            quoted = list(_quoted_replies(text, part, narration, speech))
            replies += quoted
            last = None if quoted or part.closed else last
    return replies


def _quoted_replies(text: str, part: Part, start: int, speech: TagsInside) -> Iterator[Reply]:
    """What the pairs of marks hold, from where the part's narration starts."""
    for quote in (quote for quote in part.quotes if quote.start > start):
        first, *others = parts_of(text, trim(text, quote), speech)
        parts = [first._replace(opening=Opening.MARK), *others]
        parts[-1] = parts[-1]._replace(closed=True)
        replies = _replies(text, quote, parts, speech, enclosed=True)
        if len(replies) > 1:
            # Quoted words that somebody answers are speech, as sure as those after a dash.
            replies[0].opening = Opening.DASH
        yield from replies


def _only_points(text: str, part: Part) -> bool:
    """Whether the dash merely comes before the marks that hold the speech: "— « Viens ! »"."""
    if part.opening is not Opening.DASH or not part.quotes:
        return False
    quote = part.quotes[0]
    if LETTER_OR_DIGIT.search(text, part.span.start, quote.start):
        return False
    after = text[quote.end + 1 : part.span.end].lstrip()
    is_whole = text[quote.start : quote.end].rstrip().endswith(_ENDINGS) or after[:1] in ",."
    return is_whole or ":" in text[max(0, part.span.start - len(": -- ")) : part.span.start]


def _goes_on(
    text: str, whole: Span, last: Reply, part: Part, spoken: Spoken, speech: TagsInside
) -> bool:
    """Whether the part's dash or mark leaves the floor with the last speaker."""
    said = last.stretches[-1]
    if spoken.tag and speech.same_speaker.match(text, *spoken.tag):
        return True
    if not last.runs_on:
        # A dash that opened a tag is answered by one that closes it.
        return last.tag is not None and bool(_TAG_DASH.search(text, said.end, last.tag.start))
    ending = text[max(said.start, said.end - _LEAD_IN) : said.end].rstrip()
    if part.opening is Opening.MARK or ending.endswith(":"):
        return True
    if spoken.tag:
        return False
    nearby = max(whole.start, said.end - _NEARBY), min(whole.end, said.end + _NEARBY)
    is_long = said.end - said.start > _LONGEST_REPLY
    return bool(_PUNCTUATING_DASH.search(text, *nearby)) or (is_long and not ending.endswith("?"))


def _extend(last: Reply, part: Part, spoken: Spoken) -> None:
    first, *others = spoken.stretches
    if last.runs_on:
        first = Span(last.stretches.pop().start, first.end)
    last.stretches += [first, *others]
    last.tag, last.closed = last.tag or spoken.tag, part.closed


def _opens_speech(
    text: str, whole: Span, last: Reply | None, part: Part, spoken: Spoken, speech: TagsInside
) -> bool:
    """Within narration a dash is as often the narrator's own, so the words must show speech."""
    before = text[max(whole.start, part.span.start - _LEAD_IN) : part.span.start]
    if (
        part.opening is Opening.MARK
        or spoken.tag
        or part.closed
        or not LETTER_OR_DIGIT.search(before)
    ):
        return True
    words = spoken.stretches[0]
    if last:
        return last.runs_on or not is_narrated(text, words, speech)
    *_, lead_in = speech.sentence_end.split(before)
    if ":" in lead_in:
        return has_speech_verb(lead_in, speech) or sounds_spoken(text, words, speech)
    # A narrator exclaims too, so the stop that ends the first sentence is no sign.
    stop = speech.sentence_end.search(text, *words)
    addressed = speech.address.search(text, words.start, stop.start() if stop else words.end)
    return addressed is not None and not is_narrated(text, words, speech)


def _is_tagged(text: str, part: Part, paragraph: Span, speech: TagsInside) -> bool:
    after = text[part.span.end + 1 : min(paragraph.end, part.span.end + _LEAD_IN)]
    return is_tag(after, speech) or spoken_in(text, part, speech).tag is not None
