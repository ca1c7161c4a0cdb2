"""Everything that needs the encoder's token states, done as they stream past."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from analysis.coreference.linking import Linker
from analysis.emotion.network import rate
from analysis.encoder.base import EncodedChunk
from analysis.encoder.word_states import Block, word_blocks
from analysis.evidence import Evidence
from analysis.languages import DEFAULT, Language
from analysis.mentions.mentions import Mentions
from analysis.mentions.speaking import speaking_phrases, with_speaking
from analysis.mentions.tagging import tag
from analysis.mentions.things import with_things
from analysis.models import Models
from analysis.quotations.turns import Turn
from analysis.spans import Span
from analysis.speakers.layout import lay_out
from analysis.syntax.parsing import parse
from analysis.syntax.words import Words


def read_evidence(
    text: str,
    body: Span,
    turns: Sequence[Turn],
    chunks: Iterable[EncodedChunk],
    models: Models,
    progress: Callable[[float], None] | None = None,
    language: Language = DEFAULT,
) -> Evidence:
    """`progress` hears how much is parsed. Only then is `chunks` consumed, to its end."""
    words = parse(text, body, progress, language)
    return gather_evidence(words, turns, word_blocks(words, chunks), models)


def gather_evidence(
    words: Words,
    turns: Sequence[Turn],
    blocks: Iterable[Block],
    models: Models,
    given: Mentions | None = None,
) -> Evidence:
    """`given` stands in for the tagger's mentions, so that coreference can be scored alone."""
    linker = Linker(models.coreference, words, turns)
    speaking = speaking_phrases(words, lay_out(words, turns))
    starts = [turn.span.start for turn in turns]
    cued = np.searchsorted(words.starts, [at for at in starts if words.text[at - 1].isspace()])
    events = [np.zeros(0, dtype=np.int32)]
    moods = np.zeros((len(words), 3), dtype=np.float16)
    for block in blocks:
        moods[block.words] = rate(models.emotion, words, block)
        tagged = tag(models.mentions, words, block)
        # A cue and the first word under it look like a full name.
        spanned = np.searchsorted(cued, [tagged.mentions.firsts, tagged.mentions.lasts], "right")
        mentions = tagged.mentions[spanned[0] == spanned[1]]
        if given is None:
            linker.add(block, with_speaking(with_things(words, mentions), speaking, block.words))
        else:
            linker.add(block, given[np.isin(given.firsts, block.words)])
        events.append(tagged.events)
    return Evidence(words, linker.mentions, np.concatenate(events), linker.links(), moods)
