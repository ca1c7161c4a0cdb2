"""A BiLSTM over frozen token states, with a classifier over spans and another over words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from analysis.document.mentions import FORMS, TYPES
from analysis.encoder.base import LAYERS
from analysis.learning.layers import BiLSTM, Categories
from analysis.mentions.windows import SPAN_FEATURES, WIDEST, WORD_FEATURES, Window

CONTEXT_SIZE = 256
_INPUT_SIZE = 192
_SPAN_SIZE = 128
_STATE_SIZE = 384
_DROPOUT = 0.4
# Only spans whose two ends are each at least this likely are classified: one in fifty.
_LIKELY_EDGE = 0.005


@dataclass(frozen=True)
class Batch:
    """Windows laid end to end, so that a word has one index in every tensor."""

    lengths: list[int]
    states: Tensor
    features: Tensor
    heads: Tensor
    span_features: Tensor
    room: Tensor  # how many words of its window each word has from itself on

    @classmethod
    def of(cls, windows: Sequence[Window]) -> "Batch":
        lengths = [len(window.words) for window in windows]
        offsets = np.cumsum([0, *lengths[:-1]])
        columns = (
            [window.states for window in windows],
            [window.features for window in windows],
            [window.heads + offset for window, offset in zip(windows, offsets, strict=True)],
            [window.span_features for window in windows],
            [np.arange(length, 0, -1) for length in lengths],
        )
        states, *rest = (torch.from_numpy(np.concatenate(column)) for column in columns)
        return cls(lengths, states.float().flatten(1), *rest)


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(LAYERS * _STATE_SIZE, _INPUT_SIZE)
        self.word_features = Categories(WORD_FEATURES, _INPUT_SIZE)
        self.lower = BiLSTM(_INPUT_SIZE, CONTEXT_SIZE)
        self.upper = BiLSTM(CONTEXT_SIZE, CONTEXT_SIZE)
        self.dropout = nn.Dropout(_DROPOUT)
        # Whether a word starts a mention, ends one, and is an event.
        self.word_scores = nn.Sequential(
            nn.Linear(CONTEXT_SIZE, _SPAN_SIZE), nn.GELU(), nn.Linear(_SPAN_SIZE, 3)
        )
        self.roles = nn.Linear(CONTEXT_SIZE, 3 * _SPAN_SIZE)
        self.span_features = Categories(SPAN_FEATURES, _SPAN_SIZE)
        self.span_scores = nn.Sequential(
            nn.GELU(), nn.Linear(_SPAN_SIZE, 1 + len(TYPES) + len(FORMS))
        )

    def read(self, batch: Batch) -> Tensor:
        """Each word in its context."""
        states = batch.states
        if self.training:
            # One mask for the batch: drawing one for each word takes as long as the rest.
            states = states * self.dropout(torch.ones(states.shape[1]))
        inputs = self.dropout(self.project(states) + self.word_features(batch.features))
        lower = self.dropout(self.lower.over(inputs, batch.lengths))
        return lower + self.dropout(self.upper.over(lower, batch.lengths))

    def candidates(self, batch: Batch, edges: Tensor) -> Tensor:
        """A mask over first words and widths, from each word's chance to start and end a span."""
        likely = edges > _LIKELY_EDGE
        ends = nn.functional.pad(likely[:, 1], (0, WIDEST - 1)).unfold(0, WIDEST, 1)
        return likely[:, :1] & ends & (torch.arange(WIDEST) < batch.room[:, None])

    def classify(
        self, batch: Batch, context: Tensor, firsts: Tensor, widths: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Scores for no mention and each type, and for each form."""
        as_first, as_last, as_head = self.roles(context).chunk(3, dim=1)
        scores = self.span_scores(
            as_first.index_select(0, firsts)
            + as_last.index_select(0, firsts + widths)
            + as_head.index_select(0, batch.heads[firsts, widths])
            + self.span_features(batch.span_features[firsts, widths])
        )
        return scores[:, : -len(FORMS)], scores[:, -len(FORMS) :]
