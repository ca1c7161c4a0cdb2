"""Cues in the raw text: speech verbs, speech tags, and the tenses of speech and of narration."""

import re

from analysis.document.language import SpeechConventions, TagsInside, TagsOutside
from analysis.document.spans import Span

LETTER_OR_DIGIT = re.compile(r"[^\W_]")
SPEECH_ENDINGS = tuple(".,!?;:-—–…")
_WORD = re.compile(r"[^\W\d_]+")
# "the old gentleman gravely replied": a tag's verb comes within its first few words.
_TAG_WORDS = 6
_TAG_LENGTH = 60


def has_speech_verb(narration: str, speech: SpeechConventions) -> bool:
    return any(word in speech.verbs for word in _WORD.findall(narration.lower()))


def starts_with_tag(narration: str, speech: SpeechConventions) -> bool:
    """Return whether a speech verb comes within the first few words of the first sentence."""
    clause = speech.sentence_end.split(narration[:_TAG_LENGTH], maxsplit=1)[0]
    return any(word in speech.verbs for word in _WORD.findall(clause)[:_TAG_WORDS])


def tag_follows(text: str, offset: int, paragraph: Span, speech: SpeechConventions) -> bool:
    return starts_with_tag(text[offset : min(paragraph.end, offset + _TAG_LENGTH)], speech)


def end_of_speech(text: str, span: Span, speech: SpeechConventions) -> int | None:
    """Return where a tag breaks into speech that no mark closes, or None."""
    match = speech.unmarked_tag.search(text, *span)
    return match.end("stop") if match else None


def resumption_of_speech(text: str, rest: Span, speech: TagsOutside) -> int | None:
    """Return where speech starts again in `rest`, which begins with a tag, or None."""
    for stop in re.compile(rf"{speech.sentence_end.pattern}|[,:;]").finditer(text, *rest):
        if stop[0] != "," or not speech.tag_goes_on.match(text, stop.end(), rest.end):
            is_over = stop.end() == rest.end or speech.action.match(text, stop.end(), rest.end)
            return None if is_over else stop.end()
    return None


def ends_with_speech_verb(narration: str, speech: SpeechConventions) -> bool:
    return any(word in speech.verbs for word in _WORD.findall(narration[-_TAG_LENGTH:])[-1:])


def is_tag(narration: str, speech: SpeechConventions) -> bool:
    """Whether the narration after a closing mark is worded as a tag within speech would be."""
    opening = narration[: 2 * _TAG_LENGTH].lstrip(", ").strip()
    return speech.unmarked_tag.match(f", {opening}") is not None


def is_narrated(text: str, span: Span, speech: TagsInside) -> bool:
    """Whether the words are in a storyteller's tenses, with little sign of a listener."""
    story = len(speech.narrative.findall(text, *span))
    described = len(speech.backshift.findall(text, *span))
    if not story:
        return described > 0 and not sounds_spoken(text, span, speech)
    talk = 2 * len(speech.address.findall(text, *span)) + len(speech.present.findall(text, *span))
    return 2 * story + described > talk


def sounds_spoken(text: str, span: Span, speech: TagsInside) -> bool:
    signs = (speech.address, speech.participant, speech.present)
    return any(sign.search(text, *span) for sign in signs)
