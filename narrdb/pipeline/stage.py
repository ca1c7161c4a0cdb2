"""What a stage is, how it knows that it is stale, and how it gives memory back."""

import ctypes
import gc
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Generic, TypeVar

from django.db.models import Func, QuerySet

from annotations.compiled import compiled_values
from annotations.models import Book, Label, StageRun
from annotations.models.labels import LabelQuerySet

_CHUNKS_BETWEEN_RETURNS = 256  # about 25,000 words
_OBJECTS_BETWEEN_SWEEPS = 200_000
_SUMMARY = {"count": ("COUNT", "pk"), "last": ("MAX", "pk"), "undone": ("COUNT", "edit__undone_by")}
Chunk = TypeVar("Chunk")
Result = TypeVar("Result")
Progress = Callable[[float], None]


class OutdatedError(Exception):
    """The result no longer fits the book, and must be computed again."""


class Stage(ABC, Generic[Result]):
    """One step of a book's analysis.

    `compute` runs outside any transaction and may take minutes. `store` runs under the book's
    lock, in one transaction. A result is stored only if its inputs still hold, labels apart:
    one saved meanwhile leaves the stage stale for another run. Discarding the result instead
    would starve a team that never stops labelling, so `store` must honour the newest labels.
    """

    name: ClassVar[str]
    # Raise it when the stage gives other results for the same inputs.
    version: ClassVar[int]
    after: ClassVar[tuple[str, ...]] = ()
    label_kinds: ClassVar[tuple[str, ...]] = ()

    def parameters(self, language: str) -> dict[str, Any]:
        """The models and settings that the result depends on, without loading any."""
        return {}

    def shared_inputs(self, language: str) -> dict[str, Any]:
        """The inputs that are the same for all books of the language."""
        return {"version": self.version, **self.parameters(language)}

    def provenance(self, book: Book) -> dict[str, Any]:
        """How this process computes, where another way would do as well."""
        return {}

    def is_slow(self, book: Book) -> bool:
        """Whether its next run on this book is too long to hold up corrections or a request."""
        return False

    @abstractmethod
    def compute(self, book: Book, progress: Progress) -> Result: ...

    @abstractmethod
    def store(self, book: Book, result: Result) -> None: ...

    def inputs(self, book: Book, runs: Iterable[StageRun] | None = None) -> dict[str, Any]:
        """Everything that the result depends on, as JSON. Passing `runs` saves a query."""
        inputs = self.shared_inputs(book.language)
        if self.after:
            runs = book.runs.all() if runs is None else runs
            inputs["after"] = {run.stage: run.results for run in runs if run.stage in self.after}
        if self.label_kinds:
            inputs["labels"] = book_label_state(book, self.label_kinds)
        return inputs


def label_state(labels: LabelQuerySet) -> dict[str, Any]:
    """Return a summary that changes whenever one of these is added, undone or made public."""
    return _as_state(_summary(labels))


def compiled_label_state(build: Callable[..., LabelQuerySet]) -> Callable[..., dict[str, Any]]:
    """Like `annotations.compiled.compiled`, but the function returns its labels' `label_state`.

    Every label and every stage that starts asks all the stages for their inputs.
    """
    rows = compiled_values(lambda *slots, **shape: _summary(build(*slots, **shape)))
    return lambda *values, **shape: _as_state(rows(*values, **shape))


def book_label_state(book: Book, kinds: tuple[str, ...]) -> dict[str, Any]:
    """Return the `label_state` of the book's labels of these kinds."""
    return _state_in_book(book.pk, kinds=kinds)


def same_but_for_labels(first: dict[str, Any], second: dict[str, Any]) -> bool:
    return first | {"labels": None} == second | {"labels": None}


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Hold back the garbage collector, which would keep sweeping a book's lists of words."""
    before = gc.get_threshold()
    gc.set_threshold(max(before[0], _OBJECTS_BETWEEN_SWEEPS))
    try:
        yield
    finally:
        gc.set_threshold(*before)


def return_freed_memory() -> None:
    """Give freed heap back to the system: glibc keeps 700 MB of it after twenty novels."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def returning_memory(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Yield the chunks, and give freed memory back every so often."""
    for count, chunk in enumerate(chunks, start=1):
        yield chunk
        if count % _CHUNKS_BETWEEN_RETURNS == 0:
            return_freed_memory()
    # Linking the whole book's mentions comes next, and is the peak.
    return_freed_memory()


@compiled_label_state
def _state_in_book(book: Any, *, kinds: tuple[str, ...]) -> LabelQuerySet:
    return Label.objects.filter(book=book, kind__in=kinds)


def _summary(labels: LabelQuerySet) -> QuerySet[Label, Any]:
    """`aggregate` would run at once, and so could not be compiled."""
    columns = (Func(column, function=function) for function, column in _SUMMARY.values())
    return labels.public().order_by().values_list(*columns)


def _as_state(rows: Iterable[tuple[int | None, ...]]) -> dict[str, Any]:
    [row] = rows
    return dict(zip(_SUMMARY, row, strict=True))
