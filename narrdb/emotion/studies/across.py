"""The pairs of characters of different books."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.document.arrays import Doubles
from analysis.emotion import correlations
from analysis.emotion.alignment import POINTS, rotated, unit_ranks
from analysis.emotion.lexicons import POLES
from analysis.inference.estimates import benjamini_hochberg
from analysis.inference.permutation import PermutationTest
from annotations.models import Book
from narrdb.emotion.studies.summary import Group, Spread
from narrdb.studies import figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Question, Values
from narrdb.studies.wording import counted, probability, verdict

ACROSS = "characters of different books"
_MOST = 3000  # characters, who make 4.5 million pairs


@dataclass(frozen=True)
class Character:
    book: Book
    name: str
    values: Doubles


@dataclass(frozen=True)
class Extreme:
    rho: float
    test: PermutationTest
    curves: dict[str, Doubles]  # by the character's name and book


@dataclass(frozen=True)
class Compared:
    group: Group
    extremes: list[Extreme]


def compare(
    dimension: str, characters: Sequence[Character], question: Question, findings: Findings
) -> Compared | None:
    """Correlate every two characters of different books. None unless two books have one."""
    if len(characters) > _MOST:
        findings.note(f"Across books, {_MOST:,} of the characters are drawn at random.")
        characters = [characters[i] for i in question.random.permutation(len(characters))[:_MOST]]
    kept, curves, ranks = [], [], []
    for one in characters:
        rotations = rotated(one.values, question["window"], question["bin"])
        if np.ptp(rotations[0]):
            draws = correlations.drawn(rotations, correlations.DRAWS_ACROSS, question.random)
            kept.append(one)
            curves.append(rotations[0].copy())
            ranks.append(unit_ranks(np.vstack([rotations[:1], draws])))
    books = [one.book for one in kept]
    if len(set(books)) < 2:
        return None
    keys = np.array([book.pk for book in books])
    pairs, observed = correlations.pairs_across(keys), np.array([one[0] for one in ranks])
    spread = Spread.of(rhos[None] for rhos in correlations.draws_across(ranks, pairs))
    estimate = correlations.mean_across(observed, keys, question.units.codes(books))
    rhos, places = next(correlations.draws_across(ranks, pairs)), np.argwhere(pairs)
    lowest, highest = correlations.extreme_tests(spread.lowest, spread.highest)
    ends = {rhos.argmax(): highest, rhos.argmin(): lowest}
    titles = figures.titles_of(books)
    extremes = [
        Extreme(
            float(rhos[end]),
            test,
            {f"{kept[i].name} ({titles[books[i].slug]})": curves[i] for i in places[end]},
        )
        for end, test in ends.items()
    ]
    return Compared(Group(dimension, ACROSS, books, estimate, spread), extremes)


def report(between: Mapping[str, Compared], question: Question, findings: Findings) -> None:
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
        f"chance usually gives ±{end.test.chance:.2f}: this is {verdict(q)} "
        f"({probability(q, 'q')})."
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
        figures.lines(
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


def _rows(dimension: str, end: Extreme) -> Iterator[Values]:
    test = end.test
    pair = f"{dimension.capitalize()}: rho = {end.rho:.2f}, chance ±{test.chance:.2f}"
    figures_of_pair = {"rho": end.rho, "chance": test.chance, "p": test.p}
    for character, curve in end.curves.items():
        for time, value in zip(np.linspace(0, 1, POINTS), curve, strict=True):
            about = {"dimension": dimension, "pair": pair, "character": character}
            yield about | {"time": time, "value": value} | figures_of_pair
