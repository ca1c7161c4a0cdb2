"""Weigh each candidate by what the whole book shows of them, which no one scene can."""

import numpy as np

from analysis.document.turns import Indices
from analysis.speakers.dialogue import Dialogue
from analysis.speakers.predicting import Ranking

# The odds of one whom no tag names, of one whom the narration never mentions either, and of a
# description that mostly stands for somebody with a name. Set on PDNC's training novels.
_UNTAGGED, _UNSEEN, _BORROWED = 0.4, 0.1, 0.05
# In a short text even a main speaker may have no tag, and fr-litbank's excerpts lose by this.
_ENOUGH_TAGS = 200


def reweighed(speakers: Ranking, dialogue: Dialogue, labelled: Indices) -> Ranking:
    """The same candidates, who share the same total chance at each turn."""
    if (dialogue.tagged >= 0).sum() < _ENOUGH_TAGS:
        return speakers
    who = speakers.characters
    odds = np.append(_odds(speakers, dialogue, labelled), 1)[who]
    chances = (speakers.chances * odds).astype(np.float32)
    before, after = (each.sum(axis=1, keepdims=True) for each in (speakers.chances, chances))
    chances *= before / np.maximum(after, np.finfo(np.float32).tiny)
    order = np.argsort(-chances, axis=1, kind="stable")
    return Ranking(np.take_along_axis(who, order, 1), np.take_along_axis(chances, order, 1))


def _odds(speakers: Ranking, dialogue: Dialogue, labelled: Indices) -> np.ndarray:
    characters, tagged = dialogue.cast.characters, dialogue.tagged

    def count(who: np.ndarray) -> Indices:
        return np.bincount(who[who >= 0], minlength=len(characters))

    is_passing = np.array([one.is_passing for one in characters], dtype=bool)
    is_proper = np.array([*(one.is_named or one.is_narrator for one in characters), False])
    is_vouched = np.array([one.is_narrator or one.in_cast for one in characters], dtype=bool)
    is_narrated = dialogue.layout.turn_of[dialogue.evidence.mentions.heads] < 0
    tags = count(tagged)
    lent = count(tagged[is_proper[np.where(labelled >= 0, labelled, speakers.characters[:, 0])]])
    return np.select(
        [
            is_vouched | (count(labelled) > 0),
            count(dialogue.cast.owners[is_narrated]) == 0,
            tags == 0,
            is_passing & (2 * lent >= tags),
        ],
        [1, _UNSEEN, _UNTAGGED, _BORROWED],
        1,
    )
