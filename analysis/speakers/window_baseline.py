"""Paper 000's way to find a speaker: the nearest name within 20 tokens of the quotation."""

import numpy as np

from analysis.document.mentions import PRONOUN
from analysis.document.turns import Indices
from analysis.speakers.dialogue import Dialogue

WINDOW = 20


def window_speakers(dialogue: Dialogue) -> Indices:
    """For each turn, the character named nearest to it outside its own speech, or -1."""
    layout, mentions, owners = dialogue.layout, dialogue.evidence.mentions, dialogue.cast.owners
    is_named = np.array([one.is_named for one in dialogue.cast.characters] + [False])
    names = np.flatnonzero(is_named[owners] & (mentions.forms != PRONOUN))
    firsts, lasts = mentions.firsts[names], mentions.lasts[names]
    speakers = np.full(len(layout), -1)
    nearest = np.full(len(layout), WINDOW + 1)
    for turn, start, end in layout.stretches.tolist():
        for name in range(*np.searchsorted(firsts, (start - 2 * WINDOW, end + WINDOW))):
            distance = start - lasts[name] if firsts[name] < start else firsts[name] - end + 1
            if layout.turn_of[firsts[name]] != turn and 0 < distance < nearest[turn]:
                nearest[turn], speakers[turn] = distance, owners[names[name]]
    return speakers
