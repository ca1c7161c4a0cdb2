"""Link each mention of a book to its likeliest antecedents."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from analysis.coreference.network import Ranker, key_words
from analysis.coreference.pairs import find_candidates, make_pairs
from analysis.coreference.profiles import profile
from analysis.document.mentions import Links, Mentions
from analysis.document.turns import Turn
from analysis.document.words import Words
from analysis.encoder.base import WordBlock
from analysis.learning.weights import Weights

KEPT_LINKS = 8
_MENTIONS_AT_ONCE = 512  # bounds the pairs in memory to about 15 MB


@lru_cache(maxsize=2)
def load_ranker(weights: Weights) -> Ranker:
    ranker = Ranker()
    weights.load_into(ranker)
    return ranker


class Linker:
    """Keeps a short vector for each word as the blocks pass, and links the mentions at the end."""

    def __init__(self, weights: Weights) -> None:
        self._ranker = load_ranker(weights)
        self._compressed: list[Tensor] = []

    @torch.inference_mode()
    def add(self, block: WordBlock) -> None:
        self._compressed.append(self._ranker.compress(torch.from_numpy(block.states)).half())

    @torch.inference_mode()
    def links(self, words: Words, turns: Sequence[Turn], mentions: Mentions) -> Links:
        shape = (len(mentions), KEPT_LINKS)
        links = Links(np.full(shape, -1, dtype=np.int32), np.zeros(shape, dtype=np.float32))
        if not len(mentions):
            return links
        profiles = profile(words, turns, mentions)
        candidates = find_candidates(profiles)
        keys = torch.cat(self._compressed)[torch.from_numpy(key_words(words, mentions))]
        vectors = self._ranker.read(self._ranker.join(keys), torch.from_numpy(profiles.features))
        antecedents = self._ranker.as_antecedent(vectors)
        for first in range(0, len(mentions), _MENTIONS_AT_ONCE):
            part = slice(first, first + _MENTIONS_AT_ONCE)
            pairs = make_pairs(words, profiles, candidates[part], first)
            chances = self._ranker.score(vectors[part], antecedents, pairs).softmax(dim=1)[:, 1:]
            best, slots = chances.topk(KEPT_LINKS, dim=1)
            # The kept links share the chance of those dropped, which is no chance of a new entity.
            scale = chances.sum(dim=1) / best.sum(dim=1).clamp(min=torch.finfo().tiny)
            links.antecedents[part] = np.take_along_axis(pairs.candidates, slots.numpy(), axis=1)
            links.chances[part] = (best * scale[:, None]).numpy()
        return links
