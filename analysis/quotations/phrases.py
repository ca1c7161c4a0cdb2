"""Recognise quoted words that belong to the narrator's own sentence."""

from analysis.document.language import TagsInside, TagsOutside
from analysis.quotations.insets import sounds_spoken
from analysis.quotations.passages import Passage
from analysis.quotations.tags import ends_with_speech_verb, has_speech_verb, is_tag, starts_with_tag

_SPOKEN_ENDINGS = tuple(".,!?;:-—–…")
# A shorter quotation lacks "I" and "you" by chance too often for that to mean anything.
_SHORTEST_REPORT = 100
# Titles and scare quotes run to a few words.
_LONGEST_PHRASE = 50
_LONGEST_WORD = 20
_WORDS_IN_NAME = 3


def is_narration(text: str, passage: Passage, resumes_speech: bool, speech: TagsOutside) -> bool:
    """Whether the passage is a title, a scare quote or speech reported in the third person."""
    words = text[passage.span.start : passage.span.end].strip("_*\"“”'‘’ ")
    punctuated = words.endswith(_SPOKEN_ENDINGS) or passage.after.startswith(",")
    tagged = starts_with_tag(passage.after, speech)
    is_phrase = len(words) <= _LONGEST_PHRASE and not speech.participant.search(words)
    if text[passage.span.end + 1 : passage.span.end + 3].startswith(("--", "—")):
        punctuated = punctuated or not passage.before[-1:].isalnum()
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


def is_cited(text: str, passage: Passage, speech: TagsInside) -> bool:
    """As `is_narration`, where a colon introduces speech and its stop may follow the mark."""
    words = text[passage.span.start : passage.span.end].strip("_* ")
    if is_tag(passage.after, speech) or resumes_after_tag(passage, speech):
        return False
    punctuated = words.endswith(_SPOKEN_ENDINGS)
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
