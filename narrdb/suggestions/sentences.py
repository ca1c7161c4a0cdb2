"""The stage that stores each book's sentences, and the reading of them.

Their vectors are most of their size and are in the evidence already, so only their rows there are
stored again.
"""

from copy import copy
from functools import lru_cache
from zlib import crc32

import numpy as np

from analysis.document.evidence import Arrays
from analysis.encoder.base import Encoder
from analysis.languages import profile
from analysis.tags.sentences import Sentences
from analysis.tags.tagger import describe
from annotations.arrays import load_array, load_arrays, load_evidence, save_arrays
from annotations.models import Book
from narrdb.pipeline.memory import remembered_evidence
from narrdb.pipeline.stage import Progress, Stage

STAGE = "sentences"


class SentencesStage(Stage[Arrays]):
    name = STAGE
    version = 1
    after = ("encode",)

    def compute(self, book: Book, progress: Progress) -> Arrays:
        evidence = remembered_evidence(book)
        sentences, words = Sentences.of(evidence), evidence.words
        arrays = sentences.to_arrays()
        arrays["checksum"] = np.array([crc32(arrays.pop("vectors").tobytes())], dtype=np.int64)
        arrays["rows"] = words.sentences[words.starts.searchsorted(sentences.letters[:, 0])]
        return arrays

    def store(self, book: Book, result: Arrays) -> None:
        save_arrays(book, STAGE, result)
        # They may be of words that are no longer part of the story.
        book.tag_suggestions.all().delete()


def load_sentences(book: Book) -> Sentences:
    """Return the sentences of the book as it was last encoded; none if it never was.

    That is quick once the stage has run. Until then they are worked out from the evidence.
    """
    vectors = load_array(book, "evidence", "sentence_vectors")
    if vectors is None or not len(vectors):
        return Sentences.empty(book.language)
    arrays = load_arrays(book, STAGE)
    if arrays and arrays["rows"].max(initial=0) < len(vectors):
        arrays["vectors"] = vectors[arrays["rows"]]
        if crc32(arrays["vectors"].data) == arrays["checksum"][0]:
            return Sentences.from_arrays(arrays)
    # A copy, so that the caller's book does not keep its text in memory.
    return Sentences.of(load_evidence(copy(book)))


@lru_cache(maxsize=64)
def encoded_wording(texts: tuple[str, ...], encoder: Encoder, language: str) -> Sentences:
    """Return a description or example sentences as the tagger reads them."""
    return describe(texts, encoder, profile(language))
