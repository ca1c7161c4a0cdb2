"""Read books' facets from their mentions in force and their parse, one book at a time."""

from collections.abc import Sequence
from copy import copy

from analysis.document.words import Words
from analysis.genre.facets import BLOCKS, Mention, Occurrences, lemma_counts, occurrences
from analysis.genre.frequencies import Frequencies, Tally
from annotations.arrays import load_evidence
from annotations.models import Book
from narrdb.pipeline.stage import Progress


def read_book(book: Book) -> tuple[Words, dict[str, Occurrences]]:
    # A book keeps its text once it is read, and a study holds thousands of books.
    words = load_evidence(copy(book)).words
    rows = book.mentions.values_list("start_char", "end_char", "type", "form", "attributes")
    return words, occurrences(words, map(Mention._make, rows))


def read_blocks(books: Sequence[Book], progress: Progress) -> dict[str, Frequencies]:
    tallies = {name: Tally() for name in BLOCKS}
    for number, book in enumerate(books):
        progress(number / len(books))
        words, found = read_book(book)
        for name, tally in tallies.items():
            tally.add(lemma_counts(words, found[name]))
    return {name: tallies.pop(name).frequencies() for name in BLOCKS}
