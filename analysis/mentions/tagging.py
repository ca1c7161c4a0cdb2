"""Find the mentions and events in a block of sentences."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray

from analysis.encoder.word_states import Block
from analysis.learning.weights import Weights
from analysis.mentions.mentions import Mentions
from analysis.mentions.network import Batch, Tagger
from analysis.mentions.windows import windows_of
from analysis.syntax.words import Ints

# For calibrated chances, F1 is highest at a threshold of about half of that F1.
_MENTION_THRESHOLD = 0.45
_EVENT_THRESHOLD = 0.38


@dataclass(frozen=True)
class Tagged:
    mentions: Mentions
    events: Ints


@lru_cache(maxsize=2)
def load_tagger(weights: Weights) -> Tagger:
    tagger = Tagger()
    weights.load_into(tagger)
    return tagger


@torch.inference_mode()
def tag(weights: Weights, block: Block) -> Tagged:
    tagger = load_tagger(weights)
    batch = Batch.of(windows_of(block))
    context = tagger.read(batch)
    chances = tagger.word_scores(context).sigmoid()
    firsts, widths = tagger.candidates(batch, chances[:, :2]).nonzero(as_tuple=True)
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
    events = (chances[:, 2] > _EVENT_THRESHOLD).nonzero()[:, 0]
    return Tagged(found[nested(found)], events.int().numpy())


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
