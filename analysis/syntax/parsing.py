"""Parse a book with spaCy, a paragraph at a time."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from analysis.downloads.spacy_models import spacy_model
from analysis.spans import Span, paragraphs
from analysis.syntax.words import DEPENDENCY, TAG, Ints, Words

if TYPE_CHECKING:
    from spacy.language import Language

SPACY_MODEL = "en_core_web_sm"

# spaCy needs about 10 kB a character, so these two bound a batch to a few hundred MB.
_LONGEST_PASSAGE = 3000
_PASSAGES_AT_ONCE = 48
_SENTENCE_END = re.compile(r"(?s).*[.!?][\"'”’]?\s")
_LAST_SPACE = re.compile(r"(?s).*\s")

# Dashes and double marks stand alone, which the tokenizer misses where no space sets them off.
_PIECE = re.compile(r"-{2,}|[—―–]|[\"“”«»]|(?:(?!--)[^\s_—―–\"“”«»]){1,100}")
# The model was trained on straight marks.
_STRAIGHT = str.maketrans("“”«»‘’`", '""""\'\'\'')


@cache
def load_parser() -> "Language":
    import spacy

    return spacy.load(spacy_model(SPACY_MODEL), exclude=["ner", "senter"])


def parse(text: str, body: Span, progress: Callable[[float], None] | None = None) -> Words:
    lemmas: dict[str, int] = {}
    tables = [np.zeros((0, 8), dtype=np.int32)]
    words = sentences = 0
    passages = _tidy_passages(text, body)
    for doc, (paragraph, offsets) in load_parser().pipe(
        passages, as_tuples=True, batch_size=_PASSAGES_AT_ONCE
    ):
        rows = []
        for token in doc:
            sentences += bool(token.is_sent_start)
            rows.append(
                (
                    offsets[token.idx],
                    offsets[token.idx + len(token) - 1] + 1,
                    TAG.get(token.tag_, 0),
                    DEPENDENCY.get(token.dep_, 0),
                    words + token.head.i,
                    sentences - 1,
                    paragraph,
                    lemmas.setdefault(token.lemma_.lower(), len(lemmas)),
                )
            )
        words += len(rows)
        tables.append(np.array(rows, dtype=np.int32))
        if progress:
            progress((int(offsets[-1]) - body.start) / (body.end - body.start))
    starts, ends, tags, dependencies, *rest = np.concatenate(tables).T.copy()
    heads, sentence_numbers, paragraph_numbers, lemma_ids = rest
    return Words(
        text=text,
        starts=starts,
        ends=ends,
        tags=tags.astype(np.uint8),
        dependencies=dependencies.astype(np.uint8),
        heads=heads,
        sentences=sentence_numbers,
        paragraphs=paragraph_numbers,
        lemma_ids=lemma_ids,
        lemmas=tuple(lemmas),
    )


def _tidy_passages(text: str, body: Span) -> Iterator[tuple[str, tuple[int, Ints]]]:
    """Each passage on one line, with its paragraph and each character's offset in the book."""
    for number, paragraph in enumerate(paragraphs(text, body)):
        for passage in _passages(text, paragraph):
            if pieces := list(_PIECE.finditer(text, *passage)):
                offsets = [at for piece in pieces for at in range(piece.start(), piece.end() + 1)]
                tidy = " ".join(piece[0] for piece in pieces).translate(_STRAIGHT)
                yield tidy, (number, np.array(offsets, dtype=np.int32))


def _passages(text: str, paragraph: Span) -> Iterator[Span]:
    start = paragraph.start
    while paragraph.end - start > _LONGEST_PASSAGE:
        limit = start + _LONGEST_PASSAGE
        cut = _SENTENCE_END.match(text, start, limit) or _LAST_SPACE.match(text, start, limit)
        end = cut.end() if cut else limit
        yield Span(start, end)
        start = end
    yield Span(start, paragraph.end)
