"""Quotation attribution in one work, whose turns may nest.

The cast is found with tales and letters read as narration. The turns of each depth are then a
conversation of their own, from the outside in: once a tale has its teller, that is who "I" is in
the next. So the speaker model sees each turn once.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from analysis.characters.cast import find_cast
from analysis.coreference.resolution import resolve
from analysis.document.characters import (
    Cast,
    Constraints,
    KnownCharacter,
)
from analysis.document.evidence import Evidence
from analysis.document.turns import LETTER, SPEECH, TALE, Indices, Turn, innermost
from analysis.learning.weights import Models
from analysis.mentions.usage import read_usage
from analysis.quotations.nesting import at_depth
from analysis.readers.document import Section
from analysis.speakers.attribution import (
    Choices,
    Conversation,
    labelled_speakers,
)
from analysis.speakers.features import Dialogue, read_dialogue
from analysis.speakers.presence import describe_with_presence, is_beside, without_stories
from analysis.speakers.salience import resolve_narration
from analysis.speakers.state import AttributionState, Outermost
from analysis.speakers.tellers import Tellers
from analysis.speakers.writers import choose_writers


def attribute_speakers(
    evidence: Evidence,
    turns: Sequence[Turn],
    constraints: Constraints,
    models: Models,
    sections: Sequence[Section] = (),
) -> AttributionState:
    """Find one work's cast, and choose the speakers of its turns at every depth."""
    if any(turn.kind != SPEECH or turn.depth for turn in turns):
        return _attribute_nested(evidence, turns, constraints, models, sections)
    dialogue = read_dialogue(evidence, turns, constraints, sections, models.aliases)
    cast = dialogue.cast
    talk = Conversation(dialogue, labelled_speakers(cast, constraints.speakers, len(turns)), models)
    outermost = Outermost(talk, range(len(turns)), _numbers(cast))
    return AttributionState(
        evidence, turns, constraints, cast, dialogue.referents, talk.choices, outermost
    )


def _attribute_nested(
    evidence: Evidence,
    turns: Sequence[Turn],
    constraints: Constraints,
    models: Models,
    sections: Sequence[Section],
) -> AttributionState:
    flat, keys = innermost(turns), dict(constraints.speakers)
    usage = read_usage(evidence, list(flat.values()))
    tellers = Tellers(usage, turns)
    labels = constraints.speakers
    given = replace(
        constraints,
        speakers={at: labels[index] for at, index in enumerate(flat) if index in labels},
    )
    cast = Cast((), np.full(len(evidence.mentions), -1, dtype=np.int32))
    choices, outermost = Choices.unknown(len(turns)), None
    for depth in range(max(turn.depth for turn in turns) + 1):
        told = {
            span: keys.get(at)
            for at, turn in enumerate(turns)
            if at not in flat
            # The "said I" that interrupts ordinary speech is the narrator's.
            for span in (turn.stretches if turn.kind == SPEECH else [turn.span])
        }
        fresh = find_cast(usage, replace(given, tellers=told), sections, models.aliases)
        cast, table = _carried_over(cast, fresh, choices)
        choices = choices.renumbered(table)
        if outermost:
            outermost = replace(outermost, numbers=table[outermost.numbers])
        cast, referents = resolve_narration(usage, cast, resolve(evidence, cast))
        labelled = labelled_speakers(cast, labels, len(turns))

        if level := at_depth(evidence.words.text, turns, depth):
            here, whole = list(level), list(level.values())
            holds = np.array([turns[at].frame is not None for at in here])
            dialogue = describe_with_presence(
                read_usage(evidence, whole), whole, holds, cast, referents, sections
            )
            referents = dialogue.referents
            cast, spoken, talk = _conversation(dialogue, level, labelled[here], tellers, models)
            choices.put(here, spoken)
            if not depth:
                outermost = Outermost(talk, here, _numbers(dialogue.cast))
        letters = [at for at, one in enumerate(turns) if one.depth == depth and one.kind == LETTER]
        cast, written = choose_writers(
            evidence, cast, referents, [turns[at].span for at in letters], labelled[letters]
        )
        choices.put(letters, written)

        holders = [at for at, turn in enumerate(turns) if turn.depth == depth and turn.frame]
        chosen = {at: who for at in holders if (who := int(choices.chosen[at])) >= 0}
        cast, given = _with_known(cast, given, tellers.other_names(cast, chosen))
        keys |= {
            at: key for at, who in chosen.items() if (key := cast.characters[who].key) is not None
        }

    return AttributionState(evidence, turns, constraints, cast, referents, choices, outermost)


def _numbers(cast: Cast) -> Indices:
    return np.append(np.arange(len(cast.characters)), -1)


def _conversation(
    dialogue: Dialogue,
    level: Mapping[int, Turn],
    labelled: Indices,
    tellers: Tellers,
    models: Models,
) -> tuple[Cast, Choices, Conversation]:
    """The cast with any teller whom it lacked, one depth's speakers, and their last reading."""
    is_tale = np.array([turn.kind == TALE for turn in level.values()])
    heard = without_stories(dialogue, is_tale)
    talk = Conversation(heard, labelled, models)
    cast, revised = tellers.revise(dialogue, list(level), talk.choices)
    is_changed = revised.chosen != talk.choices.chosen
    if is_changed.any():
        # The listeners' turns follow from the teller's. One who is new has no turn that could.
        is_known = is_tale & (revised.chosen < len(dialogue.cast.characters))
        talk = Conversation(heard, np.where(is_known, revised.chosen, labelled), models)
        near = np.flatnonzero(is_beside(is_changed) & ~is_tale).tolist()
        revised.put(near, replace(talk.choices, labelled=labelled).of(near))
    return cast, revised, talk


def _with_known(
    cast: Cast, constraints: Constraints, names: Mapping[int, tuple[str, ...]]
) -> tuple[Cast, Constraints]:
    """Make these characters known ones, with these names too. No label has a negative key."""
    characters, known = list(cast.characters), {one.key: one for one in constraints.known}
    for who, others in names.items():
        one = characters[who]
        key = -len(known) - 1 if one.key is None else one.key
        same = known.get(key) or KnownCharacter(
            key, one.name, found_as=one.found_as, found_narrating=one.is_narrator
        )
        known[key] = replace(same, found_as=(*same.found_as, *others))
        characters[who] = replace(one, key=key)
    return replace(cast, characters=tuple(characters)), replace(
        constraints, known=tuple(known.values())
    )


def _carried_over(old: Cast, new: Cast, choices: Choices) -> tuple[Cast, Indices]:
    """The new cast with all who speak, and each old character's place in it by key or mentions."""
    shared = (old.owners >= 0) & (new.owners >= 0)
    pairs = Counter(zip(old.owners[shared].tolist(), new.owners[shared].tolist(), strict=True))
    number = dict(pair for pair, _ in reversed(pairs.most_common()))
    characters = list(new.characters)
    by_key = {one.key: at for at, one in enumerate(characters) if one.key is not None}
    by_name = {one.name: at for at, one in enumerate(characters)}
    speaking = set(choices.chosen.tolist())
    for who, one in enumerate(old.characters):
        if one.key is not None:
            number[who] = by_key[one.key]
        elif who not in number and who in speaking:
            number[who] = by_name.get(one.name, len(characters))
            characters += [] if one.name in by_name else [one]
    table = np.array([number.get(who, -1) for who in range(len(old.characters) + 1)])
    return replace(new, characters=tuple(characters)), table
