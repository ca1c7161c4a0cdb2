"""Speech tags: the "said Ada" and "she answered" that stand beside speech."""

import re

from analysis.languages.english.speech import SPEECH_VERBS, TAG_VERBS
from analysis.spans import Span

# The stop after a title or an initial ends no sentence.
SENTENCE_END = re.compile(
    r"(?:[!?]|\.(?<!\b[MD]r\.)(?<!\bMrs\.)(?<!\bSt\.)(?<!\b[A-HJ-Z]\.))(?!\w)"
)

_WORD = re.compile(r"[^\W\d_]+")
_PAST = "|".join(sorted(TAG_VERBS))
_NAME = r"(?:(?:Mrs?|Dr|M)\.\s+)?[A-ZÀ-Þ][\w’'-]{0,30}(?:\s+[A-ZÀ-Þ][\w’'-]{0,30}){0,2}"
_DESCRIPTION = r"(?:the|his|her|my|an?|old|uncle|aunt)(?:\s+[\w’'-]{1,30}){1,3}?"
_UNMARKED_TAG = re.compile(
    rf"(?P<stop>[,!?…]_?)\s+(?=(?:s[’']|m[’']|lui\s+|me\s+)?(?:{_PAST})\b"
    rf"|(?:he|she|they|I|{_NAME}|{_DESCRIPTION})\s+(?:{_PAST})\b(?!\s+(?:that|so|it)\b))"
)
_TAG_END = re.compile(rf"{SENTENCE_END.pattern}|[,:;]")
# After a comma, these carry the tag on ("said he, turning away"); other words resume the speech.
_TAG_GOES_ON = re.compile(
    r"\s*(?:\w+(?:ing|ly|ant)(?<!thing)|with|who|his|her|en|avec|qui|dont|d[’']une?)\b"
)
_ACTION = re.compile(r"\s*(?:He|She)\s+(?:\w+ed|took|stood|sat|went|held|drew|shook|threw)\b")
# "the old gentleman gravely replied": a tag's verb comes within its first few words.
_TAG_WORDS = 6
_TAG_LENGTH = 60


def has_speech_verb(narration: str) -> bool:
    return any(word in SPEECH_VERBS for word in _WORD.findall(narration.lower()))


def starts_with_tag(narration: str) -> bool:
    clause = SENTENCE_END.split(narration[:_TAG_LENGTH], maxsplit=1)[0]
    return any(word in SPEECH_VERBS for word in _WORD.findall(clause)[:_TAG_WORDS])


def tag_follows(text: str, offset: int, paragraph: Span) -> bool:
    return starts_with_tag(text[offset : min(paragraph.end, offset + _TAG_LENGTH)])


def end_of_speech(text: str, span: Span) -> int | None:
    """Where a tag breaks into speech that no mark closes."""
    match = _UNMARKED_TAG.search(text, *span)
    return match.end("stop") if match else None


def resumption_of_speech(text: str, rest: Span) -> int | None:
    """Where speech starts again in `rest`, which begins with a tag."""
    for stop in _TAG_END.finditer(text, *rest):
        if stop[0] != "," or not _TAG_GOES_ON.match(text, stop.end(), rest.end):
            is_over = stop.end() == rest.end or _ACTION.match(text, stop.end(), rest.end)
            return None if is_over else stop.end()
    return None


def ends_with_speech_verb(narration: str) -> bool:
    return any(word in SPEECH_VERBS for word in _WORD.findall(narration[-_TAG_LENGTH:])[-1:])
