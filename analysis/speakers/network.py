"""A network that reads a scene once for each candidate, and lets the readings compete.

It never sees who a character is, only how they stand to each turn, so what it learns of tags,
vocatives and turn-taking carries over to any book. A BiLSTM runs along every candidate's row of
turns, and a softmax down every turn's column of candidates gives a first opinion. Compared with
that opinion's favourites, each candidate then gets the three weights of `chain.marginals`.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from analysis.learning.layers import BiLSTM, Categories
from analysis.speakers.batches import Batch
from analysis.speakers.chain import marginals
from analysis.speakers.clues import CLUE_FEATURES
from analysis.speakers.scenes import PAIR_FEATURES, SCENE_TURNS
from analysis.speakers.turn_features import TURN_FEATURES

_WIDTH = 64
_CLUE_WIDTH = 32
# Fourteen novels are soon learned by heart, so whole features are dropped as well as units.
_DROPOUT, _CATEGORY_DROPOUT, _PAIR_DROPOUT = 0.3, 0.3, 0.15
# These keep the exponentials finite, and leave no turn-taking rule without exceptions.
_LARGEST_SCORE, _LARGEST_TIE = 14, 5
_RULED_OUT = -25
_USUAL_CHAIN = (0.0, -1.0, 1.0)  # to start from: speakers seldom stay, and often return


class SpeakerNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.clues = nn.Sequential(
            Categories(CLUE_FEATURES, 2 * _CLUE_WIDTH, dropout=_CATEGORY_DROPOUT),
            nn.GELU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(2 * _CLUE_WIDTH, _CLUE_WIDTH),
            nn.ReLU(),
        )
        self.turns = Categories(TURN_FEATURES, _WIDTH, dropout=_CATEGORY_DROPOUT)
        self.pairs = nn.Linear(PAIR_FEATURES, _WIDTH)
        self.own_clues = nn.Linear(_CLUE_WIDTH, _WIDTH, bias=False)
        self.all_clues = nn.Linear(2 * _CLUE_WIDTH, _WIDTH, bias=False)
        self.gender_clues = nn.Linear(_CLUE_WIDTH, _WIDTH, bias=False)
        self.mix = nn.Sequential(nn.GELU(), nn.Linear(_WIDTH, _WIDTH))
        self.dropout = nn.Dropout(_DROPOUT)
        self.norm = nn.LayerNorm(_WIDTH)
        self.along = BiLSTM(_WIDTH, _WIDTH)
        self.think = _two_layers()
        self.opinion = nn.Linear(_WIDTH, 2)
        self.rivals = nn.Linear(2 * _WIDTH, _WIDTH, bias=False)
        self.rethink = _two_layers()
        self.chain = nn.Linear(_WIDTH, len(_USUAL_CHAIN))
        self.chain.bias.data = torch.tensor(_USUAL_CHAIN)
        self.addressed = nn.Linear(_WIDTH + 5, 1)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The first and the final chances: rows x turns x (speaks it, is addressed)."""
        state = self.norm(self._read(batch))
        # One mask for a candidate's whole row, which is cheaper and suits a recurrent layer.
        state = state + self.along(state * self.dropout(torch.ones_like(state[:, :1])))
        state = state + self.think(state)
        first = batch.softmax(self.opinion(state).clamp(max=_LARGEST_SCORE))

        leaders = [batch.sum_by_scene(state * first[:, :, role, None]) for role in range(2)]
        rivals = batch.to_rows(self.dropout(self.rivals(torch.cat(leaders, dim=2))))
        state = state + self.rethink(state + rivals)
        speaks = _decode(batch, self.chain(state))
        # Whoever speaks just before or after is the likeliest to be addressed.
        nearby = nn.functional.pad(speaks.detach(), (2, 2)).unfold(1, 5, 1)
        scores = self.addressed(torch.cat([state, 8 * nearby], dim=2))[:, :, 0]
        return first, torch.stack([speaks, batch.softmax(scores.clamp(max=_LARGEST_SCORE))], dim=2)

    def _read(self, batch: Batch) -> Tensor:
        """How each candidate stands to each turn."""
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
        kept = dropout(torch.ones_like(batch.pair_features[:, :1]), _PAIR_DROPOUT, self.training)
        # Only agreement in gender matters: the network cannot learn that men speak more.
        agreement = (2 * batch.femaleness - 1)[:, None, None]
        state = (
            self.pairs(batch.pair_features * kept)
            + self.own_clues(own)
            + batch.to_rows(turn)
            + agreement * batch.to_rows(self.gender_clues(feminine - masculine))
        )
        return state + self.mix(state)


def _two_layers() -> nn.Module:
    return nn.Sequential(nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, _WIDTH))


def _pool(clues: Tensor, cells: Tensor, rows: int) -> Tensor:
    """The clues of each cell, summed and damped so that a long speech does not drown a tag."""
    sums = clues.new_zeros(rows * SCENE_TURNS, clues.shape[1]).index_add(0, cells, clues)
    return sums.log1p().unflatten(0, (rows, SCENE_TURNS))


def _decode(batch: Batch, scores: Tensor) -> Tensor:
    own = scores[:, :, 0].clamp(-_LARGEST_SCORE, _LARGEST_SCORE)
    is_labelled = batch.to_rows(batch.sum_by_scene(batch.ruled_out.float())) > 0
    own = own.masked_fill(is_labelled, _LARGEST_SCORE).masked_fill(batch.ruled_out, _RULED_OUT)
    odds = batch.to_table(own.exp())
    stays, returns = scores[:, :, 1:].clamp(-_LARGEST_TIE, _LARGEST_TIE).exp().unbind(2)
    odds = odds / odds.sum(dim=2, keepdim=True)
    return batch.from_table(marginals(odds, batch.to_table(stays), batch.to_table(returns)))
