"""Groups' mean arcs, mean scores and differences, as a study's tables, charts and sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from analysis.axes.mean_arcs import mean_arc
from analysis.inference.estimates import FEWEST_AUTHORS, Band, Estimate, fdr_adjusted, mean
from annotations.models import Axis
from narrdb.axes.studies.trajectories import Trajectories
from narrdb.charts import plots
from narrdb.charts.layers import NARRATIVE_TIME
from narrdb.studies.grouping import Groups, grouped_by
from narrdb.studies.kind import Findings, Question, Values
from narrdb.studies.significance import estimate_columns, why_untested
from narrdb.studies.wording import counted, format_interval, format_number, listed

BAND = "95% simultaneous band"
METHOD = """A group's arc is the mean of its {unit}s' arcs. Its band holds the whole curve with
    95% confidence: it is a sup-t band from {bootstraps:,} resamplings of a multiplier bootstrap."""


@dataclass(frozen=True)
class Difference:
    about: Values  # its row's first columns
    name: str  # in a figure and a sentence
    axis: Axis
    estimate: Estimate


def sizes(found: Trajectories, groups: Groups, question: Question) -> dict[str, str]:
    """Return for each group a phrase such as "24 books by 6 authors"."""
    return {
        name: question.units.describe(found.books_at(places)) for name, places in groups.items()
    }


def report_means(
    found: Trajectories,
    groups: Groups,
    question: Question,
    findings: Findings,
    *,
    is_ordered: bool,
    along: str = NARRATIVE_TIME,
    what: str = "each group's books",
) -> dict[str, Band]:
    """Add the tables `members`, `arcs` and `levels`, with their charts. Return the mean arcs."""
    bands, arcs, levels = {}, list[Values](), list[Values]()
    noun = question.units.noun
    for name, places in groups.items():
        books = found.books_at(places)
        authors = question.units.codes(books)
        bands[name] = band = mean_arc(
            found.terms[places], authors, found.smoother, question["bootstraps"], question.random
        )
        about = {"group": name, "books": len(places), "n": question.units.count(books)}
        arcs += found.rows(about, mean=band.middle, low=band.low, high=band.high)
        for axis, own in zip(found.axes, found.levels[places].T, strict=True):
            level = mean(own, authors)
            ends = {"low": level.low, "high": level.high}
            note = {"note": why_untested(level, question.units)}
            levels.append(about | {"axis": axis.name, "mean": level.value} | ends | note)
    few = dict.fromkeys(row["group"] for row in levels if row["n"] < FEWEST_AUTHORS)
    if few:
        findings.note(f"With under {FEWEST_AUTHORS} {noun}s there is no band: {'; '.join(few)}.")
    findings.table(
        "members",
        "Each group's books, with the length of their series and their mean scores.",
        (
            {"group": name, "book": found.books[i].slug, "length": found.scores[i].shape[1]}
            | {f"mean_{axis}": found.levels[i, at] for at, axis in enumerate(found.axes)}
            for name, places in groups.items()
            for i in places
        ),
    )
    n = sizes(found, groups, question)
    weighting = f"Each {noun} counts once. {grouped_by(question)}".strip()
    lacking = f" A group of under {FEWEST_AUTHORS} {noun}s has none." if few else ""
    caption = (
        f"The mean arc of {what} on each axis. A band holds the whole curve with 95% "
        f"confidence.{lacking} {weighting}"
    )
    table = findings.table("arcs", f"{caption} n is the number of {noun}s.", arcs)
    chart = plots.lines(
        table,
        "mean",
        title=found.score_title,
        colour="group",
        band=("low", "high"),
        band_label=BAND,
        is_ordered=is_ordered,
        along=along,
        n=n,
        **found.arc_panels,
    )
    findings.chart("arcs", caption, chart)
    caption = (
        f"The mean score of {what} on each axis, with Student's 95% interval.{lacking} {weighting}"
    )
    table = findings.table("levels", f"{caption} n is the number of {noun}s.", levels)
    if len(groups) > 1:
        chart = plots.dots(
            table, "mean", "group", title="Cosine", interval=("low", "high"), n=n, **found.panels
        )
        findings.chart("levels", caption, chart)
    return bands


def report_differences(
    name: str,
    caption: str,
    differences: Sequence[Difference],
    question: Question,
    findings: Findings,
    *,
    needed: int = FEWEST_AUTHORS,
) -> list[Difference]:
    """Add a table of differences that are corrected as one family, and return them corrected."""
    estimates = fdr_adjusted([one.estimate for one in differences])
    corrected = [replace(one, estimate=e) for one, e in zip(differences, estimates, strict=True)]
    findings.table(
        name,
        f"{caption} q is p corrected for all the tests in this table, and an interval excludes 0 "
        f"just where q is at most 0.05. n is the number of {question.units.noun}s.",
        (
            one.about
            | {"comparison": one.name, "axis": one.axis.name, "difference": one.estimate.value}
            | estimate_columns(one.estimate)
            | {"note": why_untested(one.estimate, question.units, needed)}
            for one in corrected
        ),
    )
    return corrected


def draw_differences(caption: str, found: Trajectories, findings: Findings) -> None:
    """Add a chart of the table `differences`, if there is one."""
    for table in (table for table in findings.tables if table.name == "differences"):
        tests = sum(row["p"] is not None for row in table.rows)
        chart = plots.forest(
            table, "difference", "comparison", title="Difference in cosine", n="n", **found.panels
        )
        intervals = (
            f"The intervals are corrected for {counted(tests, 'test')}: one that excludes "
            "0 has q of at most 0.05."
        )
        findings.chart("differences", f"{caption} {intervals if tests else ''}".strip(), chart)


def describe_differences(
    subject: str,
    differences: Sequence[Difference],
    question: Question,
    *,
    needed: int = FEWEST_AUTHORS,
) -> str:
    """Say on which axes corrected differences are shown, and give the clearest."""
    if not (tested := [one for one in differences if one.estimate.p is not None]):
        reason = why_untested(differences[0].estimate, question.units, needed)
        return f"{subject} is not tested: {reason}."
    best = min(tested, key=lambda one: one.estimate.p or 0)
    example = (
        f"{best.name}, {format_number(best.estimate.value)} on {best.axis.name} "
        f"({format_interval(best.estimate)})"
    )
    if left := len({one.name for one in differences} - {one.name for one in tested}):
        example += f", and {counted(left, 'comparison')} could not be tested"
    if not (shown := [one for one in tested if one.estimate.is_shown]):
        return f"{subject} is not shown on any axis; the nearest is {example}."
    axes = listed(list(dict.fromkeys(one.axis.name for one in shown)))
    return f"{subject} is more than chance on {axes}; the clearest is {example}."
