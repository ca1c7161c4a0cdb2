"""Train the mention tagger on annotated excerpts, as the pipeline encodes and parses them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from analysis.corpora.litbank import GoldMention
from analysis.corpora.splits import EncodedExcerpt
from analysis.document.mentions import FORMS, TYPES
from analysis.document.pronouns import PERSONAL_PRONOUNS
from analysis.document.words import TAG, Words
from analysis.learning.weights import Weights
from analysis.mentions.tagger import WIDEST, Tagger, Window, WindowBatch, windows_of
from analysis.training.fitting import Schedule, fit

SCHEDULE = Schedule(epochs=18, batch_size=4, rate=2.5e-3, decay=0.1)
_PARTICIPANTS = "i me my myself you your yourself".split()
_THIRD_PERSON = "he she him her his him/her his/her".split()
# In whole annotations the shares that are marked are about 0.9; some "il" and "sa" are things.
_LEAST_PARTICIPANTS, _LEAST_THIRD_PERSON = 0.7, 0.55


@dataclass(frozen=True)
class _Example:
    window: Window
    words: NDArray[np.float32]  # whether each starts a mention, ends one, and is an event
    types: NDArray[np.int64]  # words x WIDEST; 0 for no mention
    forms: NDArray[np.int64]
    trusted: NDArray[np.bool_]  # words


def train_tagger(
    excerpts: Sequence[EncodedExcerpt], *, seed: int = 0, schedule: Schedule = SCHEDULE
) -> Weights:
    torch.manual_seed(seed)
    tagger = Tagger(excerpts[0].words.language.dimensions)
    examples = [example for excerpt in excerpts for example in _examples(excerpt)]
    fit(tagger, examples, lambda batch: _loss(tagger, batch), schedule, seed=seed)
    return Weights.of(tagger)


def _examples(excerpt: EncodedExcerpt) -> list[_Example]:
    words = excerpt.words
    marks = np.zeros((len(words), 3), dtype=np.float32)
    types, forms = np.zeros((2, len(words), WIDEST), dtype=np.int64)
    for mention in excerpt.gold.mentions:
        inside = words.within(mention.span)
        if inside and not _is_verb(words, mention, inside):
            marks[inside[0], 0] = marks[inside[-1], 1] = 1
            if len(inside) <= WIDEST:
                types[inside[0], len(inside) - 1] = 1 + TYPES.index(mention.type)
                forms[inside[0], len(inside) - 1] = FORMS.index(mention.form)
    for event in excerpt.gold.events:
        marks[words.within(event)[:1], 2] = 1
    trusted = ~doubtful_words(words, marks[:, 0] > 0)
    return [
        _Example(window, marks[part], types[part], forms[part], trusted[part])
        for window in windows_of(excerpt.block)
        for part in [window.words]
    ]


def _is_verb(words: Words, mention: GoldMention, inside: range) -> bool:
    """In fr-litbank a verb stands for its omitted subject, which no reader would call a mention."""
    is_verb = TAG["VB"] <= words.tags[inside[0]] <= TAG["VBZ"]
    return len(inside) == 1 and mention.form == "noun" and bool(is_verb)


def _loss(tagger: Tagger, examples: list[_Example]) -> Tensor:
    batch = WindowBatch.of([example.window for example in examples])
    marks, types, forms, trusted = (
        torch.from_numpy(np.concatenate([getattr(example, name) for example in examples]))
        for name in ("words", "types", "forms", "trusted")
    )
    context = tagger.read(batch)
    scores = tagger.word_scores(context)
    edges = torch.maximum(scores[:, :2].detach().sigmoid(), marks[:, :2])
    firsts, widths = (tagger.candidates(batch, edges) & trusted[:, None]).nonzero(as_tuple=True)
    type_scores, form_scores = tagger.classify(batch, context, firsts, widths)
    real = types[firsts, widths] > 0
    total = (
        binary_cross_entropy_with_logits(scores[trusted], marks[trusted], reduction="sum")
        + cross_entropy(type_scores, types[firsts, widths], reduction="sum")
        + cross_entropy(form_scores[real], forms[firsts, widths][real], reduction="sum")
    )
    return total / len(marks)


def doubtful_words(words: Words, starts_mention: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mask the unmarked pronouns and names of the kinds that this excerpt mostly leaves unmarked.

    Five of fr-litbank's training texts leave out their main character's whole chain, from which a
    tagger would learn that "je" is seldom a person.
    """
    participants, third = (np.isin(words.lower, kind) for kind in (_PARTICIPANTS, _THIRD_PERSON))
    doubtful = np.zeros(len(words), dtype=bool)
    if starts_mention[participants].sum() < _LEAST_PARTICIPANTS * participants.sum():
        doubtful |= participants
    if starts_mention[third].sum() < _LEAST_THIRD_PERSON * third.sum():
        doubtful |= np.isin(words.lower, list(PERSONAL_PRONOUNS)) & ~participants
        doubtful |= words.tags == TAG["NNP"]
    return doubtful & ~starts_mention
