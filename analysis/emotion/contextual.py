"""A small head that rates each sentence for valence, arousal and dominance, from 0 to 1."""

from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from analysis.document.arrays import Floats
from analysis.encoder.base import LAYERS, WordBlock
from analysis.learning.weights import Weights

_WIDTH = 96
_REACH = 5  # words seen at once, so that "not at all happy" is one pattern
# EmoBank's ratings lie close to its neutral, so the network works in steps of this size.
_SPREAD = 0.1


class EmotionRegressor(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.words = nn.Sequential(
            nn.LayerNorm(dimensions, elementwise_affine=False),
            nn.Flatten(),
            nn.Linear(LAYERS * dimensions, _WIDTH),
            nn.GELU(),
            nn.Dropout(0.3),
        )
        self.phrases = nn.Conv1d(_WIDTH, _WIDTH, _REACH, padding="same")
        self.heed = nn.Linear(_WIDTH, 3)
        self.rate = nn.Linear(_WIDTH, 3)

    def forward(self, states: Tensor, sentences: Tensor) -> Tensor:
        """Return each sentence's mean of its words' ratings, weighted by attention (`heed`)."""
        words = self.words(states)
        words = words + nn.functional.gelu(self.phrases(words.T).T)
        heed = self.heed(words).clamp(-10, 10).exp()
        empty = words.new_zeros(int(sentences[-1]) + 1, 3)
        sums = empty.index_add(0, sentences, heed * self.rate(words))
        return 0.5 + _SPREAD * sums / empty.index_add(0, sentences, heed)


@lru_cache(maxsize=2)
def load_regressor(weights: Weights) -> EmotionRegressor:
    rater = EmotionRegressor(weights.arrays()["words.2.weight"].shape[1] // LAYERS)
    weights.load_into(rater)
    return rater


def rate_words(weights: Weights, block: WordBlock) -> Floats:
    """Return words x dimensions: for each word of the block, the rating of its sentence."""
    numbers = np.unique(block.words.sentences, return_inverse=True)[1]
    return rate_sentences(weights, block.states, numbers)[numbers]


@torch.inference_mode()
def rate_sentences(weights: Weights, states: Floats, sentences: NDArray[np.int64]) -> Floats:
    """Return sentences x dimensions, from each word's states and its sentence's index."""
    ratings = load_regressor(weights)(torch.from_numpy(states), torch.from_numpy(sentences))
    return np.asarray(ratings.clamp(0, 1).numpy())
