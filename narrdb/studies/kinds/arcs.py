"""Mean arcs by group, tested against shuffled books: paper 000's Figures 1 and 3 to 5."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from analysis.axes.groups import band_of, bootstrap_means, shuffle_tests, shuffles_per_book
from analysis.errors import UserError
from analysis.inference.estimates import benjamini_hochberg
from analysis.statistics import cohens_d
from narrdb import fields
from narrdb.studies import figures, trajectories
from narrdb.studies.findings import Findings
from narrdb.studies.grouping import ALL, Grouped, Groups, group, is_ordered
from narrdb.studies.kind import Kind, Question, Values
from narrdb.studies.mean_arcs import report_means
from narrdb.studies.trajectories import OnAxes, Trajectories

_MOST_COMPARED = 5  # groups, of which every pair is compared
# Of groups x shuffles x axes x terms, which are held at once: 800 MB.
_MOST_CELLS = 100_000_000


class Form(OnAxes, Grouped):
    z_score = trajectories.z_score()
    bootstraps = trajectories.draws("Resamplings of the books, for the bands.")
    shuffles = trajectories.draws("Of the chunks within each book, for the null.")
    seed = fields.seed()


def answer(question: Question, findings: Findings) -> None:
    found = trajectories.read_trajectories(question, findings)
    groups = group(found.books, question, findings)
    if (len(groups) + 1) * question["shuffles"] * found.terms[0].size > _MOST_CELLS:
        raise UserError("That would not fit in memory; smooth more, or shuffle less.")
    question.progress(0.1)
    report_means(found, groups, question, findings, is_ordered=is_ordered(question))
    if len(groups) <= _MOST_COMPARED:
        caption = "The first group's mean score less the second's, with its 95% interval."
        findings.table("differences", caption, _differences(found, groups, question, findings))
    else:
        findings.note(f"For the differences between groups, choose at most {_MOST_COMPARED}.")
    _report_null(found, groups, question, findings)


def _differences(
    found: Trajectories, groups: Groups, question: Question, findings: Findings
) -> Iterator[Values]:
    for first, second in combinations(groups, 2):
        shared = set(groups[first]) & set(groups[second])
        findings.left_out(
            f"of the difference, as in both {first} and {second}",
            [found.books[i] for i in sorted(shared)],
        )
        one, other = (
            found.levels[[i for i in groups[name] if i not in shared]] for name in (first, second)
        )
        if not (len(one) and len(other)):
            continue
        draws = [
            bootstrap_means(each, question["bootstraps"], question.random) for each in (one, other)
        ]
        band = band_of(one.mean(axis=0) - other.mean(axis=0), draws[0] - draws[1])
        for place, axis in enumerate(found.axes):
            yield {
                "first": first,
                "second": second,
                "axis": axis.name,
                "difference": band.middle[place],
                "low": band.low[place],
                "high": band.high[place],
                "cohens_d": cohens_d(one[:, place], other[:, place]),
            }


def _report_null(
    found: Trajectories, groups: Groups, question: Question, findings: Findings
) -> None:
    whole = next(iter(groups)) if len(groups) == 1 else ALL
    groups = {whole: sorted({place for places in groups.values() for place in places}), **groups}
    shuffles, smoother = question["shuffles"], found.smoother
    tests = shuffle_tests(
        found.scores,
        list(groups.values()),
        smoother,
        shuffles,
        question.random,
        question.part(0.2, 1),
    )
    if (pool := shuffles_per_book(sum(one.shape[1] for one in found.scores), shuffles)) < shuffles:
        findings.note(
            f"Each of the {shuffles:,} draws of the null takes one of {pool} shuffles of each book."
        )
    rows = [
        {
            "group": name,
            "axis": axis.name,
            "range": test.observed[place],
            "shuffled_range": np.median(test.shuffled[:, place]),
            "p": test.p_values[place],
        }
        for name, test in zip(groups, tests, strict=True)
        for place, axis in enumerate(found.axes)
    ]
    adjusted = benjamini_hochberg([row["p"] for row in rows])
    findings.table(
        "shuffle_test",
        "The range of each mean arc beside the median of shuffled books'. "
        "q is p adjusted by Benjamini and Hochberg's method.",
        (row | {"q": q} for row, q in zip(rows, adjusted, strict=True)),
    )
    band, observed = tests[0].band, smoother.curves(found.terms[groups[whole]].mean(axis=0))
    curves = {"mean": observed, "low": band.low, "median": band.middle, "high": band.high}
    caption = "The mean arc of all the groups' books, beside the central 95% of shuffled books'."
    sheet = findings.table("null", caption, found.rows({}, **curves))
    title = trajectories.score_title(smoother)
    chart = figures.against_band(sheet, "mean", ("low", "median", "high"), title, panel="axis")
    findings.chart("null", caption, chart)


KIND = Kind(
    "Mean arcs",
    "How groups of books move along the axes, and whether shuffled books would do the same.",
    trajectories.METHOD
    + """ A group's arc is the mean of its books', and its band holds 95% of {bootstraps:,}
    resamplings of them. The null shuffles the chunks within each book {shuffles:,} times; p is the
    share of shuffles whose mean arc has at least the observed range.""",
    Form,
    answer,
    reads=trajectories.axes_read,
)
