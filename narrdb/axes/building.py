"""Build an axis from its bare words at once, or from their contexts in the background."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from hashlib import sha256
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from analysis.axes.projection import MOST_CONTEXTS, sample_contexts, semantic_axis
from analysis.document.arrays import Floats
from analysis.document.language import Seeds
from analysis.errors import UserError
from analysis.languages import LANGUAGES, profile
from annotations.locks import lock_until_commit
from annotations.lookups import find_collection
from annotations.models import Axis, AxisBuild, Book, BookText, PairSet
from annotations.models.jobs import UNFINISHED
from annotations.permissions import require
from narrdb.axes.versions import (
    AXES_LOCK,
    add_version,
    fields_of,
    holding_encoder,
    set_current,
    space,
    use_version,
)
from narrdb.pipeline.jobs import Store, queue_job
from narrdb.pipeline.models import encoder, encoder_identity
from narrdb.pipeline.stage import Progress
from narrdb.pipeline.vectors import vector_width

_SAMPLING = 0.15  # about its share of the time
_CONTEXTS_AT_ONCE = 500


def from_words(seeds: Seeds, language: str, *, user: User | None = None) -> Axis:
    """Build an axis from its bare seed words, and put it in use."""
    require(user, "add_axis")
    with holding_encoder(language):
        use_version(axis := add_version(seeds, language))
    return axis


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
    """Queue the building of an axis from its words' contexts in the books.

    With `compared`, the contexts are only set beside that axis of bare words.
    """
    require(user, "add_axis")
    if compared and compared.construction != Axis.Construction.WORDS:
        raise UserError("This version is built from its contexts, which therefore cannot change.")
    _books(collection, language)
    with transaction.atomic():
        lock_until_commit(AXES_LOCK)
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


def embed_pairs_again() -> None:
    """Give the users' sentence pairs vectors from the library's encoder."""
    for pairs in PairSet.objects.all():
        sentences = [sentence for pair in pairs.pairs for sentence in pair]
        pairs.vectors = encoder(pairs.language).embed(sentences).tobytes()
        pairs.encoder = space(pairs.language)["encoder"]
        pairs.save(update_fields=("vectors", "encoder"))


def rebuild_axes() -> list[AxisBuild]:
    """Put in use, for each axis of another encoder, the same axis from the library's.

    Returns the queued builds of those that are made from contexts. The caller holds `AXES_LOCK`.
    """
    builds = []
    for language in LANGUAGES:
        made_by = Q(**space(language), backend=encoder_identity(language)["backend"])
        others = Axis.objects.filter(~made_by, language=language, is_current=True)
        axes = list(others)
        sampling = {one.name: (one.seeds, one.sample) for one in axes if _is_of_contexts(one)}
        # An axis that is still to be built was asked for later than the one in use.
        owed = _owed_builds(language)
        sampling |= {one.name: (one.seeds, vars(one)) for one in owed.order_by("pk")}
        owed.delete()
        unfinished = AxisBuild.objects.filter(language=language, status__in=UNFINISHED)
        unfinished.exclude(**space(language)).delete()
        others.update(is_current=False)
        for axis in (one for one in axes if not _is_of_contexts(one)):
            set_current(add_version(axis.seeds, language))
        for seeds, sample in sampling.values():
            options = {name: sample[name] for name in ("collection", "contexts", "seed")}
            try:
                builds.append(from_contexts(seeds, language, **options))
            except UserError as error:
                raise UserError(
                    f"The axis {seeds.name} cannot be sampled again; retire it or give it a new "
                    f"version first. {error}"
                ) from None
    return builds


def compute(build: AxisBuild, progress: Progress) -> Store:
    """Sample and embed the contexts; return the function that stores the axis."""
    books = _books(build.collection, build.language)
    texts = repr([(book.digest + book.skips_digest, *book.body) for book in books])
    source = {
        "collection": build.collection,
        "books": len(books),
        "digest": sha256(texts.encode()).hexdigest()[:16],
        "contexts": build.contexts,
        "seed": build.seed,
        "backend": encoder_identity(build.language)["backend"],
    }
    counts, vectors = _sampled_before(build, source) or _sampled(build, books, progress)
    sample = {"sample": source | {"counts": counts}, "context_vectors": vectors.tobytes()}
    poles = context_poles(build.seeds, vectors)

    def store() -> None:
        if build.compared_id:
            Axis.objects.filter(pk=build.compared_id).update(**sample)
        else:
            made = {"construction": Axis.Construction.CONTEXTS, "backend": source["backend"]}
            vector = semantic_axis(*poles)
            use_version(add_version(build.seeds, build.language, vector=vector, **made, **sample))

    return store


def context_vectors(axis: Axis) -> Floats:
    """Return a row for each seed word, which is zero if the word never occurs."""
    return np.frombuffer(axis.context_vectors, np.float32).reshape(len(axis.words), -1)


def context_poles(seeds: Seeds, vectors: Floats) -> list[Floats]:
    """Return the rows of each pole's words that occur."""
    poles = [rows[rows.any(axis=1)] for rows in np.split(vectors, [len(seeds.positive.words)])]
    for pole, rows in zip((seeds.positive, seeds.negative), poles, strict=True):
        if not len(rows):
            raise UserError(
                f"None of the words for “{pole.label}” occurs in these books: "
                f"{', '.join(pole.words)}."
            )
    return poles


def _owed_builds(language: str) -> QuerySet[AxisBuild]:
    """The unfinished ones, and those that failed to carry an axis over from another encoder."""
    same = {
        name: OuterRef(name) for name in ("name", "language", "positive_words", "negative_words")
    }
    built_before = Exists(Axis.objects.filter(**same, construction=Axis.Construction.CONTEXTS))
    return AxisBuild.objects.filter(
        Q(status__in=UNFINISHED) | Q(built_before, status=AxisBuild.Status.FAILED, user=None),
        language=language,
        compared=None,
    )


def _is_of_contexts(axis: Axis) -> bool:
    return axis.construction == Axis.Construction.CONTEXTS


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
            # Of a copy, or every text would stay in memory. A book may be deleted meanwhile.
            with suppress(BookText.DoesNotExist):
                yield copy(book).words_in(book.body)

    found = sample_contexts(bodies(), build.words, most=build.contexts, seed=build.seed)
    counts = [len(found[word]) for word in build.words]
    sums, done = np.zeros((len(counts), vector_width()), np.float32), 0
    for place, word in enumerate(build.words):
        for first in range(0, counts[place], _CONTEXTS_AT_ONCE):
            part = found[word][first : first + _CONTEXTS_AT_ONCE]
            sums[place] += encoder(build.language).embed(part).sum(axis=0)
            done += len(part)
            progress(_SAMPLING + (1 - _SAMPLING) * done / sum(counts))
    return counts, (sums / np.maximum(counts, 1)[:, None]).astype(np.float32)
