"""Compare and report the pairs of voices within each book, and of characters across books."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Doubles
from analysis.emotion.correlations import (
    DRAWS_ACROSS,
    POINTS,
    diversity_test,
    draws_across,
    extreme_tests,
    mean_across,
    pairs_across,
    rotated_arcs,
    sample_rotations,
    unit_ranks,
)
from analysis.emotion.lexicons import POLES
from analysis.inference.authors import author_means
from analysis.inference.estimates import ALPHA, Estimate, benjamini_hochberg, mean
from analysis.inference.permutation_tests import PermutationTest
from annotations.models import Book
from narrdb.charts import plots
from narrdb.charts.layers import titles_of
from narrdb.emotion.pairs import (
    COMPARISONS,
    WITH_CHARACTER,
    WITH_NARRATOR,
    WITHIN,
    VoicePair,
    as_rows,
)
from narrdb.emotion.studies import common
from narrdb.studies.kind import Findings, Question, Values
from narrdb.studies.wording import counted, describe_significance, format_p

_DRAWN_BOOKS = 40
ACROSS = "characters of different books"
_MOST = 3000  # characters, who make 4.5 million pairs
EDGES = np.linspace(-1, 1, 21)


@dataclass(frozen=True)
class Spread:
    """Of some pairs' correlations. Each array has the observed first, and then a row a draw."""

    pairs: int
    median: float
    deviations: Doubles
    lowest: Doubles
    highest: Doubles
    shares: Doubles  # of the pairs, in each bin

    @classmethod
    def of(cls, blocks: Iterable[NDArray[np.floating]]) -> "Spread":
        """From blocks of draws x pairs, since millions of pairs must come a draw at a time."""
        parts, median, bins = list[tuple[Doubles, ...]](), 0.0, len(EDGES) - 1
        for rhos in blocks:
            median = median if parts else float(np.median(rhos[0]))
            places = ((rhos + 1) * bins / 2).astype(int).clip(0, bins - 1)
            places += bins * np.arange(len(rhos))[:, None]
            counts = np.bincount(places.ravel(), minlength=bins * len(rhos)).reshape(-1, bins)
            shares = counts / rhos.shape[1]
            parts.append((rhos.std(axis=1), rhos.min(axis=1), rhos.max(axis=1), shares))
        return cls(rhos.shape[1], median, *map(np.concatenate, zip(*parts, strict=True)))

    @property
    def columns(self) -> Values:
        """Each figure, and its mean by chance."""
        named = {"deviation": self.deviations * (1 if self.pairs > 1 else np.nan)}
        named |= {"lowest": self.lowest, "highest": self.highest}
        return (
            {"pairs": self.pairs, "median": self.median}
            | {name: one[0] for name, one in named.items()}
            | {f"chance_{name}": one[1:].mean() for name, one in named.items()}
        )


@dataclass(frozen=True)
class PairGroup:
    """All pairs of one kind on one dimension."""

    dimension: str
    comparison: str
    books: Sequence[Book]
    mean: Estimate
    spread: Spread


class BookPair(NamedTuple):
    book: Book
    dimension: str
    pair: VoicePair


@dataclass(frozen=True)
class CharacterScores:
    book: Book
    name: str
    values: Doubles


@dataclass(frozen=True)
class Extreme:
    rho: float
    test: PermutationTest
    curves: dict[str, Doubles]  # by the character's name and book


@dataclass(frozen=True)
class AcrossBooks:
    group: PairGroup
    extremes: list[Extreme]


def groups_within(pairs: Sequence[BookPair], question: Question) -> Iterator[PairGroup]:
    """Yield the pairs within books, grouped by dimension and kind, with their mean by author."""
    for dimension in question["dimensions"]:
        for comparison in (*COMPARISONS, WITH_NARRATOR):
            own = [
                one for one in pairs if one.dimension == dimension and one.pair.is_of(comparison)
            ]
            if own:
                places = [question.places[one.book] for one in own]
                books = {place: question.books[place] for place in places}
                keys, rhos = author_means([one.pair.rho for one in own], places)
                estimate = mean(rhos, question.units.codes([books[int(key)] for key in keys]))
                spread = _spread([one.pair for one in own])
                yield PairGroup(dimension, comparison, list(books.values()), estimate, spread)


def report_within(pairs: Sequence[BookPair], question: Question, findings: Findings) -> None:
    """Add each pair's correlation, the narrators' own, and each book's diversity."""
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


def compare_across(
    dimension: str, characters: Sequence[CharacterScores], question: Question, findings: Findings
) -> AcrossBooks | None:
    """Correlate every two characters of different books. None unless two books have one."""
    if len(characters) > _MOST:
        findings.note(f"Across books, {_MOST:,} of the characters are drawn at random.")
        characters = [characters[i] for i in question.random.permutation(len(characters))[:_MOST]]
    kept, curves, ranks = [], [], []
    for one in characters:
        rotations = rotated_arcs(one.values, question["window"], question["bin"])
        if np.ptp(rotations[0]):
            draws = sample_rotations(rotations, DRAWS_ACROSS, question.random)
            kept.append(one)
            curves.append(rotations[0].copy())
            ranks.append(unit_ranks(np.vstack([rotations[:1], draws])))
    books = [one.book for one in kept]
    if len(set(books)) < 2:
        return None
    keys = np.array([question.places[book] for book in books])
    pairs, observed = pairs_across(keys), np.array([one[0] for one in ranks])
    spread = Spread.of(rhos[None] for rhos in draws_across(ranks, pairs))
    estimate = mean_across(observed, keys, question.units.codes(books))
    rhos, places = next(draws_across(ranks, pairs)), np.argwhere(pairs)
    lowest, highest = extreme_tests(spread.lowest, spread.highest)
    ends = {rhos.argmax(): highest, rhos.argmin(): lowest}
    titles = titles_of(books)
    extremes = [
        Extreme(
            float(rhos[end]),
            test,
            {f"{kept[i].name} ({titles[books[i].slug]})": curves[i] for i in places[end]},
        )
        for end, test in ends.items()
    ]
    return AcrossBooks(PairGroup(dimension, ACROSS, books, estimate, spread), extremes)


def report_across(
    between: Mapping[str, AcrossBooks], question: Question, findings: Findings
) -> None:
    """Add the most alike and the most opposed characters of different books."""
    ends = [(name, end) for name, one in between.items() for end in one.extremes]
    if not ends:
        return
    # Each p is already that of the most extreme of all pairs, on either side.
    smallest = {name: min(end.test.p for end in one.extremes) for name, one in between.items()}
    q_values = dict(zip(smallest, benjamini_hochberg(list(smallest.values())), strict=True))
    name, end = min(ends, key=lambda one: (one[1].test.p, -abs(one[1].rho)))
    q, pairs = q_values[name] or 1, counted(between[name].group.spread.pairs, "pair")
    findings.say(
        f"The most extreme of {pairs} across books has rho = {end.rho:.2f} for {name}, where "
        f"chance usually gives ±{end.test.chance:.2f}: this is {describe_significance(q)} "
        f"({format_p(q, 'q')})."
    )
    caption = "The most alike and the most opposed characters of different books"
    sheet = findings.table(
        "extremes",
        f"{caption}. Chance is the usual size of the most extreme rho among as many pairs.",
        (row for name, end in ends for row in _rows(name, end)),
    )
    findings.chart(
        "extremes",
        f"{caption}, of {pairs}, by {question['lexicon']}. Chance is the usual size of the most "
        "extreme rho when each character's tokens are rotated at random.",
        plots.lines(
            sheet,
            "value",
            title="Score",
            colour="character",
            along="Each voice's own time",
            poles={row["pair"]: POLES[row["dimension"]] for row in sheet.rows},
            panel="pair",
            across=2,
        ),
    )


def _spread(pairs: Sequence[VoicePair]) -> Spread:
    return Spread.of([np.array([np.append(one.rho, one.draws) for one in pairs]).T])


def _draw_narrators(rows: list[Values], question: Question, findings: Findings) -> None:
    caption = "The narration of each first-person narrator against their own speech"
    titles = titles_of(question.books)
    sheet = findings.table(
        "narrators",
        f"{caption}.",
        (row | {"narrator": f"{row['second']} ({titles[row['book']]})"} for row in rows),
    )
    if sheet.rows and len(sheet.distinct("narrator")) <= _DRAWN_BOOKS:
        chart = plots.dots(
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
    titles = titles_of(question.books)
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
            plots.dots(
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


def _rows(dimension: str, end: Extreme) -> Iterator[Values]:
    test = end.test
    pair = f"{dimension.capitalize()}: rho = {end.rho:.2f}, chance ±{test.chance:.2f}"
    result = {"rho": end.rho, "chance": test.chance, "p": test.p}
    for character, curve in end.curves.items():
        for time, value in zip(np.linspace(0, 1, POINTS), curve, strict=True):
            about = {"dimension": dimension, "pair": pair, "character": character}
            yield about | {"time": time, "value": value} | result
