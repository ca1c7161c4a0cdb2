"""Each group's mean arc and mean level, as a study's tables and charts."""

from analysis.axes.groups import Band, band_of, bootstrap_means, mean_arc
from narrdb.studies import figures
from narrdb.studies.findings import Findings
from narrdb.studies.grouping import Groups
from narrdb.studies.kind import Question, Values
from narrdb.studies.trajectories import Trajectories, score_title

_SURE = 10  # books, with fewer of which a bootstrap band holds the mean under 90% of the time


def report_means(
    found: Trajectories,
    groups: Groups,
    question: Question,
    findings: Findings,
    *,
    is_ordered: bool,
    along: str = figures.NARRATIVE_TIME,
) -> dict[str, Band]:
    bands, arcs, levels = {}, list[Values](), list[Values]()
    for name, places in groups.items():
        band = mean_arc(
            found.terms[places], found.smoother, question["bootstraps"], question.random
        )
        bands[name] = band
        about = {"group": name, "books": len(places)}
        arcs += found.rows(about, mean=band.middle, low=band.low, high=band.high)
        own = found.levels[places]
        level = band_of(
            own.mean(axis=0), bootstrap_means(own, question["bootstraps"], question.random)
        )
        levels += [
            about | {"axis": axis.name, "mean": mean, "low": low, "high": high}
            for axis, mean, low, high in zip(
                found.axes, level.middle, level.low, level.high, strict=True
            )
        ]
    if few := [name for name, places in groups.items() if len(places) < _SURE]:
        findings.note(f"With under {_SURE} books, a band is too narrow: {'; '.join(few)}.")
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
    sheet = findings.table("arcs", "Each group's mean arc, with its 95% bootstrap band.", arcs)
    poles = ", ".join(axis.positive_label for axis in found.axes)
    findings.chart(
        "arcs",
        f"Mean arcs, with 95% bands from resampling the books. Higher is, in turn: {poles}.",
        figures.lines(
            sheet,
            "mean",
            title=score_title(found.smoother),
            colour="group",
            band=("low", "high"),
            is_ordered=is_ordered,
            along=along,
            panel="axis",
        ),
    )
    caption = "Each group's mean score over whole books, with its 95% bootstrap interval."
    sheet = findings.table("levels", caption, levels)
    if len(groups) > 1:
        chart = figures.dots(
            sheet, "mean", "group", title="Cosine", interval=("low", "high"), panel="axis"
        )
        findings.chart("levels", caption, chart)
    return bands
