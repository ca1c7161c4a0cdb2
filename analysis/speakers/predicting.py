"""The chance that each character speaks each turn, and is addressed in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import nn

from analysis.document.arrays import Floats
from analysis.document.turns import Indices
from analysis.learning.weights import Weights
from analysis.speakers.batches import Batch
from analysis.speakers.dialogue import Dialogue
from analysis.speakers.network import SpeakerNetwork
from analysis.speakers.scenes import SCENE_TURNS, Scene, SceneMaker

KEPT = 5  # candidates a turn
_MARGIN = 6  # turns at each end of a scene that serve only as context
# The networks are too sure on books that they have not seen. Fitted on five such training novels.
_TEMPERATURE = 1.25
_ROLE_ODDS = 2.5  # costs next to nothing on the training novels
_SCENES_AT_ONCE = 32


@dataclass(frozen=True)
class Ranking:
    """Each turn's KEPT likeliest characters, best first and padded with -1."""

    characters: Indices
    chances: Floats


class Committee(nn.Module):
    """Networks trained from different seeds, whose chances are averaged."""

    def __init__(self, members: int) -> None:
        super().__init__()
        self.members = nn.ModuleList(SpeakerNetwork() for _ in range(members))

    def forward(self, batch: Batch) -> torch.Tensor:
        chances = torch.stack([member(batch)[-1] for member in self.members]).mean(0)
        softened = chances ** (1 / _TEMPERATURE)
        nobody = (1 - batch.sum_by_scene(chances)).clamp(min=0) ** (1 / _TEMPERATURE)
        return softened / batch.to_rows(batch.sum_by_scene(softened) + nobody)


@lru_cache(maxsize=2)
def load_committee(weights: Weights) -> Committee:
    committee = Committee(len({name.split(".")[1] for name in weights.arrays()}))
    weights.load_into(committee)
    return committee


@torch.inference_mode()
def predict(weights: Weights, dialogue: Dialogue, labelled: Indices) -> tuple[Ranking, Ranking]:
    """Speakers and addressees. `labelled` has each turn's given speaker, or -1."""
    characters = np.full((2, len(labelled), KEPT), -1)
    chances = np.zeros(characters.shape, dtype=np.float32)
    if len(labelled) and any(one.is_person for one in dialogue.cast.characters):
        committee, maker = load_committee(weights), SceneMaker(dialogue, labelled)
        parts = list(_overlapping_scenes(len(labelled)))
        for first in range(0, len(parts), _SCENES_AT_ONCE):
            group = parts[first : first + _SCENES_AT_ONCE]
            scenes = [maker.scene(turns) for turns, _ in group]
            tables = committee(Batch.of(scenes)).split([len(s.candidates) for s in scenes])
            for scene, (turns, own), table in zip(scenes, group, tables, strict=True):
                _favour_roles(table[:, : len(turns), 0], scene, dialogue)
                inner = table[:, own.start - turns.start : own.stop - turns.start].permute(2, 1, 0)
                best = inner.topk(min(KEPT, len(scene.candidates)), dim=2)
                place = np.s_[:, own.start : own.stop, : best.values.shape[2]]
                characters[place] = scene.candidates[best.indices.numpy()]
                chances[place] = best.values.numpy()
    return Ranking(characters[0], chances[0]), Ranking(characters[1], chances[1])


def _favour_roles(chances: torch.Tensor, scene: Scene, dialogue: Dialogue) -> None:
    """In doubt, "said the landlady" is the landlady's: that is never absurd, as a name may be."""
    is_role = np.array([dialogue.cast.characters[one].is_role for one in scene.candidates])
    is_tag = scene.candidates[:, None] == dialogue.tagged[scene.turns.start : scene.turns.stop]
    extra = chances * torch.from_numpy(is_tag & is_role[:, None]) * (_ROLE_ODDS - 1)
    chances.copy_((chances + extra) / (1 + extra.sum(dim=0)))


def _overlapping_scenes(count: int) -> Iterator[tuple[range, range]]:
    """Scenes that cover `count` turns, each with the turns that it decides."""
    step = SCENE_TURNS - 2 * _MARGIN
    for start in range(0, count, step):
        first = max(0, min(start - _MARGIN, count - SCENE_TURNS))
        yield range(first, min(count, first + SCENE_TURNS)), range(start, min(count, start + step))
