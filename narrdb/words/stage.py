"""The stage that indexes each book's words, and the reading of the indexes."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache

from analysis.document.evidence import Arrays
from analysis.words.index import WordIndex
from annotations.arrays import load_arrays, save_arrays
from annotations.models import Book, StageRun
from narrdb.pipeline.memory import remembered_evidence
from narrdb.pipeline.stage import Progress, Stage

STAGE = "words"
_KEPT = 128  # indexes in a process's memory; a novel's takes 1.7 MB


class WordsStage(Stage[Arrays]):
    name = STAGE
    version = 1
    after = ("encode",)

    def compute(self, book: Book, progress: Progress) -> Arrays:
        return WordIndex.of(remembered_evidence(book).words, book.body).to_arrays()

    def store(self, book: Book, result: Arrays) -> None:
        save_arrays(book, STAGE, result)


def indexes_of(books: Sequence[Book]) -> Iterator[tuple[Book, WordIndex]]:
    """Yield each of the books that has an index, with it. None is read until its turn."""
    runs = StageRun.objects.filter(book__in={book.pk for book in books}, stage=STAGE, results__gt=0)
    finished = dict(runs.order_by().values_list("book", "finished"))
    for book in books:
        if book.pk in finished and (index := _index(book.pk, finished[book.pk])):
            yield book, index


@lru_cache(maxsize=_KEPT)
def _index(book_id: int, finished: datetime) -> WordIndex | None:
    """`finished` tells one result from the next."""
    arrays = load_arrays(Book(pk=book_id), STAGE)
    return WordIndex.from_arrays(arrays) if arrays else None
