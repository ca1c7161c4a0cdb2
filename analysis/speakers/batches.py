"""Scenes laid side by side as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from analysis.speakers.scenes import SCENE_TURNS, Scene


@dataclass(frozen=True)
class Batch:
    """Scenes padded to SCENE_TURNS. A row is one candidate in one scene."""

    scene_of_row: Tensor
    candidate_of_row: Tensor  # counted within the scene
    turn_features: Tensor
    pair_features: Tensor
    ruled_out: Tensor  # by a label that names somebody else
    femaleness: Tensor
    clue_features: Tensor
    clue_turns: Tensor  # counted through the batch
    clue_genders: Tensor
    reference_clues: Tensor
    reference_cells: Tensor  # row x SCENE_TURNS + turn
    reference_chances: Tensor

    @classmethod
    def of(cls, scenes: Sequence[Scene]) -> "Batch":
        parts = []
        rows = clues = 0
        for number, scene in enumerate(scenes):
            missing = (0, SCENE_TURNS - len(scene.turns))
            clue, candidate = scene.references.T
            ruled_out = (scene.labelled >= 0) & (scene.labelled != scene.candidates[:, None])
            parts.append(
                (
                    np.full(len(scene.candidates), number),
                    np.arange(len(scene.candidates)),
                    np.pad(scene.turn_features, (missing, (0, 0)))[None],
                    np.pad(scene.pair_features, ((0, 0), missing, (0, 0))),
                    np.pad(ruled_out, ((0, 0), missing)),
                    scene.femaleness,
                    scene.clue_features,
                    scene.clue_turns + number * SCENE_TURNS,
                    scene.clue_genders,
                    clue + clues,
                    (candidate + rows) * SCENE_TURNS + scene.clue_turns[clue],
                    scene.reference_chances,
                )
            )
            rows += len(scene.candidates)
            clues += len(scene.clue_turns)
        return cls(*(torch.from_numpy(np.concatenate(c)) for c in zip(*parts, strict=True)))

    def sum_by_scene(self, rows: Tensor) -> Tensor:
        totals = rows.new_zeros(len(self.turn_features), *rows.shape[1:])
        return totals.index_add(0, self.scene_of_row, rows)

    def to_rows(self, scenes: Tensor) -> Tensor:
        return scenes.index_select(0, self.scene_of_row)

    def softmax(self, scores: Tensor) -> Tensor:
        """Over each scene's candidates and "none of them", whose score is 0."""
        weights = scores.exp()
        return weights / self.to_rows(1 + self.sum_by_scene(weights))

    def to_table(self, rows: Tensor) -> Tensor:
        """From rows x turns to turns x scenes x candidates: 0 for padding, and 1 for "none"."""
        shape = (len(self.turn_features), int(self.candidate_of_row.max()) + 2, SCENE_TURNS)
        table = rows.new_zeros(shape)
        table[:, -1] = 1
        return table.index_put((self.scene_of_row, self.candidate_of_row), rows).permute(2, 0, 1)

    def from_table(self, table: Tensor) -> Tensor:
        return table[:, self.scene_of_row, self.candidate_of_row].T
