"""The mention and event tagger (nested named-entity recognition), with its features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from analysis.document.arrays import Ints
from analysis.document.mentions import FORMS, TYPES, Mentions
from analysis.document.words import DEPENDENCIES, TAGS, Words
from analysis.encoder.base import LAYERS, WordBlock
from analysis.learning.layers import BiLSTM, Categories
from analysis.learning.weights import Weights

_WINDOW_WORDS = 256
WIDEST = 32  # words; 99.7% of LitBank's mentions fit
_HEAD_REACH = 8  # words, beyond which the distance to a word's head is just "far"
_SHAPES = 5
_ROOTS = 3  # one, two, or more words of a span depend on a word outside it

WORD_FEATURES = (len(TAGS), len(DEPENDENCIES), 2 * _HEAD_REACH + 1, _SHAPES, 2)
SPAN_FEATURES = (WIDEST, _ROOTS * 4, 2)

CONTEXT_SIZE = 256
_INPUT_SIZE = 192
_SPAN_SIZE = 128
_DROPOUT = 0.4
# Only spans whose two ends are each at least this likely are classified: one in fifty.
_LIKELY_EDGE = 0.005

# For calibrated probabilities, F1 is highest at a threshold of about half of that F1.
_MENTION_THRESHOLD = 0.45
_EVENT_THRESHOLD = 0.38


@dataclass(frozen=True)
class Window:
    """The encoder states and the features of a few consecutive sentences."""

    words: range
    states: NDArray[np.floating]
    features: NDArray[np.int64]  # words x WORD_FEATURES
    # For the span that starts at each word and has each width:
    heads: NDArray[np.int64]
    span_features: NDArray[np.int64]  # words x WIDEST x SPAN_FEATURES


@dataclass(frozen=True)
class WindowBatch:
    """Windows laid end to end, so that a word has one index in every tensor."""

    lengths: list[int]
    states: Tensor
    features: Tensor
    heads: Tensor
    span_features: Tensor
    room: Tensor  # how many words of its window each word has from itself on

    @classmethod
    def of(cls, windows: Sequence[Window]) -> "WindowBatch":
        lengths = [len(window.words) for window in windows]
        offsets = np.cumsum([0, *lengths[:-1]])
        columns = (
            [window.states for window in windows],
            [window.features for window in windows],
            [window.heads + offset for window, offset in zip(windows, offsets, strict=True)],
            [window.span_features for window in windows],
            [np.arange(length, 0, -1) for length in lengths],
        )
        states, *rest = (torch.from_numpy(np.concatenate(column)) for column in columns)
        return cls(lengths, states.float().flatten(1), *rest)


class Tagger(nn.Module):
    """A BiLSTM over frozen token states, with a classifier over spans and another over words."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.project = nn.Linear(LAYERS * dimensions, _INPUT_SIZE)
        self.word_features = Categories(WORD_FEATURES, _INPUT_SIZE)
        self.lower = BiLSTM(_INPUT_SIZE, CONTEXT_SIZE)
        self.upper = BiLSTM(CONTEXT_SIZE, CONTEXT_SIZE)
        self.dropout = nn.Dropout(_DROPOUT)
        # Whether a word starts a mention, ends one, and is an event.
        self.word_scores = nn.Sequential(
            nn.Linear(CONTEXT_SIZE, _SPAN_SIZE), nn.GELU(), nn.Linear(_SPAN_SIZE, 3)
        )
        self.roles = nn.Linear(CONTEXT_SIZE, 3 * _SPAN_SIZE)
        self.span_features = Categories(SPAN_FEATURES, _SPAN_SIZE)
        self.span_scores = nn.Sequential(
            nn.GELU(), nn.Linear(_SPAN_SIZE, 1 + len(TYPES) + len(FORMS))
        )

    def read(self, batch: WindowBatch) -> Tensor:
        """Return each word's vector in its context."""
        states = batch.states
        if self.training:
            # One mask for the batch: drawing one for each word takes as long as the rest.
            states = states * self.dropout(torch.ones(states.shape[1]))
        inputs = self.dropout(self.project(states) + self.word_features(batch.features))
        lower = self.dropout(self.lower.over(inputs, batch.lengths))
        return lower + self.dropout(self.upper.over(lower, batch.lengths))

    def candidates(self, batch: WindowBatch, edges: Tensor) -> Tensor:
        """Return a mask over first words and widths, of the spans whose two `edges` are likely."""
        likely = edges > _LIKELY_EDGE
        ends = nn.functional.pad(likely[:, 1], (0, WIDEST - 1)).unfold(0, WIDEST, 1)
        return likely[:, :1] & ends & (torch.arange(WIDEST) < batch.room[:, None])

    def classify(
        self, batch: WindowBatch, context: Tensor, firsts: Tensor, widths: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return each span's scores for no mention and each type, and its scores for each form."""
        as_first, as_last, as_head = self.roles(context).chunk(3, dim=1)
        scores = self.span_scores(
            as_first.index_select(0, firsts)
            + as_last.index_select(0, firsts + widths)
            + as_head.index_select(0, batch.heads[firsts, widths])
            + self.span_features(batch.span_features[firsts, widths])
        )
        return scores[:, : -len(FORMS)], scores[:, -len(FORMS) :]


@dataclass(frozen=True)
class Tagged:
    mentions: Mentions
    events: Ints


@torch.inference_mode()
def tag(weights: Weights, block: WordBlock) -> Tagged:
    """Return the mentions and the events in a block of sentences."""
    tagger = _load_tagger(weights)
    batch = WindowBatch.of(windows_of(block))
    context = tagger.read(batch)
    probabilities = tagger.word_scores(context).sigmoid()
    firsts, widths = tagger.candidates(batch, probabilities[:, :2]).nonzero(as_tuple=True)
    types, forms = tagger.classify(batch, context, firsts, widths)
    found = Mentions(
        firsts=firsts.int().numpy(),
        lasts=(firsts + widths).int().numpy(),
        heads=batch.heads[firsts, widths].int().numpy(),
        types=types[:, 1:].argmax(dim=1).byte().numpy(),
        forms=forms.argmax(dim=1).byte().numpy(),
        confidences=(1 - types.softmax(dim=1)[:, 0]).numpy(),
    )
    paragraphs = block.words.paragraphs
    in_one_paragraph = paragraphs[found.firsts] == paragraphs[found.lasts]
    found = found[in_one_paragraph & (found.confidences > _MENTION_THRESHOLD)]
    events = (probabilities[:, 2] > _EVENT_THRESHOLD).nonzero()[:, 0]
    return Tagged(found[without_crossing(found)], events.int().numpy())


def windows_of(block: WordBlock) -> list[Window]:
    """Cut a block into the windows that the tagger reads."""
    return [
        _window(block.words, part, block.states[part.start : part.stop])
        for part in _sentence_runs(block.words)
    ]


def without_crossing(found: Mentions) -> NDArray[np.int64]:
    """Return the indices of the surest mentions that cross no surer one, in reading order."""
    firsts, lasts = found.firsts.tolist(), found.lasts.tolist()
    # For each word, the furthest that a kept mention reaches from it, forwards and back.
    forwards = list(range(max(lasts, default=0) + 1))
    backwards = forwards.copy()
    kept = []
    for index in np.argsort(-found.confidences, kind="stable").tolist():
        first, last = firsts[index], lasts[index]
        runs_on = max(forwards[first + 1 : last + 1], default=last) > last
        if not runs_on and min(backwards[first:last], default=first) >= first:
            forwards[first] = max(forwards[first], last)
            backwards[last] = min(backwards[last], first)
            kept.append(index)
    return np.array(sorted(kept, key=lambda one: (firsts[one], -lasts[one])), dtype=np.int64)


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


@lru_cache(maxsize=2)
def _load_tagger(weights: Weights) -> Tagger:
    tagger = Tagger(weights.arrays()["project.weight"].shape[1] // LAYERS)
    weights.load_into(tagger)
    return tagger
