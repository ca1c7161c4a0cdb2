"""Give each scene or segment a category, from the examples and the labels of its language."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import sha256
from typing import Any

from analysis.document.arrays import Floats
from analysis.encoder.base import TextEncoder
from analysis.structure.segments import classify, prototypes
from annotations import bulk
from annotations.in_force.precedence import decide_each
from annotations.kinds.structure import apply_structure, categories
from annotations.models import Book, Label, Segment, StageRun
from annotations.models.labels import LabelQuerySet
from narrdb.pipeline.models import embedded_otherwise, encoder
from narrdb.pipeline.segments import segments_of, vectors_of
from narrdb.pipeline.stage import Progress, Stage, label_state

Records = list[dict[str, Any]]


class StructureStage(Stage[Records]):
    name = "structure"
    version = 1
    after = ("encode",)

    def parameters(self, language: str) -> dict[str, Any]:
        """A label queues only its own book. The others learn from it when they next run."""
        return {
            "examples": sha256(repr(categories(language)).encode()).hexdigest()[:12],
            "labels": label_state(_usable_labels(language)),
        }

    def inputs(self, book: Book, runs: Iterable[StageRun] | None = None) -> dict[str, Any]:
        """Segments end where sections do."""
        divisions = book.labels.filter(kind__in=Label.ON_THE_SECTIONS)
        return super().inputs(book, runs) | {"sections": label_state(divisions)}

    def compute(self, book: Book, progress: Progress) -> Records:
        spans = segments_of(book)
        examples = example_vectors(book.language)
        found = classify(
            vectors_of(book.pk, spans),
            list(examples),
            prototypes(examples, list(_labelled_segments(book.language))),
        )
        return [
            {
                "book_id": book.pk,
                "position": position,
                "start_char": span.start,
                "end_char": span.end,
                "model_category": category,
                "category": category,
                "confidence": round(confidence, 3),
            }
            for position, (span, (category, confidence)) in enumerate(
                zip(spans, found, strict=True)
            )
        ]

    def store(self, book: Book, result: Records) -> None:
        book.segments.all().delete()
        bulk.insert(Segment, result)
        apply_structure(book)


def example_vectors(language: str) -> dict[str, Floats]:
    """Return the vectors of each category's example sentences."""
    in_use = encoder(language)
    return {name: _embedded(own, in_use) for name, own in categories(language).items()}


def _usable_labels(language: str) -> LabelQuerySet:
    """Only books of the same language and encoder have vectors in the same space."""
    labels = Label.objects.filter(kind=Label.Kind.STRUCTURE, book__language=language)
    return labels.exclude(book__in=embedded_otherwise(language))


def _labelled_segments(language: str) -> Iterator[tuple[str, Floats]]:
    encoded = StageRun.objects.filter(stage="encode", results__gt=0).values("book")
    labels = _usable_labels(language).counted().filter(book__in=encoded)
    by_book = defaultdict(list)
    for decision in decide_each(labels, lambda label: (label.book_id, label.span)).values():
        if decision.label:
            by_book[decision.label.book_id].append(decision.label)
    for book_id, own in by_book.items():
        vectors = vectors_of(book_id, [label.span for label in own])
        yield from zip((label.value for label in own), vectors, strict=True)


@lru_cache(maxsize=32)
def _embedded(sentences: tuple[str, ...], in_use: TextEncoder) -> Floats:
    return in_use.embed(sentences)
