"""A network that reads a scene once for each candidate, and lets the readings compete.

It never sees who a character is, only how they stand to each turn, so what it learns of tags,
vocatives and turn-taking carries over to any book. Each round runs a BiLSTM along every
candidate's row of turns, and then a softmax down every turn's column of candidates. The next round
reads those chances, so a tag or a label at one turn travels through the whole conversation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from analysis.learning.layers import BiLSTM, Categories
from analysis.speakers.clues import CLUE_FEATURES
from analysis.speakers.scenes import PAIR_FEATURES, SCENE_TURNS, Scene
from analysis.speakers.turn_features import TURN_FEATURES

_WIDTH = 64
_CLUE_WIDTH = 32
_ROUNDS = 3
_DROPOUT = 0.15
_NEIGHBOURS = 2  # turns on each side whose chances a round reads directly
_LARGEST_SCORE = 20  # keeps the exponential finite


@dataclass(frozen=True)
class Batch:
    """Scenes padded to SCENE_TURNS. A row is one candidate in one scene."""

    scene_of_row: Tensor
    turn_features: Tensor
    pair_features: Tensor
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
            parts.append(
                (
                    np.full(len(scene.candidates), number),
                    np.pad(scene.turn_features, (missing, (0, 0)))[None],
                    np.pad(scene.pair_features, ((0, 0), missing, (0, 0))),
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
        weights = scores.clamp(max=_LARGEST_SCORE).exp()
        return weights / self.to_rows(1 + self.sum_by_scene(weights))


class SpeakerNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.clues = nn.Sequential(
            Categories(CLUE_FEATURES, 2 * _CLUE_WIDTH),
            nn.GELU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(2 * _CLUE_WIDTH, _CLUE_WIDTH),
            nn.ReLU(),
        )
        self.turns = Categories(TURN_FEATURES, _WIDTH)
        self.pairs = nn.Linear(PAIR_FEATURES, _WIDTH)
        self.own_clues = nn.Linear(_CLUE_WIDTH, _WIDTH, bias=False)
        self.all_clues = nn.Linear(2 * _CLUE_WIDTH, _WIDTH, bias=False)
        self.gender_clues = nn.Linear(_CLUE_WIDTH, _WIDTH, bias=False)
        self.mix = nn.Sequential(nn.GELU(), nn.Linear(_WIDTH, _WIDTH))
        self.dropout = nn.Dropout(_DROPOUT)
        self.rounds = nn.ModuleList(_Round() for _ in range(_ROUNDS))

    def forward(self, batch: Batch) -> list[Tensor]:
        """Each round's scores: rows x turns x (speaks it, is addressed)."""
        clues = self.clues(batch.clue_features)
        scenes, rows = len(batch.turn_features), len(batch.scene_of_row)
        referring = clues.index_select(0, batch.reference_clues) * batch.reference_chances[:, None]
        own = _pool(referring, batch.reference_cells, rows)
        feminine, masculine = (
            _pool(clues * batch.clue_genders[:, gender, None], batch.clue_turns, scenes)
            for gender in range(2)
        )
        every = torch.cat([_pool(clues, batch.clue_turns, scenes), feminine + masculine], dim=2)
        turn = self.dropout(self.turns(batch.turn_features) + self.all_clues(every))
        # Only agreement in gender matters: the network cannot learn that men speak more.
        agreement = (2 * batch.femaleness - 1)[:, None, None]
        state = (
            self.pairs(batch.pair_features)
            + self.own_clues(own)
            + batch.to_rows(turn)
            + agreement * batch.to_rows(self.gender_clues(feminine - masculine))
        )
        state = state + self.mix(state)
        chances = state.new_zeros(rows, SCENE_TURNS, 2)
        scores = []
        for one in self.rounds:
            state, score = one(batch, state, chances)
            chances = batch.softmax(score)
            scores.append(score)
        return scores


class _Round(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.chances = nn.Linear(2 * (2 * _NEIGHBOURS + 1), _WIDTH)
        self.rivals = nn.Linear(2 * _WIDTH, _WIDTH, bias=False)
        self.norm = nn.LayerNorm(_WIDTH)
        self.along = BiLSTM(_WIDTH, _WIDTH)
        self.mix = nn.Sequential(nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, _WIDTH))
        self.score = nn.Linear(_WIDTH, 2)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, batch: Batch, state: Tensor, chances: Tensor) -> tuple[Tensor, Tensor]:
        nearby = pad(chances, (0, 0, _NEIGHBOURS, _NEIGHBOURS)).unfold(1, 2 * _NEIGHBOURS + 1, 1)
        # What the turn's likely speaker and addressee look like, for each candidate to compare.
        leaders = [batch.sum_by_scene(state * chances[:, :, role, None]) for role in range(2)]
        rivals = self.dropout(self.rivals(torch.cat(leaders, dim=2)))
        state = self.norm(state + self.chances(nearby.flatten(2)) + batch.to_rows(rivals))
        # One mask for a candidate's whole row, which is cheaper and suits a recurrent layer.
        state = state + self.along(state * self.dropout(torch.ones_like(state[:, :1])))
        state = state + self.mix(state)
        return state, self.score(state)


def _pool(clues: Tensor, cells: Tensor, rows: int) -> Tensor:
    """The clues of each cell, summed and damped so that a long speech does not drown a tag."""
    sums = clues.new_zeros(rows * SCENE_TURNS, clues.shape[1]).index_add(0, cells, clues)
    return sums.log1p().unflatten(0, (rows, SCENE_TURNS))
