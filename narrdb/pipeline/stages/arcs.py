"""Score a book's stored vectors on each current axis."""

from typing import Any

import numpy as np
from django.db.models import QuerySet

from analysis.axes.arcs import POINTS, SMOOTHING, arc
from analysis.axes.projection import project, semantic_axis
from analysis.axes.seeds import DEFAULT_AXES
from analysis.encoder.base import ENGLISH
from annotations.models import Arc, Axis, Book
from narrdb.pipeline.models import encoder
from narrdb.pipeline.stage import Progress, Stage
from narrdb.pipeline.vectors import as_array, read_vectors


class ArcsStage(Stage[list[Arc]]):
    name = "arcs"
    version = 1
    after = ("encode",)

    def parameters(self, book: Book) -> dict[str, Any]:
        # The default axes count from before the first book builds them.
        versions = {seeds.name: 1 for seeds in DEFAULT_AXES}
        versions.update(_current_axes().values_list("name", "version"))
        return {"axes": versions, "points": POINTS, "smoothing": SMOOTHING}

    def compute(self, book: Book, progress: Progress) -> list[Arc]:
        _build_default_axes()
        vectors = read_vectors(book.chunks.all())
        arcs = []
        for axis in _current_axes():
            # Six decimals are more than half-precision vectors hold.
            scores = project(vectors, as_array(axis.vector)).astype(np.float64).round(6)
            curve = arc(scores).round(6)
            arcs.append(Arc(book=book, axis=axis, scores=scores.tolist(), curve=curve.tolist()))
        return arcs

    def store(self, book: Book, result: list[Arc]) -> None:
        book.arcs.filter(axis__is_current=True).delete()
        Arc.objects.bulk_create(result)


def _current_axes() -> QuerySet[Axis]:
    return Axis.objects.filter(encoder=ENGLISH, is_current=True)


def _build_default_axes() -> None:
    built = set(_current_axes().values_list("name", flat=True))
    missing = [
        Axis(
            name=seeds.name,
            encoder=ENGLISH,
            positive_label=seeds.positive.label,
            negative_label=seeds.negative.label,
            positive_words=list(seeds.positive.words),
            negative_words=list(seeds.negative.words),
            vector=semantic_axis(
                encoder().embed(seeds.positive.words), encoder().embed(seeds.negative.words)
            ),
        )
        for seeds in DEFAULT_AXES
        if seeds.name not in built
    ]
    # Another worker may be building them too.
    Axis.objects.bulk_create(missing, ignore_conflicts=True)
