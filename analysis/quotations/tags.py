"""Speech tags: the "said Ada" and "she answered" that stand beside speech."""

import re

from analysis.quotations.speech_verbs import SPEECH_VERBS
from analysis.spans import Span

# The stop after a title or an initial ends no sentence.
SENTENCE_END = re.compile(r"(?:[!?]|\.(?<!\b[MD]r\.)(?<!\bMrs\.)(?<!\bSt\.)(?<!\b[A-HJ-Z]\.))(?!\w)")

_WORD = re.compile(r"[^\W\d_]+")
_PAST = "|".join(
    sorted(
        verb
        for verb in SPEECH_VERBS
        if verb.endswith(("ed", "a", "ai", "it", "irent")) and verb != "admit"
        or verb in ("said", "says", "quoth", "began", "dis")
    )
)
_NAME = r"(?:(?:Mrs?|Dr|M)\.\s+)?[A-ZÀ-Þ][\w’'-]{0,30}(?:\s+[A-ZÀ-Þ][\w’'-]{0,30}){0,2}"
_DESCRIPTION = r"(?:the|his|her|my|an?|old|uncle|aunt)(?:\s+[\w’'-]{1,30}){1,3}?"
_UNMARKED_TAG = re.compile(
    rf"[,!?…]\s+(?=(?:s[’']|m[’']|lui\s+|me\s+)?(?:{_PAST})\b"
    rf"|(?:he|she|they|I|{_NAME}|{_DESCRIPTION})\s+(?:{_PAST})\b(?!\s+(?:that|so|it)\b))"
)
# "the old gentleman gravely replied": a tag's verb comes within its first few words.
_TAG_WORDS = 6
_TAG_LENGTH = 60


def has_speech_verb(narration: str) -> bool:
    return any(word in SPEECH_VERBS for word in _WORD.findall(narration.lower()))


def starts_with_tag(narration: str) -> bool:
    clause = SENTENCE_END.split(narration[:_TAG_LENGTH], maxsplit=1)[0]
    return any(word in SPEECH_VERBS for word in _WORD.findall(clause)[:_TAG_WORDS])


def end_of_speech(text: str, span: Span) -> int | None:
    """Where a tag breaks into speech that no mark closes."""
    match = _UNMARKED_TAG.search(text, *span)
    return match.start() + 1 if match else None


def ends_with_speech_verb(narration: str) -> bool:
    return any(word in SPEECH_VERBS for word in _WORD.findall(narration[-_TAG_LENGTH:])[-1:])
