"""Choose the books that the genre study learns from or classifies, and read their facets."""

import re
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from analysis.document.words import Words
from analysis.errors import UserError
from analysis.genre.features import (
    BLOCKS,
    FacetMention,
    Frequencies,
    FrequencyCounter,
    Occurrences,
    lemma_counts,
    occurrences,
)
from analysis.inference.authors import Codes
from annotations.arrays import load_evidence
from annotations.models import Book, Work
from narrdb.pipeline.stage import Progress
from narrdb.studies.grouping import MOST_GROUPS, Groups, all_groups, group_books
from narrdb.studies.kind import Findings, Question
from narrdb.studies.units import Units, author_keys

_FEWEST_AUTHORS = 2  # of a class: one to learn from while another is held out
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


@dataclass(frozen=True)
class Sample:
    """The books that have a class, in the order of the classes, and those that have none."""

    names: list[str]  # of the classes
    books: list[Book]
    genres: Codes  # each book's place in `names`
    authors: Codes
    unlabelled: list[Book]
    has_known_author: list[bool]  # of each of those: whether the models learn from their author
    units: Units

    def describe(self, genre: int) -> str:
        """Return how many books and authors one class has, in words."""
        return self.units.describe([self.books[i] for i in np.flatnonzero(self.genres == genre)])


def choose_sample(question: Question, findings: Findings) -> Sample:
    """Return the books that can be learnt from, and note why the others are left out."""
    books = question.books
    every_class = all_groups(books, question)
    _check_column(every_class, question)
    keys = author_keys(books)
    authors = question.units.codes(books)
    classes = group_books(books, question, findings)
    counts = Counter(place for places in classes.values() for place in places)
    several = [place for place in sorted(counts) if counts[place] > 1]
    findings.left_out("as in several classes", [books[place] for place in several])
    nameless = [] if question["anonymous"] else [p for p in sorted(counts) if not keys[p]]
    findings.left_out(
        "for want of an author to fold by (`anonymous=yes` keeps them)",
        [books[place] for place in nameless],
    )
    classes = _learnable(classes, {*several, *nameless}, authors, question, findings)
    places = [place for own in classes.values() for place in own]
    labelled = {place for own in every_class.values() for place in own}
    unlabelled = [place for place in range(len(books)) if place not in labelled]
    return Sample(
        list(classes),
        [books[place] for place in places],
        np.repeat(np.arange(len(classes)), list(map(len, classes.values()))),
        np.unique(authors[places], return_inverse=True)[1],
        [books[place] for place in unlabelled],
        (np.isin(authors[unlabelled], authors[places]) | bool(question.units.named)).tolist(),
        question.units,
    )


def read_blocks(books: Sequence[Book], progress: Progress) -> dict[str, Frequencies]:
    """Return the word frequencies of each block, reading one book at a time."""
    counters = {name: FrequencyCounter() for name in BLOCKS}
    for number, book in enumerate(books):
        progress(number / len(books))
        words, found = read_book(book)
        for name, counter in counters.items():
            counter.add(lemma_counts(words, found[name]))
    return {name: counters.pop(name).frequencies() for name in BLOCKS}


def read_book(book: Book) -> tuple[Words, dict[str, Occurrences]]:
    """Return a book's words, and which of them are in each block, by its mentions in force."""
    # A book keeps its text once it is read, and a study holds thousands of books.
    evidence = load_evidence(copy(book))
    words = (evidence.within(book.body) if isinstance(book, Work) else evidence).words
    rows = book.mentions.values_list("start_char", "end_char", "type", "form", "attributes")
    return words, occurrences(words, map(FacetMention._make, book.inside(rows)))


def _check_column(classes: Groups, question: Question) -> None:
    column = question["group_by"]
    if column == "author":
        raise UserError("An author is never both learnt and tested; choose another `group_by`.")
    if not classes:
        raise UserError(
            f"None of these books has a {column}; import it with `narrdb import_metadata`, "
            "or choose another column with `group_by`."
        )
    is_measure = len(classes) > MOST_GROUPS and all(map(_NUMBER.fullmatch, classes))
    if is_measure and not question["groups"]:
        raise UserError(
            f"The column {column} holds {len(classes):,} different numbers, which are no "
            "classes; use decade or period, or import a column of ranges."
        )


def _learnable(
    classes: Groups, unfit: set[int], authors: Codes, question: Question, findings: Findings
) -> Groups:
    fewest = question["fewest_books"]
    classes = {name: [p for p in places if p not in unfit] for name, places in classes.items()}
    small = [name for name, places in classes.items() if len(places) < fewest]
    findings.left_out(f"with fewer than {fewest} books that remain", small)
    lone = [
        name
        for name, places in classes.items()
        if name not in small and len(set(authors[places])) < _FEWEST_AUTHORS
    ]
    findings.left_out("as a single author's, whom a model would only recognise", lone)
    classes = {name: places for name, places in classes.items() if name not in small + lone}
    if len(classes) < 2:
        raise UserError(
            f"It takes two classes of {question['group_by']}, each with {fewest} books by at "
            f"least {_FEWEST_AUTHORS} authors, and there is {'only one' if classes else 'none'}."
        )
    return classes
