"""Layers that several heads use."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn


class Categories(nn.Module):
    """The sum of one learned vector for each categorical feature in the last dimension."""

    def __init__(self, sizes: Sequence[int], width: int, *, dropout: float = 0) -> None:
        super().__init__()
        self.dropout = dropout
        self.table = nn.EmbeddingBag(sum(sizes), width, mode="sum")
        nn.init.normal_(self.table.weight, std=0.1)
        self.offsets = torch.tensor([0, *accumulate(sizes[:-1])])

    def forward(self, features: Tensor) -> Tensor:
        rows = (features + self.offsets).reshape(-1, len(self.offsets))
        is_dropping = self.training and self.dropout
        kept = nn.functional.dropout(torch.ones(rows.shape), self.dropout) if is_dropping else None
        sums = self.table(rows, per_sample_weights=kept)
        return sums.reshape(*features.shape[:-1], self.table.embedding_dim)


class BiLSTM(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, outputs // 2, batch_first=True, bidirectional=True)

    def forward(self, sequences: Tensor) -> Tensor:
        return self.lstm(sequences)[0]

    def over(self, rows: Tensor, lengths: Sequence[int]) -> Tensor:
        """The same for sequences laid end to end.

        They are padded with zeros, in training as in use: packed sequences would leave
        torch's fast CPU kernel, and take three times as long.
        """
        present = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).flatten()
        places = present.nonzero()[:, 0]
        padded = rows.new_zeros(len(present), rows.shape[1]).index_copy(0, places, rows)
        outputs = self(padded.unflatten(0, (len(lengths), -1)))
        return outputs.flatten(0, 1).index_select(0, places)
