"""Find the mentions and events in a block of sentences."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray

from analysis.document.arrays import Ints
from analysis.document.mentions import Mentions
from analysis.encoder.base import WordBlock
from analysis.learning.weights import Weights
from analysis.mentions.network import Batch, Tagger
from analysis.mentions.windows import windows_of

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
def tag(weights: Weights, block: WordBlock) -> Tagged:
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
