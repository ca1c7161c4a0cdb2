"""The exact encoder: sentence-transformers, on a GPU where there is one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from torch.nn.utils.rnn import pad_sequence
from transformers.utils.logging import disable_progress_bar

from analysis.document.arrays import Floats
from analysis.encoder.base import CHUNKS_AT_ONCE, Encoder, kept_layers
from analysis.encoder.hub import model_folder


class ReferenceEncoder(Encoder):
    def __init__(self, model: str, *, threads: int) -> None:
        folder = model_folder(model)
        super().__init__(model, folder)
        self._threads = threads
        disable_progress_bar()
        self.transformer = SentenceTransformer(str(folder)).eval()

    @property
    def backend(self) -> str:
        return f"sentence-transformers on {self.transformer.device.type}"

    def _forward(self, inputs: Iterable[NDArray[np.int64]]) -> Iterator[Floats]:
        if self.transformer.device.type == "cpu":
            torch.set_num_threads(self._threads)
        waiting = iter(inputs)
        while batch := list(islice(waiting, CHUNKS_AT_ONCE)):
            yield from self._states(batch)

    @torch.inference_mode()
    def _states(self, inputs: Sequence[NDArray[np.int64]]) -> list[Floats]:
        device = self.transformer.device
        rows = [torch.from_numpy(ids) for ids in inputs]
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        hidden = self.transformer.transformers_model(
            input_ids=pad_sequence(rows, batch_first=True).to(device),
            attention_mask=mask.to(device),
            output_hidden_states=True,
        ).hidden_states
        kept = [hidden[layer] for layer in kept_layers(len(hidden) - 1)]
        states = torch.stack(kept, dim=2).float().cpu().numpy()
        return [padded[: len(ids)] for padded, ids in zip(states, inputs, strict=True)]
