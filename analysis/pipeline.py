"""Everything that needs the encoder's token states, done as they stream past."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from analysis.coreference.model import Linker
from analysis.document.evidence import Evidence
from analysis.document.language import Language
from analysis.document.mentions import Mentions
from analysis.document.spans import Span
from analysis.document.turns import Turn, lay_out
from analysis.document.words import Words
from analysis.emotion.contextual import rate_words
from analysis.encoder.base import EncodedChunk, WordBlock, word_blocks
from analysis.languages import DEFAULT
from analysis.learning.weights import Models
from analysis.mentions.rules import speaking_phrases, with_speaking, with_things
from analysis.mentions.tagger import tag
from analysis.syntax.parsing import parse_parts


def read_evidence(
    text: str,
    body: Span,
    turns: Sequence[Turn],
    chunks: Iterable[EncodedChunk],
    models: Models,
    language: Language = DEFAULT,
) -> Evidence:
    """The parser and the heads run on this thread, while the encoder reads ahead on others."""
    blocks = word_blocks(parse_parts(text, body, language), chunks)
    return gather_evidence(text, turns, blocks, models, language)


def gather_evidence(
    text: str,
    turns: Sequence[Turn],
    blocks: Iterable[WordBlock],
    models: Models,
    language: Language,
    given: Mentions | None = None,
) -> Evidence:
    """`given` stands in for the tagger's mentions, so that coreference can be scored alone."""
    linker = Linker(models.coreference)
    parts: list[Words] = []
    found: list[Mentions] = []
    events, moods = [np.zeros(0, dtype=np.int32)], [np.zeros((0, 3), dtype=np.float16)]
    first = 0
    for block in blocks:
        tagged = tag(models.mentions, block)
        found.append(tagged.mentions.moved(first))
        events.append(tagged.events + first)
        moods.append(rate_words(models.emotion, block).astype(np.float16))
        linker.add(block)
        # A copy, without the strings that the tagger has cached on it.
        parts.append(replace(block.words))
        first += len(block.words)
    words = Words.joined(text, parts, language)
    mentions = _amended(words, turns, Mentions.joined(found)) if given is None else given
    links = linker.links(words, turns, mentions)
    return Evidence(words, mentions, np.concatenate(events), links, np.concatenate(moods))


def _amended(words: Words, turns: Sequence[Turn], found: Mentions) -> Mentions:
    """The tagger's mentions, by the rules that need the whole book."""
    starts = [turn.span.start for turn in turns]
    cued = np.searchsorted(words.starts, [at for at in starts if words.text[at - 1].isspace()])
    # A cue and the first word under it look like a full name.
    spanned = np.searchsorted(cued, [found.firsts, found.lasts], "right")
    found = with_things(words, found[spanned[0] == spanned[1]])
    return with_speaking(found, speaking_phrases(words, lay_out(words, turns)))
