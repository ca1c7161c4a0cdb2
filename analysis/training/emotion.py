"""Train the contextual head on EmoBank, and score it beside the lexicons."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from analysis.corpora.emobank import RatedSentence
from analysis.emotion.network import Rater, load_rater
from analysis.inference.statistics import pearson
from analysis.learning.weights import Weights
from analysis.training.fitting import Schedule, fit

SCHEDULE = Schedule(epochs=4, batch_size=32, rate=1.5e-3, decay=0.3)
_GAIN = 100  # brings the loss to about 1


def train_rater(
    sentences: Sequence[RatedSentence], *, seed: int = 0, schedule: Schedule = SCHEDULE
) -> Weights:
    torch.manual_seed(seed)
    rater = Rater()

    def loss(batch: list[RatedSentence]) -> Tensor:
        return _GAIN * mse_loss(_rated(rater, batch), torch.tensor([one.ratings for one in batch]))

    fit(rater, sentences, loss, schedule, seed=seed)
    return Weights.of(rater)


@torch.inference_mode()
def correlations(weights: Weights, sentences: Sequence[RatedSentence]) -> list[float]:
    """Pearson's r with the readers' and writers' ratings, for each dimension."""
    found = _rated(load_rater(weights), sentences).numpy()
    true = np.array([sentence.ratings for sentence in sentences])
    return [pearson(*pair) or 0 for pair in zip(found.T, true.T, strict=True)]


def _rated(rater: Rater, sentences: Sequence[RatedSentence]) -> Tensor:
    states = np.concatenate([sentence.states for sentence in sentences])
    numbers = np.repeat(np.arange(len(sentences)), [len(one.states) for one in sentences])
    return rater(torch.from_numpy(states), torch.from_numpy(numbers))
