"""Make easy turns hard, for training: "said Ada" becomes "said she"."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from analysis.coreference.resolving import resolve
from analysis.document.mentions import NAME, PRONOUN
from analysis.speakers.clues import find_clues
from analysis.speakers.dialogue import Dialogue
from analysis.speakers.turn_features import describe_turns
from analysis.speakers.voices import speech_vectors


def veiled(dialogue: Dialogue, turns: NDArray[np.bool_]) -> Dialogue:
    """The dialogue as if those of these turns whose tag has a name had a bare pronoun instead."""
    evidence, tags, cast = dialogue.evidence, dialogue.tags, dialogue.cast
    mentions, links = evidence.mentions, evidence.links
    turns = turns & (dialogue.tagged >= 0) & (np.append(mentions.forms, 0)[tags.subjects] == NAME)
    names = tags.subjects[turns]
    is_female = np.array([one.femaleness > 0.5 for one in cast.characters])[dialogue.tagged[turns]]

    forms, chances = mentions.forms.copy(), links.chances.copy()
    owners, femaleness = cast.owners.copy(), dialogue.femaleness.copy()
    forms[names], chances[names], owners[names], femaleness[names] = PRONOUN, 0, -1, is_female
    lower = list(dialogue.layout.lower)
    for head, female in zip(mentions.heads[names], is_female, strict=True):
        lower[head] = "she" if female else "he"

    evidence = replace(
        evidence, mentions=replace(mentions, forms=forms), links=replace(links, chances=chances)
    )
    cast, layout = replace(cast, owners=owners), replace(dialogue.layout, lower=lower)
    return replace(
        dialogue,
        evidence=evidence,
        cast=cast,
        referents=resolve(evidence, cast),
        layout=layout,
        tagged=np.where(turns, -1, dialogue.tagged),
        femaleness=femaleness,
        clues=find_clues(evidence, layout, tags, dialogue.called, owners.astype(np.int64)),
        turn_features=describe_turns(evidence, layout, tags, speech_vectors(dialogue.speech)),
    )
