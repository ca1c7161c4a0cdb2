"""Where an annotated excerpt cannot be trusted to have marked every mention.

Five of fr-litbank's training texts leave out their main character's whole chain, from which a
tagger would learn that "je" is seldom a person.
"""

import numpy as np
from numpy.typing import NDArray

from analysis.coreference.pronouns import PERSONAL_PRONOUNS
from analysis.document.words import TAG, Words

_PARTICIPANTS = "i me my myself you your yourself".split()
_THIRD_PERSON = "he she him her his him/her his/her".split()
# In whole annotations the shares that are marked are about 0.9; some "il" and "sa" are things.
_LEAST_PARTICIPANTS, _LEAST_THIRD_PERSON = 0.7, 0.55


def doubtful_words(words: Words, starts_mention: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The unmarked pronouns and names of the kinds that this excerpt mostly leaves unmarked."""
    participants, third = (np.isin(words.lower, kind) for kind in (_PARTICIPANTS, _THIRD_PERSON))
    doubtful = np.zeros(len(words), dtype=bool)
    if starts_mention[participants].sum() < _LEAST_PARTICIPANTS * participants.sum():
        doubtful |= participants
    if starts_mention[third].sum() < _LEAST_THIRD_PERSON * third.sum():
        doubtful |= np.isin(words.lower, list(PERSONAL_PRONOUNS)) & ~participants
        doubtful |= words.tags == TAG["NNP"]
    return doubtful & ~starts_mention
