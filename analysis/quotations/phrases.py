"""Recognise quoted words that belong to the narrator's own sentence."""

import re

from analysis.quotations.passages import Passage
from analysis.quotations.tags import ends_with_speech_verb, has_speech_verb, starts_with_tag

_SPOKEN_ENDINGS = tuple(".,!?;:-—–…")
_NAMING = re.compile(
    r"\b(?:the|an?|of|called|named|entitled|word|words|as|that|his|their|its|le|la|les)$"
)
_PARTICIPANT = re.compile(r"\b(?:I|[Mm]e|[Mm]y|[Ww]e|us|[Oo]ur|[Yy]ou|[Yy]our|thou|thee|ye)\b")
_BACKSHIFT = re.compile(r"\b(?:[Hh]e|[Ss]he|[Tt]hey|[Ii]t)\s+(?:had|was|were|would|could|should)\b")
_PRESENT = re.compile(r"\b(?:is|are|has|have|does|do|will|can)\b|['’](?:s|ll|re|t)\b")
# A shorter quotation lacks "I" and "you" by chance too often for that to mean anything.
_SHORTEST_REPORT = 100
# Titles and scare quotes run to a few words.
_LONGEST_PHRASE = 50


def is_narration(text: str, passage: Passage, resumes_speech: bool) -> bool:
    """Whether the passage is a title, a scare quote or speech reported in the third person."""
    words = text[passage.span.start : passage.span.end].strip("_*\"“”'‘’ ")
    punctuated = words.endswith(_SPOKEN_ENDINGS) or passage.after.startswith(",")
    tagged = starts_with_tag(passage.after)
    is_phrase = len(words) <= _LONGEST_PHRASE and not _PARTICIPANT.search(words)
    if text[passage.span.end + 1 : passage.span.end + 3].startswith(("--", "—")):
        punctuated = punctuated or not passage.before[-1:].isalnum()
    if not passage.before:
        opens_narration = passage.after[:1].islower() and not passage.follows_quotation
        return opens_narration and is_phrase and not punctuated and not tagged
    if not passage.before[-1].isalnum():
        introduced = has_speech_verb(passage.before) or tagged or resumes_speech
        return not introduced and ((is_phrase and not punctuated) or _is_reported(words))
    if _NAMING.search(passage.before[-len(" entitled") :]):
        return not words.endswith(("!", "?")) or words[:1].islower()
    if ends_with_speech_verb(passage.before):
        return False
    if resumes_speech:
        return is_phrase and not punctuated
    return words[:1].islower() or not punctuated or _is_title(words)


def _is_title(words: str) -> bool:
    long_words = [word for word in words.split() if len(word) > len("and")]
    return words.endswith((",", ".", ";")) and all(word[0].isupper() for word in long_words)


def _is_reported(words: str) -> bool:
    if len(words) < _SHORTEST_REPORT or _PARTICIPANT.search(words):
        return False
    return len(_BACKSHIFT.findall(words)) > len(_PRESENT.findall(words))
