"""What the coreference model keeps of the encoder pass."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.document.words import Ints


@dataclass(frozen=True)
class Links:
    """Each mention's likeliest antecedents, best first: one row a mention, padded with -1.

    What a row's chances leave short of 1 is the chance that the mention starts a new entity.
    """

    antecedents: Ints
    chances: NDArray[np.float32]
