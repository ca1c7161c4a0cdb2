"""What quotation attribution has decided of one work, in a form that can take a few more labels."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from analysis.characters.cast import rank_all
from analysis.coreference.resolution import Referents
from analysis.document.characters import Attribution, Cast, Constraints, KnownCharacter, Narration
from analysis.document.evidence import Evidence
from analysis.document.pronouns import HE, SHE, pronoun_families
from analysis.document.spans import Span, overlapping
from analysis.document.turns import SPEECH, Indices, Turn, innermost, lay_out
from analysis.mentions.speech_tags import find_speech_tags
from analysis.speakers.attribution import Choices, Conversation, assemble


@dataclass(frozen=True)
class Outermost:
    """The conversation of the turns that no other holds."""

    conversation: Conversation
    turns: Sequence[int]  # the index of each among all turns
    numbers: Indices  # that of each of its characters in the final cast, or -1; the last is -1


@dataclass(frozen=True)
class AttributionState:
    """The final cast and each turn's choices, before the minor characters are dropped."""

    evidence: Evidence
    turns: Sequence[Turn]
    constraints: Constraints
    cast: Cast
    referents: Referents
    choices: Choices
    outermost: Outermost | None

    def attribution(self) -> Attribution:
        """Return the ranked characters, the narrators, the referents and the speakers."""
        found = assemble(self.evidence, self.cast, self.referents, self.turns, self.choices)
        speakers = [prediction.speaker for prediction in found.predictions]
        ranks = rank_all(len(found.characters), speakers, self.turns, self.evidence.words)
        # A negative key only held a teller together from one depth to the next.
        characters = (
            replace(one, rank=rank, key=None if (one.key or 0) < 0 else one.key)
            for one, rank in zip(found.characters, ranks, strict=True)
        )
        narrations = _narrations(found, self.turns, self.constraints)
        return replace(found, characters=tuple(characters), narrations=narrations)

    def with_labels(self, labels: Mapping[int, KnownCharacter]) -> "AttributionState | None":
        """Return the state with these speakers given, and the turns round them decided again.

        The labels are on turns of plain speech. A speaker is found in the cast by their key, or
        else by their name. None if one of them is not a person in it.
        """
        if not (outermost := self.outermost):
            return None
        characters = list(self.cast.characters)
        by_key = {one.key: at for at, one in enumerate(characters)}
        by_name = {one.name: at for at, one in enumerate(characters) if (one.key or -1) < 0}
        own = {number: at for at, number in enumerate(outermost.numbers[:-1].tolist())}
        places = {turn: at for at, turn in enumerate(outermost.turns)}
        given = {}
        for turn, speaker in labels.items():
            who = by_key.get(speaker.key, by_name.get(speaker.name))
            if who is None or who not in own or not characters[who].is_person:
                return None
            characters[who] = replace(characters[who], key=speaker.key)
            given[places[turn]] = own[who]

        near, fresh = outermost.conversation.near(given)
        indices = [outermost.turns[at] for at in near]
        # The teller of a tale was chosen by more than the model.
        kept = [at for at, index in enumerate(indices) if is_plain_speech(self.turns[index])]
        choices = deepcopy(self.choices)
        choices.put([indices[at] for at in kept], fresh.of(kept).renumbered(outermost.numbers))
        return replace(self, cast=replace(self.cast, characters=tuple(characters)), choices=choices)


def is_plain_speech(turn: Turn) -> bool:
    """Return whether a turn is ordinary speech, which neither holds nor lies inside another."""
    return turn.kind == SPEECH and not turn.depth and not turn.frame


def turns_with_aliases(evidence: Evidence, turns: Sequence[Turn]) -> set[int]:
    """Return the turns whose tag has a name, a description or "I", and not just "he" or "she".

    A label on one of them may show whom that alias means, and so change the cast.
    """
    flat = innermost(turns)
    subjects = find_speech_tags(evidence, lay_out(evidence.words, list(flat.values()))).subjects
    families = pronoun_families(evidence.words, evidence.mentions)
    has_alias = np.append(~np.isin(families, (HE, SHE)), False)[subjects]
    return set(compress(flat, has_alias))


def _narrations(
    found: Attribution, turns: Sequence[Turn], constraints: Constraints
) -> tuple[Narration, ...]:
    """The book's narrations, with each tale and letter laid over them as its speaker's."""
    narrations = list(found.narrations)
    for turn, predicted in zip(turns, found.predictions, strict=True):
        if turn.kind == SPEECH and not turn.frame:
            continue
        start, end = turn.span
        under = list(overlapping([one.span for one in narrations], turn.span))
        addressed = min((at for at in constraints.recipients if start <= at < end), default=end)
        pieces = []
        for one in (narrations[at] for at in under):
            own = one.span.clipped(turn.span)
            to = one.recipient if own.start >= addressed else predicted.addressee
            pieces += [
                replace(one, span=Span(one.span.start, own.start)),
                Narration(own, predicted.speaker, to),
                replace(one, span=Span(own.end, one.span.end)),
            ]
        if under:
            narrations[under[0] : under[-1] + 1] = (
                one for one in pieces if one.span.start < one.span.end
            )
    return tuple(narrations)
