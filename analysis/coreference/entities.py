"""The last word on each mention, once the speakers are known."""

from collections.abc import Sequence

import numpy as np

from analysis.coreference.pronouns import ME, YOU, pronoun_families
from analysis.coreference.resolving import Referents
from analysis.document.arrays import Ints
from analysis.document.characters import Cast
from analysis.document.evidence import Evidence
from analysis.document.turns import Turn

_LIKELY = 0.4  # the chance from which a mention is given to its likeliest character


def final_referents(
    evidence: Evidence,
    cast: Cast,
    referents: Referents,
    turns: Sequence[Turn],
    speakers: Sequence[int | None],
    addressees: Sequence[int | None],
) -> Ints:
    """Each mention's character, or -1. In speech, "I" is the speaker and "you" the addressee."""
    words, mentions = evidence.words, evidence.mentions
    final = np.where(referents.chances[:, 0] >= _LIKELY, referents.characters[:, 0], cast.owners)
    starts = words.starts[mentions.heads]
    edges = [edge for turn in turns for stretch in turn.stretches for edge in stretch]
    spoken = np.searchsorted(edges, starts, side="right") % 2 == 1
    holding = np.searchsorted([turn.span.start for turn in turns], starts, side="right") - 1
    families = pronoun_families(words, mentions)
    for family, people in ((ME, speakers), (YOU, addressees)):
        chosen = spoken & (families == family)
        by_turn = np.array([-1 if person is None else person for person in people], dtype=np.int32)
        final[chosen] = by_turn[holding[chosen]]
    return final.astype(np.int32)


def clusters(evidence: Evidence, final: Ints) -> Ints:
    """An entity number for every mention. A character's number is their index.

    Each mention joins the entity that its links, added up, favour over a new one.
    Two characters never become one entity.
    """
    characters = int(final.max(initial=-1)) + 1
    entities: list[int] = []
    merged: dict[int, int] = {}  # entities that turned out to be characters
    links = evidence.links
    rows = zip(final.tolist(), links.antecedents.tolist(), links.chances.tolist(), strict=True)
    for mention, (character, antecedents, chances) in enumerate(rows):
        new = characters + mention
        votes = {new: 1 - sum(chances)}
        for antecedent, chance in zip(antecedents, chances, strict=True):
            if antecedent >= 0:
                entity = merged.get(entities[antecedent], entities[antecedent])
                votes[entity] = votes.get(entity, 0.0) + chance
        best = max(votes, key=votes.__getitem__)
        if character >= 0 and best >= characters:
            merged[best] = character
        entities.append(best if character < 0 else character)
    return np.array([merged.get(entity, entity) for entity in entities], dtype=np.int32)
