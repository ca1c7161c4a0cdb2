"""The pairs of voices within each book."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from analysis.emotion.correlations import diversity_test
from analysis.inference.authors import author_means
from analysis.inference.estimates import ALPHA, benjamini_hochberg, mean
from annotations.models import Book
from narrdb.emotion.pairs import COMPARISONS, WITH_CHARACTER, WITH_NARRATOR, WITHIN, Pair, as_rows
from narrdb.emotion.studies import common
from narrdb.emotion.studies.summary import Group, Spread
from narrdb.studies import figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Question, Values
from narrdb.studies.wording import counted

_DRAWN_BOOKS = 40


class BookPair(NamedTuple):
    book: Book
    dimension: str
    pair: Pair


def groups(pairs: Sequence[BookPair], question: Question) -> Iterator[Group]:
    for dimension in question["dimensions"]:
        for comparison in (*COMPARISONS, WITH_NARRATOR):
            own = [
                one for one in pairs if one.dimension == dimension and one.pair.is_of(comparison)
            ]
            if own:
                books = {one.book.pk: one.book for one in own}
                keys, rhos = author_means([o.pair.rho for o in own], [o.book.pk for o in own])
                estimate = mean(rhos, question.units.codes([books[int(key)] for key in keys]))
                spread = _spread([one.pair for one in own])
                yield Group(dimension, comparison, list(books.values()), estimate, spread)


def _spread(pairs: Sequence[Pair]) -> Spread:
    return Spread.of([np.array([np.append(one.rho, one.draws) for one in pairs]).T])


def report(pairs: Sequence[BookPair], question: Question, findings: Findings) -> None:
    rows = [
        {"book": one.book.slug, "lexicon": question["lexicon"], "dimension": one.dimension} | row
        for one, row in zip(pairs, as_rows([one.pair for one in pairs]), strict=True)
    ]
    findings.table(
        "correlations",
        "Spearman's rho for each pair of voices in a book, and the range that holds 95% of their "
        "correlations by chance. q is corrected for all these pairs.",
        rows,
    )
    beyond, shown = (sum(row[name] <= ALPHA for row in rows) for name in "pq")
    findings.say(
        f"Of {counted(len(rows), 'correlation')} within books, {beyond:,} "
        f"{'lies' if beyond == 1 else 'lie'} outside the range of chance, where about "
        f"{ALPHA * len(rows):,.0f} would anyway; corrected for their number, {shown or 'none'} "
        f"{'is' if shown < 2 else 'are'} shown."
    )
    _draw_narrators([row for row in rows if row["is_narrator"]], question, findings)
    for name, comparison, whom in (
        ("diversity", WITHIN, "each book's major characters with each other"),
        ("narration", WITH_CHARACTER, "each book's narration with its major characters"),
    ):
        own = [one for one in pairs if one.pair.is_of(comparison)]
        _report_books(name, whom, own, question, findings)


def _draw_narrators(rows: list[Values], question: Question, findings: Findings) -> None:
    caption = "The narration of each first-person narrator against their own speech"
    titles = figures.titles_of(question.books)
    sheet = findings.table(
        "narrators",
        f"{caption}.",
        (row | {"narrator": f"{row['second']} ({titles[row['book']]})"} for row in rows),
    )
    if sheet.rows and len(sheet.distinct("narrator")) <= _DRAWN_BOOKS:
        chart = figures.dots(
            sheet,
            "rho",
            "narrator",
            title="Spearman's rho",
            chance=("chance_low", "chance_high"),
            chance_label="95% of correlations by chance",
            reference=0,
            poles=common.ALIKE,
            panel="dimension",
        )
        findings.chart("narrators", f"{caption}, by {question['lexicon']}.", chart)


def _report_books(
    name: str, whom: str, pairs: Sequence[BookPair], question: Question, findings: Findings
) -> None:
    by_book = defaultdict(list)
    for one in pairs:
        by_book[one.book.slug, one.dimension].append(one.pair)
    rows: list[Values] = [
        {"book": book, "dimension": dimension, "mean": np.mean([one.rho for one in own])}
        | _against_chance(_spread(own))
        for (book, dimension), own in by_book.items()
    ]
    q_values = benjamini_hochberg([row["p"] for row in rows])
    titles = figures.titles_of(question.books)
    rows = [
        row | {"q": q, "name": titles[row["book"]]} for row, q in zip(rows, q_values, strict=True)
    ]
    sheet = findings.table(
        name,
        f"The correlations of {whom}. Their deviation is the book's diversity. Short voices raise "
        "it, so compare books by its ratio to chance.",
        sorted(rows, key=lambda row: -(row["ratio"] or 0)),
    )
    if sheet.rows and len(sheet.distinct("book")) <= _DRAWN_BOOKS:
        findings.chart(
            name,
            f"The median and the range of the correlations of {whom}, by {question['lexicon']}, "
            "from the book that is most diverse for its voices' lengths. n is the number of pairs; "
            "a single pair has no range to set against chance.",
            figures.dots(
                sheet,
                "median",
                "name",
                title="Spearman's rho",
                n="pairs",
                interval=("lowest", "highest"),
                interval_label="Lowest to highest",
                chance=("chance_lowest", "chance_highest"),
                chance_label="The same by chance, on average",
                reference=0,
                poles=common.ALIKE,
                panel="dimension",
            ),
        )


def _against_chance(spread: Spread) -> Values:
    test = diversity_test(spread.deviations)
    if not test.chance:
        return spread.columns | {"ratio": None, "p": None}
    return spread.columns | {"ratio": test.observed / test.chance, "p": test.p}
