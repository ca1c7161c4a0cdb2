"""LitBank excerpts as the pipeline sees them, held in memory for training."""

from dataclasses import dataclass

import numpy as np

from analysis.corpora.litbank import Excerpt
from analysis.encoder.base import Encoder
from analysis.encoder.word_states import Block, word_blocks
from analysis.spans import Span
from analysis.syntax.parsing import parse
from analysis.syntax.words import Words


@dataclass(frozen=True)
class EncodedExcerpt:
    gold: Excerpt
    words: Words
    block: Block  # all of its words


def encode_excerpt(excerpt: Excerpt, encoder: Encoder) -> EncodedExcerpt:
    body = Span(0, len(excerpt.text))
    words = parse(excerpt.text, body)
    blocks = word_blocks(words, encoder.read(excerpt.text, body))
    return EncodedExcerpt(excerpt, words, Block(0, np.concatenate([b.states for b in blocks])))
