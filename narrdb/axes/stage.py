"""Score a book's stored vectors on each current axis."""

from typing import Any

import numpy as np

from analysis.axes.arcs import POINTS, SMOOTHING, arc
from analysis.axes.projection import project
from analysis.languages import profile
from annotations.models import Arc, Book
from narrdb.axes.versions import build_default_axes, current_axes
from narrdb.pipeline.stage import Progress, Stage
from narrdb.pipeline.vectors import as_array, read_vectors


class ArcsStage(Stage[list[Arc]]):
    name = "arcs"
    version = 1
    after = ("encode",)

    def parameters(self, language: str) -> dict[str, Any]:
        # The default axes count from before the first book builds them.
        versions = {seeds.name: 1 for seeds in profile(language).meaning.axes}
        versions.update(current_axes(language).values_list("name", "version"))
        return {"axes": versions, "points": POINTS, "smoothing": SMOOTHING}

    def compute(self, book: Book, progress: Progress) -> list[Arc]:
        build_default_axes(book.language)
        vectors = read_vectors(book.chunks.all())
        arcs = []
        for axis in current_axes(book.language):
            # Six decimals are more than half-precision vectors hold.
            scores = project(vectors, as_array(axis.vector)).astype(np.float64).round(6)
            curve = arc(scores).round(6)
            arcs.append(Arc(book=book, axis=axis, scores=scores.tolist(), curve=curve.tolist()))
        return arcs

    def store(self, book: Book, result: list[Arc]) -> None:
        # Older versions keep their scores, for as long as the chunks are the same.
        book.arcs.filter(axis__in=[one.axis for one in result]).delete()
        Arc.objects.bulk_create(result)
