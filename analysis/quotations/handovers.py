"""Decide whether the narration between two quotations of a paragraph changes the speaker."""

from collections.abc import Sequence

from analysis.document.language import TagsOutside
from analysis.quotations.passages import Passage
from analysis.quotations.tags import has_speech_verb, is_tag, starts_with_tag

# After two or three sentences of narration, nothing ties the next speech to the last.
_LONGEST_ASIDE = 250


def hands_over(text: str, turn: Sequence[Passage], passage: Passage, speech: TagsOutside) -> bool:
    """Whether `passage`, in the paragraph where `turn` ends, may be somebody else's."""
    narration = passage.before
    if not narration:
        return starts_with_tag(passage.after, speech) or len(turn) == 1
    *sentences, lead_in = speech.sentence_end.split(narration)
    if speech.same_speaker.search(lead_in) or speech.same_speaker.match(passage.after):
        return False
    if len(narration) > _LONGEST_ASIDE:
        return True
    if lead_in and sentences:
        return has_speech_verb(lead_in, speech)
    if lead_in and text[passage.span.start].islower():
        return False
    if lead_in:
        clause = speech.new_clause.search(lead_in)
        return clause is not None and has_speech_verb(lead_in[clause.start() :], speech)
    return is_tag(passage.after, speech) and _tags_disagree(turn[0].after, passage.after, speech)


def _tags_disagree(first: str, second: str, speech: TagsOutside) -> bool:
    """A pronoun may take up a name, but two names or two pronouns must be the same."""
    earlier, later = _subject(first, speech), _subject(second, speech)
    return earlier != later and (later not in speech.pronouns or earlier in speech.pronouns)


def _subject(tag: str, speech: TagsOutside) -> str:
    person = speech.subject.search(tag)
    return person[0].lower() if person else ""
