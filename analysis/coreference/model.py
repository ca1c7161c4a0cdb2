"""The mention-ranking coreference model, which links each mention to its likeliest antecedents."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from analysis.coreference.features import (
    MENTION_FEATURES,
    PAIR_FEATURES,
    MentionPairs,
    find_candidates,
    make_pairs,
    mention_features,
)
from analysis.document.mentions import Links, Mentions
from analysis.document.turns import Turn
from analysis.document.words import Words
from analysis.encoder.base import LAYERS, WordBlock
from analysis.learning.layers import BiLSTM, Categories
from analysis.learning.weights import Weights

_WORD_SIZE = 48
_KEY_WORDS = 4
_MENTION_SIZE = 128
_PAIR_SIZE = 64
_DROPOUT, _CATEGORY_DROPOUT = 0.4, 0.15
_OFFSETS = torch.tensor(np.cumsum([0, *PAIR_FEATURES[:-1]]))

KEPT_LINKS = 8
_MENTIONS_AT_ONCE = 512  # bounds the pairs in memory to about 15 MB


class MentionRanker(nn.Module):
    """A network that scores, for each mention, each candidate antecedent and having none."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.project = nn.Linear(LAYERS * dimensions, _WORD_SIZE)
        self.combine = nn.Linear(_KEY_WORDS * _WORD_SIZE, _MENTION_SIZE)
        self.mention_features = Categories(
            MENTION_FEATURES, _MENTION_SIZE, dropout=_CATEGORY_DROPOUT
        )
        self.neighbours = BiLSTM(_MENTION_SIZE, _MENTION_SIZE)
        self.dropout = nn.Dropout(_DROPOUT)
        self.as_anaphor = nn.Linear(_MENTION_SIZE, 2 * _PAIR_SIZE)
        self.as_antecedent = nn.Linear(_MENTION_SIZE, 2 * _PAIR_SIZE)
        self.pair_features = nn.Linear(sum(PAIR_FEATURES), _PAIR_SIZE)
        nn.init.normal_(self.pair_features.weight, std=0.15)
        self.pair_score = nn.Sequential(
            nn.ReLU(), nn.Linear(_PAIR_SIZE, _PAIR_SIZE), nn.ReLU(), nn.Linear(_PAIR_SIZE, 1)
        )
        self.new_score = nn.Sequential(
            nn.Linear(_MENTION_SIZE, _PAIR_SIZE), nn.ReLU(), nn.Linear(_PAIR_SIZE, 1)
        )

    def compress(self, states: Tensor) -> Tensor:
        """Project each word's encoder states to a short vector."""
        states = states.float().flatten(-2)
        if self.training:
            # One mask for the excerpt: drawing one for each word takes as long as the rest.
            states = states * self.dropout(torch.ones(states.shape[-1]))
        return self.project(states)

    def join(self, keys: Tensor) -> Tensor:
        """Combine each mention's compressed key words into one vector."""
        return self.dropout(self.combine(self.dropout(keys.float().flatten(1))))

    def read(self, compressed: Tensor, features: Tensor) -> Tensor:
        """Return each mention's vector in the context of the mentions around it."""
        alone = compressed + self.mention_features(features)
        return alone + self.dropout(self.neighbours(alone[None])[0])

    def score(self, anaphors: Tensor, antecedents: Tensor, pairs: MentionPairs) -> Tensor:
        """For each anaphor, the score of a new entity and then of each of its slots.

        `antecedents` holds `as_antecedent` of every mention of the book.
        """
        filled = torch.from_numpy(pairs.candidates >= 0)
        this, this_gate = self.as_anaphor(anaphors).chunk(2, dim=1)
        that, that_gate = antecedents.chunk(2, dim=1)
        rows, columns = filled.nonzero()[:, 0], torch.from_numpy(pairs.antecedents)
        # A product with one-hot rows trains several times faster than an embedding table.
        features = torch.zeros(len(rows), sum(PAIR_FEATURES))
        features.scatter_(1, torch.from_numpy(pairs.features) + _OFFSETS, 1.0)
        hidden = (
            self.pair_features(features)
            + this.index_select(0, rows)
            + that.index_select(0, columns)
            + this_gate.index_select(0, rows) * that_gate.index_select(0, columns)
        )
        slots = torch.full(filled.shape, -torch.inf).masked_scatter(filled, self.pair_score(hidden))
        return torch.cat([self.new_score(anaphors), slots], dim=1)


class Linker:
    """Keeps a short vector for each word as the blocks pass, and links the mentions at the end."""

    def __init__(self, weights: Weights) -> None:
        self._ranker = _load_ranker(weights)
        self._compressed: list[Tensor] = []

    @torch.inference_mode()
    def add(self, block: WordBlock) -> None:
        self._compressed.append(self._ranker.compress(torch.from_numpy(block.states)).half())

    @torch.inference_mode()
    def links(self, words: Words, turns: Sequence[Turn], mentions: Mentions) -> Links:
        """Return each mention's KEPT_LINKS likeliest antecedents, with their probabilities."""
        shape = (len(mentions), KEPT_LINKS)
        links = Links(np.full(shape, -1, dtype=np.int32), np.zeros(shape, dtype=np.float32))
        if not len(mentions):
            return links
        features = mention_features(words, turns, mentions)
        candidates = find_candidates(features)
        keys = torch.cat(self._compressed)[torch.from_numpy(key_words(words, mentions))]
        vectors = self._ranker.read(self._ranker.join(keys), torch.from_numpy(features.categorical))
        antecedents = self._ranker.as_antecedent(vectors)
        for first in range(0, len(mentions), _MENTIONS_AT_ONCE):
            part = slice(first, first + _MENTIONS_AT_ONCE)
            pairs = make_pairs(words, features, candidates[part], first)
            probabilities = self._ranker.score(vectors[part], antecedents, pairs).softmax(dim=1)[
                :, 1:
            ]
            best, slots = probabilities.topk(KEPT_LINKS, dim=1)
            # The dropped links' probability goes to the kept ones, not to a new entity.
            scale = probabilities.sum(dim=1) / best.sum(dim=1).clamp(min=torch.finfo().tiny)
            links.antecedents[part] = np.take_along_axis(pairs.candidates, slots.numpy(), axis=1)
            links.probabilities[part] = (best * scale[:, None]).numpy()
        return links


def key_words(words: Words, mentions: Mentions) -> NDArray[np.integer]:
    """Return each mention's head, first word, last word and governor."""
    keys = [mentions.heads, mentions.firsts, mentions.lasts, words.heads[mentions.heads]]
    return np.column_stack(keys)


@lru_cache(maxsize=2)
def _load_ranker(weights: Weights) -> MentionRanker:
    ranker = MentionRanker(weights.arrays()["project.weight"].shape[1] // LAYERS)
    weights.load_into(ranker)
    return ranker
