"""What the tagger sees of a few consecutive sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.document.words import DEPENDENCIES, TAGS, Words
from analysis.encoder.base import WordBlock

_WINDOW_WORDS = 256
WIDEST = 32  # words; 99.7% of LitBank's mentions fit
_HEAD_REACH = 8  # words, beyond which the distance to a word's head is just "far"
_SHAPES = 5
_ROOTS = 3  # one, two, or more words of a span depend on a word outside it

WORD_FEATURES = (len(TAGS), len(DEPENDENCIES), 2 * _HEAD_REACH + 1, _SHAPES, 2)
SPAN_FEATURES = (WIDEST, _ROOTS * 4, 2)


@dataclass(frozen=True)
class Window:
    words: range
    states: NDArray[np.floating]
    features: NDArray[np.int64]  # words x WORD_FEATURES
    # For the span that starts at each word and has each width:
    heads: NDArray[np.int64]
    span_features: NDArray[np.int64]  # words x WIDEST x SPAN_FEATURES


def windows_of(block: WordBlock) -> list[Window]:
    return [
        _window(block.words, part, block.states[part.start : part.stop])
        for part in _sentence_runs(block.words)
    ]


def _sentence_runs(words: Words) -> Iterator[range]:
    """Each as long as a window may be, and cut between sentences where possible."""
    start = 0
    while start < len(words):
        end = min(start + _WINDOW_WORDS, len(words))
        if end < len(words):
            sentence_start = int(np.searchsorted(words.sentences, words.sentences[end]))
            end = sentence_start if sentence_start > start else end
        yield range(start, end)
        start = end


def _window(words: Words, part: range, states: NDArray[np.floating]) -> Window:
    here = slice(part.start, part.stop)
    index = np.arange(len(part))
    governors = words.heads[here].astype(np.int64) - part.start
    governors = np.where((governors < 0) | (governors >= len(part)), index, governors)
    sentences = words.sentences[here]
    features = np.column_stack(
        [
            words.tags[here],
            words.dependencies[here],
            np.clip(governors - index, -_HEAD_REACH, _HEAD_REACH) + _HEAD_REACH,
            [_shape(form) for form in words.forms[here]],
            np.diff(sentences, prepend=-1) != 0,
        ]
    )

    depths, left, right = _subtrees(governors)
    first, width = index[:, None], np.arange(WIDEST)[None, :]
    last = np.minimum(first + width, len(part) - 1)
    # The shallowest word of a span is its head; the offset breaks ties to the left.
    heads = first + np.minimum.accumulate(depths[last] * WIDEST + width, axis=1) % WIDEST
    # An arc lies inside the span from the width at which it takes in its further end.
    arcs = np.zeros((len(part), WIDEST + 1), dtype=np.int64)
    near, far = np.minimum(index, governors), np.maximum(index, governors)
    start, arc = np.nonzero((near >= first) & (far - first < WIDEST) & (near != far))
    np.add.at(arcs, (start, far[arc] - start), 1)
    roots = np.clip(width + 1 - arcs.cumsum(axis=1)[:, :WIDEST], 1, _ROOTS) - 1
    fit = roots * 4 + (left[heads] == first) * 2 + (right[heads] == last)
    span_features = np.stack(
        np.broadcast_arrays(width, fit, sentences[last] != sentences[first]), axis=-1
    )
    return Window(part, states, features, heads, span_features)


def _shape(form: str) -> int:
    """The encoder is uncased, so capitals reach the tagger this way."""
    if form.islower():
        return 0
    if form.isupper():
        return 1 if len(form) > 1 else 2
    return 3 if form[0].isupper() else 4


def _subtrees(governors: NDArray[np.int64]) -> tuple[NDArray[np.int64], ...]:
    """Each word's depth, and the first and last word of its subtree."""
    index = np.arange(len(governors))
    depths, left, right = np.zeros_like(index), index.copy(), index.copy()
    above = index
    for _ in range(len(governors)):
        moved = governors[above] != above
        if not moved.any():
            break
        depths += moved
        above = governors[above]
        np.minimum.at(left, above, index)
        np.maximum.at(right, above, index)
    return depths, left, right
