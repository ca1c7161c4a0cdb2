"""Parse a book with spaCy, a paragraph at a time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from analysis.accents import composed
from analysis.downloads.spacy_models import spacy_model
from analysis.languages import DEFAULT, Language
from analysis.spans import Span, paragraphs
from analysis.syntax.universal import Analysis, restate
from analysis.syntax.words import DEPENDENCY, TAG, Ints, Words

if TYPE_CHECKING:
    from spacy.language import Language as Pipeline
    from spacy.tokens import Doc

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
def load_parser(language: Language = DEFAULT) -> "Pipeline":
    import spacy

    unused = ["ner", "senter", *["attribute_ruler"] * language.grammar.is_universal]
    parser = spacy.load(spacy_model(language.parser), exclude=unused)
    # The lemmatizer searches these lists for every new word.
    index = parser.get_pipe("lemmatizer").lookups.get_table("lemma_index")  # type: ignore[attr-defined]
    index.update({part: frozenset(lemmas) for part, lemmas in index.items()})
    return parser


def parse(
    text: str,
    body: Span,
    progress: Callable[[float], None] | None = None,
    language: Language = DEFAULT,
) -> Words:
    if joined := composed(text):
        whole, origins = joined
        own = parse(whole, Span(*origins.searchsorted(body).tolist()), progress, language)
        return replace(own, text=text, starts=origins[own.starts], ends=origins[own.ends])
    lemmas: dict[str, int] = {}
    tables = [np.zeros((0, 9), dtype=np.int32)]
    words = sentences = 0
    passages = _tidy_passages(text, body, language.grammar.silent)
    for doc, (paragraph, offsets) in load_parser(language).pipe(
        passages, as_tuples=True, batch_size=_PASSAGES_AT_ONCE
    ):
        rows = []
        found = restate(doc, language.grammar) if language.grammar.is_universal else _as_given(doc)
        for word, token in enumerate(doc):
            sentences += bool(token.is_sent_start)
            # The hyphen of "dit-il" is no part of the pronoun.
            is_clitic = found.tags[word] == "PRP" and token.text[0] == "-" and len(token) > 1
            rows.append(
                (
                    offsets[token.idx + is_clitic],
                    offsets[token.idx + len(token) - 1] + 1,
                    TAG.get(found.tags[word], 0),
                    DEPENDENCY.get(found.relations[word], 0),
                    words + found.heads[word],
                    sentences - 1,
                    paragraph,
                    lemmas.setdefault(token.lemma_.lower(), len(lemmas)),
                    found.genders[word],
                )
            )
        words += len(rows)
        tables.append(np.array(rows, dtype=np.int32))
        if progress:
            progress((int(offsets[-1]) - body.start) / (body.end - body.start))
    starts, ends, tags, dependencies, *rest = np.concatenate(tables).T.copy()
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


def _as_given(doc: "Doc") -> Analysis:
    tags, relations = [token.tag_ for token in doc], [token.dep_ for token in doc]
    return Analysis(tags, relations, [token.head.i for token in doc], [0] * len(doc))


def _tidy_passages(
    text: str, body: Span, silent: re.Pattern[str] | None
) -> Iterator[tuple[str, tuple[int, Ints]]]:
    """Each passage on one line, with its paragraph and each character's offset in the book."""
    for number, paragraph in enumerate(paragraphs(text, body)):
        for passage in _passages(text, paragraph):
            if pieces := list(_PIECE.finditer(text, *passage)):
                offsets = [at for piece in pieces for at in range(piece.start(), piece.end() + 1)]
                tidy = " ".join(piece[0] for piece in pieces).translate(_STRAIGHT)
                for match in reversed(list(silent.finditer(tidy))) if silent else ():
                    tidy = tidy[: match.start()] + tidy[match.end() :]
                    del offsets[match.start() : match.end()]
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
