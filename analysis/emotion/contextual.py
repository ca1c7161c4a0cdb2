"""A small head that rates each sentence for valence, arousal and dominance, from 0 to 1."""

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Floats
from analysis.encoder.base import WordBlock
from analysis.learning.layers import Array, Layers, stored_layers
from analysis.learning.threads import one_thread
from analysis.learning.weights import Weights

_DROPOUT = 0.3
# EmoBank's ratings lie close to its neutral, so the network works in steps of this size.
_SPREAD = 0.1

Numbers = NDArray[np.int64]  # one for each word, in rising order


def regress(net: Layers, states: Floats, sentences: Numbers, texts: Numbers | None = None) -> Array:
    """Return each sentence's mean of its words' ratings, weighted by attention (`heed`).

    Where the words are from several texts, `texts` numbers them, and no phrase joins two.
    """
    words = net.norm("", net.array(states)).reshape(len(states), -1)
    words = net.dropout(net.gelu(net.linear("words.2", words)), _DROPOUT)
    words = words + net.gelu(_phrases(net, words, texts))
    heed, groups = net.xp.exp(net.linear("heed", words).clip(-10, 10)), net.array(sentences)
    count = int(sentences[-1]) + 1
    sums = net.sum_rows(heed * net.linear("rate", words), groups, count)
    return 0.5 + _SPREAD * sums / net.sum_rows(heed, groups, count)


def rate_words(weights: Weights, block: WordBlock) -> Floats:
    """Return words x dimensions: for each word of the block, the rating of its sentence."""
    numbers = np.unique(block.words.sentences, return_inverse=True)[1]
    return rate_sentences(weights, block.states, numbers)[numbers]


def rate_sentences(
    weights: Weights, states: Floats, sentences: Numbers, texts: Numbers | None = None
) -> Floats:
    """Return sentences x dimensions, from each word's states and its sentence's index."""
    with one_thread():
        return np.asarray(regress(stored_layers(weights), states, sentences, texts).clip(0, 1))


def _phrases(net: Layers, words: Array, texts: Numbers | None) -> Array:
    if texts is None:
        return net.convolution("phrases", words)
    # Zeros between two texts stand for the padding that each would have alone.
    places = np.arange(len(texts)) + texts * (net.parameter("phrases.weight").shape[2] // 2)
    apart = net.sum_rows(words, net.array(places), int(places[-1]) + 1)
    return net.take(net.convolution("phrases", apart), net.array(places))
