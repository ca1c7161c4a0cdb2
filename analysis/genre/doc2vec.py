"""A baseline of the facets as Doc2Vec vectors (Le and Mikolov, 2014).

That is how Mélanie-Becquet et al. (2024) represent them.
"""

from collections.abc import Callable, Mapping
from importlib.util import find_spec

import numpy as np

from analysis.encoder.base import unit
from analysis.genre.features import FACETS, Frequencies, Matrix
from analysis.inference.authors import Codes

DOC2VEC = "Doc2Vec facets"
DIMENSIONS = 300  # of each facet: the paper has 2,400 in all
EPOCHS = 10
MOST_MODELS = 5  # for each facet; folds beyond that many share them
# Twice gensim's default, since a facet's sample is short and gets few updates.
_RATE = 0.05


def is_available() -> bool:
    """Return whether gensim is installed. It has no build for the newest Python."""
    return find_spec("gensim") is not None


def fold_kernels(
    blocks: Mapping[str, Frequencies],
    folds: Codes,
    words: int,
    seed: int,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Matrix]:
    """Return, for each fold, the dot products of all books by models that saw none of its books.

    Each facet is centred on those that the model saw, and has unit length.
    """
    count = int(folds.max()) + 1
    kernels = np.zeros((min(count, MOST_MODELS), len(folds), len(folds)), dtype=np.float32)
    for step, facet in enumerate(FACETS):
        documents = samples(blocks[facet], len(folds), words, np.random.default_rng(seed))
        for part in range(len(kernels)):
            progress((step + part / len(kernels)) / len(FACETS))
            vectors = embed(documents, np.flatnonzero(folds % MOST_MODELS != part), seed)
            kernels[part] += vectors @ vectors.T / len(FACETS)
    return [kernels[fold % MOST_MODELS] for fold in range(count)]


def samples(
    block: Frequencies, books: int, words: int, random: np.random.Generator
) -> list[list[str]]:
    """Draw this many lemmas of each book by systematic sampling, in an order that DBOW ignores."""
    documents = []
    for start, end in zip(block.roots.indptr[:books], block.roots.indptr[1:], strict=False):
        ends = np.cumsum(block.roots.data[start:end].astype(np.float64) ** 2)
        steps = (random.permutation(words) + random.random()) / words
        chosen = np.searchsorted(ends, steps * ends[-1]) if len(ends) else ()
        documents.append([block.words[block.roots.indices[start + one]] for one in chosen])
    return documents


def embed(documents: list[list[str]], training: Codes, seed: int) -> Matrix:
    """Train a distributed bag of words on some documents, and infer a unit vector for every one."""
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument, train_document_dbow

    vectors = np.zeros((len(documents), DIMENSIONS), dtype=np.float32)
    tagged = [TaggedDocument(documents[book], [tag]) for tag, book in enumerate(training)]
    if not any(one.words for one in tagged):
        return vectors
    # More than one worker would make the result depend on the threads' timing.
    options = {"dm": 0, "min_count": 1, "sample": 0, "workers": 1, "seed": seed, "alpha": _RATE}
    model = Doc2Vec(tagged, vector_size=DIMENSIONS, epochs=EPOCHS, **options)
    # `infer_vector` does this too, but starts from Python's hash, which differs between runs.
    frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": np.ones(1, np.float32)}
    work = np.zeros(DIMENSIONS, np.float32)  # gensim frees its default one before it uses it
    for words, vector in zip(documents, vectors[:, None], strict=True):
        for rate in np.linspace(model.alpha, model.min_alpha, EPOCHS):
            train_document_dbow(model, words, [0], rate, work, doctag_vectors=vector, **frozen)
    is_silent = ~vectors.any(axis=1, keepdims=True)
    return unit(np.where(is_silent, 0, vectors - vectors[training].mean(axis=0)))
