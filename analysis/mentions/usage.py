"""How each mention is used: in speech or narration, as a speech tag's subject, or as a vocative."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from analysis.document.evidence import Evidence
from analysis.document.language import Grammar
from analysis.document.mentions import PRONOUN
from analysis.document.turns import Turn, TurnLayout, lay_out
from analysis.mentions.speech_tags import SpeechTags, find_speech_tags

# Words of narration between two turns, beyond which the second is no longer a reply.
_LONGEST_PAUSE = 40

_BEFORE_VOCATIVE = frozenset("dear dearest my poor good old little oh ah o you".split())


@dataclass(frozen=True)
class MentionUsage:
    """Facts about each word, mention and turn, in plain lists, as they are read one at a time."""

    evidence: Evidence
    layout: TurnLayout
    tags: SpeechTags
    lower: list[str]  # each word
    printed: Counter[str]  # `Words.printed`
    # For each mention:
    firsts: list[int]
    lasts: list[int]
    heads: list[int]
    sentences: list[int]
    paragraphs: list[int]
    turns: list[int]  # the turn that speaks it, or -1 in narration
    is_vocative: list[bool]
    # For each turn:
    subjects: list[int]  # the mention that is its tag's subject, or -1
    openings: list[int]  # the paragraph in which it starts
    is_reply: list[bool]

    @property
    def grammar(self) -> Grammar:
        return self.evidence.words.language.grammar

    @cached_property
    def tag_subjects(self) -> frozenset[int]:
        return frozenset(self.subjects) - {-1}

    def neighbours(self, turn: int) -> list[int]:
        """Return the turn that this one answers and the one that answers it, if there are such."""
        before = [turn - 1] if self.is_reply[turn] else []
        is_answered = turn + 1 < len(self.is_reply) and self.is_reply[turn + 1]
        return [*before, turn + 1] if is_answered else before


def read_usage(evidence: Evidence, turns: Sequence[Turn]) -> MentionUsage:
    """Place each mention among the turns, and find the speech tags and the vocatives."""
    words, mentions = evidence.words, evidence.mentions
    layout = lay_out(words, turns)
    tags = find_speech_tags(evidence, layout)
    pauses = layout.starts[1:] - layout.ends[:-1]
    is_new_paragraph = words.paragraphs[layout.starts[1:]] > words.paragraphs[layout.ends[:-1] - 1]
    is_reply = np.append(False, (pauses <= _LONGEST_PAUSE) & is_new_paragraph)[: len(turns)]
    return MentionUsage(
        evidence=evidence,
        layout=layout,
        tags=tags,
        lower=layout.lower,
        printed=words.printed,
        firsts=mentions.firsts.tolist(),
        lasts=mentions.lasts.tolist(),
        heads=mentions.heads.tolist(),
        sentences=layout.stops[mentions.firsts].tolist(),
        paragraphs=words.paragraphs[mentions.firsts].tolist(),
        turns=layout.turn_of[mentions.heads].tolist(),
        is_vocative=find_vocatives(evidence, layout).tolist(),
        subjects=tags.subjects.tolist(),
        openings=words.paragraphs[layout.starts].tolist(),
        is_reply=is_reply.tolist(),
    )


def find_vocatives(evidence: Evidence, layout: TurnLayout) -> NDArray[np.bool_]:
    """Return whether each mention is a vocative: spoken, and set off by punctuation."""
    mentions, lower = evidence.mentions, layout.lower
    is_vocative = np.zeros(len(mentions), dtype=bool)
    spoken = (layout.turn_of[mentions.heads] >= 0) & (mentions.forms != PRONOUN)
    columns = np.flatnonzero(spoken), mentions.firsts[spoken], mentions.lasts[spoken]
    for mention, first, last in zip(*(one.tolist() for one in columns), strict=True):
        before, after = first - 1, last + 1
        while before >= 0 and lower[before] in _BEFORE_VOCATIVE:
            before -= 1
        opens = before < 0 or layout.turn_of[before] < 0 or not lower[before][-1].isalnum()
        closes = after == len(lower) or not lower[after][-1].isalnum() or lower[after] == "dear"
        is_vocative[mention] = opens and closes
    return is_vocative
