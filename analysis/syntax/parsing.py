"""Parse a book with spaCy, a paragraph at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from analysis.document.language import Language
from analysis.document.masking import Compact
from analysis.document.names import composed
from analysis.document.spans import Span, paragraphs
from analysis.document.words import DEPENDENCY, TAG, Words
from analysis.syntax.pipeline import parsed
from analysis.syntax.universal import Parse, restate

if TYPE_CHECKING:
    from spacy.tokens import Doc

_LONGEST_PASSAGE = 3000  # characters
_SENTENCE_END = re.compile(r"(?s).*[.!?][\"'”’]?\s")
_LAST_SPACE = re.compile(r"(?s).*\s")

# Dashes and double marks stand alone, which the tokenizer misses where no space sets them off.
_PIECE = re.compile(r"-{2,}|[—―–]|[\"“”«»]|(?:(?!--)[^\s_—―–\"“”«»]){1,100}")
# The model was trained on straight marks.
_STRAIGHT = str.maketrans("“”«»‘’`", '""""\'\'\'')

_Origin = tuple[int, list[int]]  # a passage's paragraph, and each character's offset in the book


def parse(text: str, body: Span, language: Language) -> Words:
    """The body's words, with their tags, lemmas, dependencies and sentences."""
    return Words.joined(text, list(parse_parts(text, body, language)), language)


def parse_parts(text: str, body: Span, language: Language) -> Iterator[Words]:
    """The same as `parse`, a few thousand words at a time, in whole sentences."""
    if len((compact := Compact(text)).text) < len(text):
        for own in parse_parts(compact.text, compact.inward(body), language):
            starts, ends = compact.outward(np.column_stack([own.starts, own.ends])).T.copy()
            yield replace(own, text=text, starts=starts, ends=ends)
        return
    if joined := composed(text):
        whole, origins = joined
        for own in parse_parts(whole, Span(*origins.searchsorted(body).tolist()), language):
            yield replace(own, text=text, starts=origins[own.starts], ends=origins[own.ends])
        return
    for part in parsed(_tidy_passages(text, body, language.grammar.silent), language):
        yield _words(text, part, language)


def _words(text: str, part: list[tuple["Doc", list[str], _Origin]], language: Language) -> Words:
    lemmas: dict[str, int] = {}
    rows: list[tuple[int, ...]] = []
    sentences = 0
    for doc, own_lemmas, (paragraph, offsets) in part:
        first = len(rows)
        found = restate(doc, language.grammar) if language.grammar.is_universal else _as_given(doc)
        places = doc.to_array(["IDX", "LENGTH", "SENT_START"]).tolist()
        for word, (start, length, opens) in enumerate(places):
            sentences += opens == 1
            # The hyphen of "dit-il" is no part of the pronoun.
            is_clitic = found.tags[word] == "PRP" and length > 1 and doc[word].text[0] == "-"
            rows.append(
                (
                    offsets[start + is_clitic],
                    offsets[start + length - 1] + 1,
                    TAG.get(found.tags[word], 0),
                    DEPENDENCY.get(found.relations[word], 0),
                    first + found.heads[word],
                    sentences - 1,
                    paragraph,
                    lemmas.setdefault(own_lemmas[word], len(lemmas)),
                    found.genders[word],
                )
            )
    starts, ends, tags, dependencies, *rest = np.array(rows, dtype=np.int32).T.copy()
    heads, sentence_numbers, paragraph_numbers, lemma_ids, genders = rest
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
        genders=genders.astype(np.uint8),
        language=language,
    )


def _as_given(doc: "Doc") -> Parse:
    table, names = doc.to_array(["TAG", "DEP", "HEAD"]), doc.vocab.strings
    tags, relations = ([names[code] for code in codes] for codes in table.T[:2].tolist())
    heads = table[:, 2].astype(np.int64) + np.arange(len(doc))
    return Parse(tags, relations, heads.tolist(), [0] * len(doc))


def _tidy_passages(
    text: str, body: Span, silent: re.Pattern[str] | None
) -> Iterator[tuple[str, _Origin]]:
    """Each passage on one line."""
    for number, paragraph in enumerate(paragraphs(text, body)):
        for passage in _passages(text, paragraph):
            if pieces := list(_PIECE.finditer(text, *passage)):
                offsets = [at for piece in pieces for at in range(piece.start(), piece.end() + 1)]
                tidy = " ".join(piece[0] for piece in pieces).translate(_STRAIGHT)
                for match in reversed(list(silent.finditer(tidy))) if silent else ():
                    tidy = tidy[: match.start()] + tidy[match.end() :]
                    del offsets[match.start() : match.end()]
                yield tidy, (number, offsets)


def _passages(text: str, paragraph: Span) -> Iterator[Span]:
    start = paragraph.start
    while paragraph.end - start > _LONGEST_PASSAGE:
        limit = start + _LONGEST_PASSAGE
        cut = _SENTENCE_END.match(text, start, limit) or _LAST_SPACE.match(text, start, limit)
        end = cut.end() if cut else limit
        yield Span(start, end)
        start = end
    yield Span(start, paragraph.end)
