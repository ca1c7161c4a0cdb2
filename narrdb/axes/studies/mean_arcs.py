"""Groups' mean arcs, mean scores and differences, as a study's tables, charts and sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis.axes.mean_arcs import mean_arc
from analysis.inference.estimates import FEWEST_AUTHORS, Band, Estimate, fdr_adjusted, mean
from annotations.models import Axis
from narrdb.axes.studies.trajectories import Trajectories, score_title
from narrdb.charts import plots
from narrdb.charts.layers import NARRATIVE_TIME, poles_of
from narrdb.studies import wording
from narrdb.studies.grouping import Groups, grouped_by
from narrdb.studies.kind import Findings, Question, Values
from narrdb.studies.significance import why_untested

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
    """For each group, a phrase such as "24 books by 6 authors"."""
    return {
        name: question.units.describe([found.books[i] for i in places])
        for name, places in groups.items()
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
        books = [found.books[i] for i in places]
        authors = question.units.codes(books)
        bands[name] = band = mean_arc(
            found.terms[places], authors, found.smoother, question["bootstraps"], question.random
        )
        about = {"group": name, "books": len(places), "n": question.units.count(books)}
        arcs += found.rows(about, mean=band.middle, low=band.low, high=band.high)
        for axis, own in zip(found.axes, found.levels[places].T, strict=True):
            level = mean(own, authors)
            ends = {
                "low": level.low,
                "high": level.high,
                "note": why_untested(level, question.units),
            }
            levels.append(about | {"axis": axis.name, "mean": level.value} | ends)
    few = dict.fromkeys(row["group"] for row in levels if row["n"] < FEWEST_AUTHORS)
    if few:
        findings.note(f"With under {FEWEST_AUTHORS} {noun}s there is no band: {'; '.join(few)}.")
    findings.table(
        "members",
        "Each group's books, with the length of their series and their mean scores.",
        (
            {"group": name, "book": found.books[i].slug, "length": found.scores[i].shape[1]}
            | {
                f"mean_{axis}": level
                for axis, level in zip(found.axes, found.levels[i], strict=True)
            }
            for name, places in groups.items()
            for i in places
        ),
    )
    shared: Values = {
        "n": sizes(found, groups, question),
        "panel": "axis",
        "poles": poles_of(found.axes),
    }
    weighting = f"Each {noun} counts once. {grouped_by(question)}".strip()
    lacking = f" A group of under {FEWEST_AUTHORS} {noun}s has none." if few else ""
    caption = (
        f"The mean arc of {what} on each axis. A band holds the whole curve with 95% "
        f"confidence.{lacking} {weighting}"
    )
    sheet = findings.table("arcs", f"{caption} n is the number of {noun}s.", arcs)
    chart = plots.lines(
        sheet,
        "mean",
        title=score_title(found.smoother),
        colour="group",
        band=("low", "high"),
        band_label=BAND,
        is_ordered=is_ordered,
        along=along,
        own_scales="" if found.smoother.z_score else "y",
        **shared,
    )
    findings.chart("arcs", caption, chart)
    caption = (
        f"The mean score of {what} on each axis, with Student's 95% interval.{lacking} {weighting}"
    )
    sheet = findings.table("levels", f"{caption} n is the number of {noun}s.", levels)
    if len(groups) > 1:
        chart = plots.dots(
            sheet, "mean", "group", title="Cosine", interval=("low", "high"), **shared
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
    corrected = [
        Difference(one.about, one.name, one.axis, estimate)
        for one, estimate in zip(
            differences, fdr_adjusted([one.estimate for one in differences]), strict=True
        )
    ]
    findings.table(
        name,
        f"{caption} q is p corrected for all the tests in this table, and an interval excludes 0 "
        f"just where q is at most 0.05. n is the number of {question.units.noun}s.",
        (
            one.about
            | {"comparison": one.name, "axis": one.axis.name, "difference": one.estimate.value}
            | {column: getattr(one.estimate, column) for column in ("low", "high", "p", "q")}
            | {"note": why_untested(one.estimate, question.units, needed)}
            for one in corrected
        ),
    )
    return corrected


def draw_differences(caption: str, axes: Sequence[Axis], findings: Findings) -> None:
    """Add a chart of the table `differences`, if there is one."""
    for sheet in (sheet for sheet in findings.tables if sheet.name == "differences"):
        tests = sum(row["p"] is not None for row in sheet.rows)
        chart = plots.dots(
            sheet,
            "difference",
            "comparison",
            title="Difference in cosine",
            n="n",
            interval=("low", "high"),
            interval_label=plots.CORRECTED,
            reference=0,
            panel="axis",
            poles=poles_of(axes),
        )
        intervals = (
            f"The intervals are corrected for {wording.counted(tests, 'test')}: one that excludes "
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
        return f"{subject} is not tested: {why_untested(differences[0].estimate, question.units, needed)}."
    best = min(tested, key=lambda one: one.estimate.p or 0)
    example = (
        f"{best.name}, {wording.format_number(best.estimate.value)} on {best.axis.name} "
        f"({wording.format_interval(best.estimate)})"
    )
    if left := len({one.name for one in differences} - {one.name for one in tested}):
        example += f", and {wording.counted(left, 'comparison')} could not be tested"
    if not (shown := [one for one in tested if one.estimate.is_shown]):
        return f"{subject} is not shown on any axis; the nearest is {example}."
    axes = wording.listed(list(dict.fromkeys(one.axis.name for one in shown)))
    return f"{subject} is more than chance on {axes}; the clearest is {example}."
