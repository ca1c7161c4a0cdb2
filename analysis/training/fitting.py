"""One seeded training loop for every head."""

import logging
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

logger = logging.getLogger(__name__)

Example = TypeVar("Example")

_WARM_UP = 0.05  # of the steps
_AVERAGED = 0.3  # the last steps, whose weights are averaged to even out a small corpus's noise


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    rate: float
    decay: float = 0.01


def fit(
    network: nn.Module,
    examples: Sequence[Example],
    loss: Callable[[list[Example]], Tensor],
    schedule: Schedule,
    *,
    seed: int,
) -> None:
    """Minimise `loss` over shuffled batches with AdamW, and leave the network ready for use."""
    shuffler = random.Random(seed)
    batches = math.ceil(len(examples) / schedule.batch_size)
    steps = schedule.epochs * batches
    optimiser = torch.optim.AdamW(
        network.parameters(), lr=schedule.rate, weight_decay=schedule.decay, fused=True
    )
    rate = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1.1 - step / steps, 1)
    )
    average = AveragedModel(network)
    network.train()
    for epoch in range(schedule.epochs):
        order = shuffler.sample(list(examples), len(examples))
        total = 0.0
        for batch in range(batches):
            value = loss(order[batch * schedule.batch_size : (batch + 1) * schedule.batch_size])
            optimiser.zero_grad()
            value.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            rate.step()
            total += value.item()
            if epoch * batches + batch + 1 >= (1 - _AVERAGED) * steps:
                average.update_parameters(network)
        logger.info("Epoch %d of %d: loss %.4f", epoch + 1, schedule.epochs, total / batches)
    network.load_state_dict(average.module.state_dict())
    network.eval()
