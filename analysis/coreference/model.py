"""The mention-ranking coreference model, which links each mention to its likeliest antecedents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from analysis.coreference.features import (
    MENTION_FEATURES,
    PAIR_FEATURES,
    MentionPairs,
    find_candidates,
    make_pairs,
    mention_features,
)
from analysis.document.arrays import Floats
from analysis.document.mentions import Links, Mentions
from analysis.document.turns import Turn
from analysis.document.words import Words
from analysis.encoder.base import WordBlock
from analysis.learning.layers import Array, Layers, offsets_of, stored_layers
from analysis.learning.weights import Weights

_DROPOUT = 0.4

KEPT_LINKS = 8
_MENTIONS_AT_ONCE = 512  # bounds the pairs in memory to about 15 MB


@dataclass(frozen=True)
class MentionRanker:
    """A network that scores, for each mention, each candidate antecedent and having none."""

    net: Layers

    def compress(self, states: Floats) -> Array:
        """Project each word's encoder states to a short vector."""
        flat = self.net.array(states.astype(np.float32, copy=False).reshape(*states.shape[:-2], -1))
        # One mask for the excerpt: drawing one for each word takes as long as the rest.
        return self.net.linear("project", self.net.dropout(flat, _DROPOUT, flat.shape[-1:]))

    def read(self, keys: Array, features: NDArray[np.int64]) -> Array:
        """Return each mention's vector in its context, from its compressed key words."""
        net = self.net
        joined = net.linear("combine", net.dropout(keys.reshape(len(keys), -1), _DROPOUT))
        alone = net.dropout(joined, _DROPOUT)
        alone = alone + net.categories("mention_features", net.array(features), MENTION_FEATURES)
        return alone + net.dropout(net.lstm("neighbours", alone[None])[0], _DROPOUT)

    def as_antecedents(self, vectors: Array) -> Array:
        return self.net.linear("as_antecedent", vectors)

    def score(self, anaphors: Array, antecedents: Array, pairs: MentionPairs) -> Array:
        """For each anaphor, the score of a new entity and then of each of its slots.

        `antecedents` holds `as_antecedents` of every mention of the book.
        """
        net, filled = self.net, pairs.candidates >= 0
        these = net.take(net.linear("as_anaphor", anaphors), net.array(filled.nonzero()[0]))
        those, half = net.take(antecedents, net.array(pairs.antecedents)), these.shape[1] // 2
        # A product with one-hot rows trains several times faster than an embedding table.
        features = np.zeros((len(these), sum(PAIR_FEATURES)), np.float32)
        np.put_along_axis(features, pairs.features + offsets_of(PAIR_FEATURES), 1, axis=1)
        hidden = (
            net.linear("pair_features", net.array(features)) + these[:, :half] + those[:, :half]
        )
        hidden = net.linear("pair_score.1", net.relu(hidden + these[:, half:] * those[:, half:]))
        slots = net.array(np.full(filled.shape, -np.inf, np.float32))
        slots[net.array(filled)] = net.linear("pair_score.3", net.relu(hidden))[:, 0]
        new = net.linear("new_score.2", net.relu(net.linear("new_score.0", anaphors)))
        return net.xp.concatenate([new, slots], axis=1)


class Linker:
    """Keeps a short vector for each word as the blocks pass, and links the mentions at the end."""

    def __init__(self, weights: Weights) -> None:
        self._ranker = MentionRanker(stored_layers(weights))
        self._compressed: list[NDArray[np.float16]] = []

    def add(self, block: WordBlock) -> None:
        self._compressed.append(self._ranker.compress(block.states).astype(np.float16))

    def links(self, words: Words, turns: Sequence[Turn], mentions: Mentions) -> Links:
        """Return each mention's KEPT_LINKS likeliest antecedents, with their probabilities."""
        shape = (len(mentions), KEPT_LINKS)
        links = Links(np.full(shape, -1, dtype=np.int32), np.zeros(shape, dtype=np.float32))
        if not len(mentions):
            return links
        features = mention_features(words, turns, mentions)
        candidates = find_candidates(features)
        keys = np.concatenate(self._compressed)[key_words(words, mentions)].astype(np.float32)
        vectors = self._ranker.read(keys, features.categorical)
        antecedents = self._ranker.as_antecedents(vectors)
        for first in range(0, len(mentions), _MENTIONS_AT_ONCE):
            part = slice(first, first + _MENTIONS_AT_ONCE)
            pairs = make_pairs(words, features, candidates[part], first)
            scores = self._ranker.score(vectors[part], antecedents, pairs)
            probabilities = scipy.special.softmax(scores, axis=1)[:, 1:]
            slots = np.argsort(-probabilities, axis=1, kind="stable")[:, :KEPT_LINKS]
            best = np.take_along_axis(probabilities, slots, axis=1)
            # The dropped links' probability goes to the kept ones, not to a new entity.
            scale = probabilities.sum(axis=1) / best.sum(axis=1).clip(np.finfo(best.dtype).tiny)
            links.antecedents[part] = np.take_along_axis(pairs.candidates, slots, axis=1)
            # Further digits decide nothing, and would double the room that the links take.
            links.probabilities[part] = (best * scale[:, None]).astype(np.float16)
        return links


def key_words(words: Words, mentions: Mentions) -> NDArray[np.integer]:
    """Return each mention's head, first word, last word and governor."""
    keys = [mentions.heads, mentions.firsts, mentions.lasts, words.heads[mentions.heads]]
    return np.column_stack(keys)
