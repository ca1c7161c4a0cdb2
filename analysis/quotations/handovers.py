"""Decide whether the narration between two quotations of a paragraph changes the speaker."""

import re
from collections.abc import Sequence

from analysis.quotations.passages import Passage
from analysis.quotations.tags import SENTENCE_END, has_speech_verb, starts_with_tag

_SAME_SPEAKER = re.compile(
    r"\b(?:[Hh]e|[Ss]he|I|and|[Tt]hen)\s+(?:\w+\s+)?(?:added|continued|resumed|pursued|went on)\b"
)
_ANSWERS = re.compile(r"\b(?:repli|answer|retort|rejoin|interrupt|interpos|répond|répliqu)")
_NEW_CLAUSE = re.compile(
    r"(?:;|\b(?:and|but|while|when|whereupon|for|to which)),?\s+(?:then\s+)?"
    r"(?:[A-Z][a-z]|(?:the|his|her|my|another)\s)"
)
_PERSON = re.compile(r"\b(?:[Hh]e|[Ss]he|I|(?:Mrs?\. )?[A-Z][a-z]+)\b")
# After two or three sentences of narration, nothing ties the next speech to the last.
_LONGEST_ASIDE = 250


def hands_over(turn: Sequence[Passage], passage: Passage) -> bool:
    """Whether `passage`, in the paragraph where `turn` ends, may be somebody else's."""
    narration = passage.before
    if not narration:
        return starts_with_tag(passage.after) or len(turn) == 1
    *sentences, lead_in = SENTENCE_END.split(narration)
    if _SAME_SPEAKER.search(lead_in) or _SAME_SPEAKER.match(passage.after):
        return False
    if len(narration) > _LONGEST_ASIDE:
        return True
    opens_with_tag = starts_with_tag(narration) and not narration[0].isupper()
    if lead_in and sentences:
        return _introduces_another(lead_in)
    if lead_in:
        if clause := _NEW_CLAUSE.search(lead_in):
            return has_speech_verb(lead_in[clause.start() :]) or "thought" in lead_in
        return not opens_with_tag and bool(_ANSWERS.search(lead_in))
    if starts_with_tag(passage.after):
        return _subject(passage.after) != _subject(turn[0].after)
    return False


def _introduces_another(lead_in: str) -> bool:
    return has_speech_verb(lead_in) or len(lead_in.split()) > 2


def _subject(tag: str) -> str:
    person = _PERSON.search(tag)
    return person[0].lower() if person else ""
