"""Decide whether the narration between two quotations of a paragraph changes the speaker."""

import re
from collections.abc import Sequence

from analysis.quotations.passages import Passage
from analysis.quotations.tags import SENTENCE_END, has_speech_verb, starts_with_tag

_SAME_SPEAKER = re.compile(
    r"\b(?:[Hh]e|[Ss]he|I|and|[Tt]hen)\s+(?:\w+\s+)?(?:added|continued|resumed|pursued|went on)\b"
)
_NEW_CLAUSE = re.compile(
    r"(?:;|\b(?:and|but|while|when|whereupon|for|to which)),?\s+(?:then\s+)?"
    r"(?:[A-Z][a-z]|(?:the|his|her|my|another)\s)"
)
_SUBJECT = re.compile(r"\b(?:[Hh]e|[Ss]he|I|[Tt]he \w+|(?:Mrs?\. )?[A-Z][a-z]+)\b")
_PRONOUNS = ("he", "she", "i")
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
    if lead_in and sentences:
        return has_speech_verb(lead_in)
    if lead_in:
        clause = _NEW_CLAUSE.search(lead_in)
        return clause is not None and has_speech_verb(lead_in[clause.start() :])
    return starts_with_tag(passage.after) and _tags_disagree(turn[0].after, passage.after)


def _tags_disagree(first: str, second: str) -> bool:
    """A pronoun may take up a name, but two names or two pronouns must be the same."""
    earlier, later = _subject(first), _subject(second)
    return earlier != later and (later not in _PRONOUNS or earlier in _PRONOUNS)


def _subject(tag: str) -> str:
    person = _SUBJECT.search(tag)
    return person[0].lower() if person else ""
