"""Find the mentions and events in a block of sentences."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray

from analysis.encoder.base import Floats
from analysis.encoder.word_states import Block, sentence_windows
from analysis.learning.weights import Weights
from analysis.mentions.mentions import Mentions
from analysis.mentions.network import Batch, Tagger
from analysis.mentions.windows import WINDOW_WORDS, Window, make_window
from analysis.syntax.words import Ints, Words

# For calibrated chances, F1 is highest at a threshold of about half of that F1.
_MENTION_THRESHOLD = 0.45
_EVENT_THRESHOLD = 0.38


@dataclass(frozen=True)
class Tagged:
    """Words are numbered through the book; `context` has a row for each word of the block."""

    mentions: Mentions
    events: Ints
    context: Floats


@lru_cache(maxsize=2)
def load_tagger(weights: Weights) -> Tagger:
    tagger = Tagger()
    weights.load_into(tagger)
    return tagger


def windows_of(words: Words, block: Block) -> list[Window]:
    return [
        make_window(words, part, block.states[part.start - block.first : part.stop - block.first])
        for part in sentence_windows(words, block.words, WINDOW_WORDS)
    ]


@torch.inference_mode()
def tag(weights: Weights, words: Words, block: Block) -> Tagged:
    tagger = load_tagger(weights)
    batch = Batch.of(windows_of(words, block))
    context = tagger.read(batch)
    chances = tagger.word_scores(context).sigmoid()
    firsts, widths = tagger.candidates(batch, chances[:, :2]).nonzero(as_tuple=True)
    types, forms = tagger.classify(batch, context, firsts, widths)
    found = Mentions(
        firsts=(firsts + block.first).int().numpy(),
        lasts=(firsts + widths + block.first).int().numpy(),
        heads=(batch.heads[firsts, widths] + block.first).int().numpy(),
        types=types[:, 1:].argmax(dim=1).byte().numpy(),
        forms=forms.argmax(dim=1).byte().numpy(),
        confidences=(1 - types.softmax(dim=1)[:, 0]).numpy(),
    )
    in_one_paragraph = words.paragraphs[found.firsts] == words.paragraphs[found.lasts]
    found = found[in_one_paragraph & (found.confidences > _MENTION_THRESHOLD)]
    events = (chances[:, 2] > _EVENT_THRESHOLD).nonzero()[:, 0] + block.first
    return Tagged(found[nested(found)], events.int().numpy(), context.numpy())


def nested(found: Mentions) -> NDArray[np.int64]:
    """The surest mentions that cross no surer one, in reading order."""
    firsts, lasts = found.firsts.astype(np.int64), found.lasts.astype(np.int64)
    crosses = (firsts[:, None] < firsts) & (firsts <= lasts[:, None]) & (lasts[:, None] < lasts)
    crosses |= crosses.T
    kept = np.asarray(~crosses.any(axis=1))
    contested = np.flatnonzero(~kept)
    for index in contested[np.argsort(-found.confidences[contested], kind="stable")]:
        kept[index] = not (crosses[index] & kept).any()
    order = np.lexsort((-lasts, firsts))
    return np.asarray(order[kept[order]])
