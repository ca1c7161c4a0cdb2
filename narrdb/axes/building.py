"""Build an axis from its bare words at once, or from their contexts in the background."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from analysis.axes.projection import MOST_CONTEXTS, sample_contexts, semantic_axis
from analysis.document.arrays import Floats
from analysis.document.language import Seeds
from analysis.errors import UserError
from analysis.languages import DEFAULT, profile
from annotations.lookups import find_collection
from annotations.models import Axis, AxisBuild, Book, BookText, PairSet
from annotations.models.fields import DIMENSIONS
from annotations.permissions import require
from narrdb.axes.versions import add_version, bare_vector, fields_of, space
from narrdb.pipeline.jobs import Store, queue_job
from narrdb.pipeline.models import encoder, library_backend
from narrdb.pipeline.stage import Progress

_SAMPLING = 0.15  # about its share of the time
_CONTEXTS_AT_ONCE = 500


def from_words(seeds: Seeds, language: str = DEFAULT.code, *, user: User | None = None) -> Axis:
    require(user, "add_axis")
    return add_version(seeds, language, bare_vector(seeds, language))


def from_contexts(
    seeds: Seeds,
    language: str,
    *,
    collection: str = "",
    contexts: int = MOST_CONTEXTS,
    seed: int = 0,
    compared: Axis | None = None,
    user: User | None = None,
) -> AxisBuild:
    """With `compared`, the contexts are only set beside that axis of bare words."""
    require(user, "add_axis")
    if compared and compared.construction != Axis.Construction.WORDS:
        raise UserError("This version is built from its contexts, which therefore cannot change.")
    _books(collection, language)
    with transaction.atomic():
        build = AxisBuild.objects.create(
            **fields_of(seeds, language),
            collection=collection,
            contexts=contexts,
            seed=seed,
            compared=compared,
            user=user,
        )
        queue_job(build)
    return build


def embed_again() -> list[AxisBuild]:
    """Give each axis in use a version from the library's encoder, if it is from another.

    Returns the queued builds of those that are made from contexts.
    """
    for pairs in PairSet.objects.all():
        sentences = [sentence for pair in pairs.pairs for sentence in pair]
        pairs.vectors = encoder(pairs.language).embed(sentences).tobytes()
        pairs.save(update_fields=("vectors",))
    others = Axis.objects.filter(is_current=True).exclude(backend=library_backend())
    for axis in others.filter(construction=Axis.Construction.WORDS):
        from_words(axis.seeds, axis.language)
    return [
        from_contexts(
            axis.seeds,
            axis.language,
            **{name: axis.sample[name] for name in ("collection", "contexts", "seed")},
        )
        for axis in others.filter(construction=Axis.Construction.CONTEXTS)
    ]


def compute(build: AxisBuild, progress: Progress) -> Store:
    books = _books(build.collection, build.language)
    texts = repr([(book.digest, *book.body) for book in books])
    source = {
        "collection": build.collection,
        "books": len(books),
        "digest": sha256(texts.encode()).hexdigest()[:16],
        "contexts": build.contexts,
        "seed": build.seed,
        "backend": library_backend(),
    }
    counts, vectors = _sampled_before(build, source) or _sampled(build, books, progress)
    sample = {"sample": source | {"counts": counts}, "context_vectors": vectors.tobytes()}
    poles = context_poles(build.seeds, vectors)

    def store() -> None:
        if build.compared_id:
            Axis.objects.filter(pk=build.compared_id).update(**sample)
        else:
            made = {"construction": Axis.Construction.CONTEXTS, "backend": source["backend"]}
            add_version(build.seeds, build.language, semantic_axis(*poles), **made, **sample)

    return store


def context_vectors(axis: Axis) -> Floats:
    """A row for each seed word, which is zero if the word never occurs."""
    return np.frombuffer(axis.context_vectors, np.float32).reshape(-1, DIMENSIONS)


def context_poles(seeds: Seeds, vectors: Floats) -> list[Floats]:
    """The rows of each pole's words that occur."""
    poles = [rows[rows.any(axis=1)] for rows in np.split(vectors, [len(seeds.positive.words)])]
    for pole, rows in zip((seeds.positive, seeds.negative), poles, strict=True):
        if not len(rows):
            raise UserError(
                f"None of the words for “{pole.label}” occurs in these books: "
                f"{', '.join(pole.words)}."
            )
    return poles


def _books(collection: str, language: str) -> list[Book]:
    chosen = find_collection(collection).books if collection else Book.objects
    books = list(chosen.filter(language=language).order_by("digest"))
    if not books:
        raise UserError(f"There are no {profile(language).name} books to sample contexts from.")
    return [book for book in books if not book.is_sample] or books


def _sampled_before(build: AxisBuild, source: dict[str, Any]) -> tuple[list[int], Floats] | None:
    earlier = Axis.objects.filter(
        **space(build.language),
        positive_words=build.positive_words,
        negative_words=build.negative_words,
        sample__contains=source,
    ).first()
    return (earlier.sample["counts"], context_vectors(earlier)) if earlier else None


def _sampled(build: AxisBuild, books: list[Book], progress: Progress) -> tuple[list[int], Floats]:
    def bodies() -> Iterator[str]:
        for number, book in enumerate(books):
            progress(_SAMPLING * number / len(books))
            # Not `book.text`, which would keep every text in memory.
            for text in BookText.objects.filter(book=book).values_list("text", flat=True):
                yield text[slice(*book.body)]

    found = sample_contexts(bodies(), build.words, most=build.contexts, seed=build.seed)
    counts = [len(found[word]) for word in build.words]
    sums, done = np.zeros((len(counts), DIMENSIONS), np.float32), 0
    for place, word in enumerate(build.words):
        for first in range(0, counts[place], _CONTEXTS_AT_ONCE):
            part = found[word][first : first + _CONTEXTS_AT_ONCE]
            sums[place] += encoder(build.language).embed(part).sum(axis=0)
            done += len(part)
            progress(_SAMPLING + (1 - _SAMPLING) * done / sum(counts))
    return counts, (sums / np.maximum(counts, 1)[:, None]).astype(np.float32)
