"""Annotated excerpts as the pipeline sees them, held in memory for training."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.corpora.litbank import Excerpt
from analysis.document.mentions import FORMS, TYPES, Mentions
from analysis.document.spans import Span
from analysis.document.turns import Turn
from analysis.document.words import Words
from analysis.encoder.base import Encoder
from analysis.encoder.word_states import Block, word_blocks
from analysis.languages import DEFAULT, Language
from analysis.quotations.detect import find_turns
from analysis.syntax.parsing import parse


@dataclass(frozen=True)
class EncodedExcerpt:
    gold: Excerpt
    block: Block  # all of its words

    @property
    def words(self) -> Words:
        return self.block.words

    @cached_property
    def turns(self) -> list[Turn]:
        return find_turns(self.gold.text, Span(0, len(self.gold.text)), self.words.language)

    @cached_property
    def true_mentions(self) -> Mentions:
        """Those that were annotated, as the words that they cover."""
        rows = {}
        for mention in self.gold.mentions:
            if inside := self.words.within(mention.span):
                kinds = TYPES.index(mention.type), FORMS.index(mention.form)
                rows[inside[0], -inside[-1]] = (inside[0], inside[-1], self._head(inside), *kinds)
        firsts, lasts, heads, types, forms = np.array(
            [rows[key] for key in sorted(rows)], np.int32
        ).T
        sure = np.ones(len(rows), dtype=np.float32)
        return Mentions(firsts, lasts, heads, types.astype(np.uint8), forms.astype(np.uint8), sure)

    def _head(self, span: range) -> int:
        def depth(word: int) -> int:
            above = int(self.words.heads[word])
            return 0 if above == word else 1 + depth(above)

        return min(span, key=depth)


def encode_excerpt(
    excerpt: Excerpt, encoder: Encoder, language: Language = DEFAULT
) -> EncodedExcerpt:
    body = Span(0, len(excerpt.text))
    (block,) = word_blocks([parse(excerpt.text, body, language)], encoder.read(excerpt.text, body))
    return EncodedExcerpt(excerpt, block)
