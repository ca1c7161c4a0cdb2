"""The space of trajectories, with and without z-scoring: paper 000's Figures 8 to 10."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analysis.axes.space import Components, discriminant, principal_components, regions
from analysis.errors import UserError
from analysis.statistics import cohens_d
from narrdb import fields
from narrdb.studies import figures, trajectories
from narrdb.studies.findings import Findings
from narrdb.studies.grouping import Grouped, Groups, group, is_ordered, names_by_book
from narrdb.studies.kind import Kind, Question, Values
from narrdb.studies.trajectories import OnAxes, Trajectories

_FEWEST = 4  # books that span three components
_FEWEST_A_SIDE = 3  # so that each fold still has a spread in both groups
_THIRDS = ("low", "middle", "high")


class Form(OnAxes, Grouped):
    components = fields.whole(5, 1, 50, "Principal components that the discriminant is given.")
    seed = fields.seed()


def answer(question: Question, findings: Findings) -> None:
    raw = trajectories.read_trajectories(question, findings)
    if len(raw.books) < _FEWEST:
        raise UserError(f"A space needs at least {_FEWEST} books, and there are {len(raw.books)}.")
    groups = group(raw.books, question, findings)
    names = names_by_book(groups, len(raw.books))
    scalings = {"z-scored": replace(raw, smoother=replace(raw.smoother, z_score=True)), "raw": raw}
    spaces = {name: principal_components(found.terms, 3) for name, found in scalings.items()}
    order = {name: place for place, name in enumerate(groups)}
    sheet = findings.table(
        "places",
        "Each book's place on the first three principal components.",
        (
            {
                "scaling": scaling,
                "book": book.slug,
                "title": book.title,
                "group": name or "no group",
            }
            | dict(zip(("pc1", "pc2", "pc3"), place, strict=True))
            for scaling, space in spaces.items()
            for book, name, place in sorted(
                zip(raw.books, names, space.places, strict=True),
                key=lambda row: order.get(row[1] or "", len(order)),
            )
        ),
    )
    for column in ("pc2", "pc3"):
        chart = figures.scatter(
            sheet,
            "pc1",
            column,
            titles=("PC1", column.upper()),
            colour="group",
            label="title",
            is_ordered=is_ordered(question),
            panel="scaling",
        )
        caption = f"The books on PC1 and {column.upper()}. Z-scored arcs keep only their shape."
        findings.chart(f"pc1_{column}", caption, chart)
    findings.table(
        "variance",
        "Each component's share of the variance.",
        (
            {"scaling": scaling, "component": f"PC{number}", "share": share}
            for scaling, space in spaces.items()
            for number, share in enumerate(space.shares, start=1)
        ),
    )
    for scaling, found in scalings.items():
        name = "regions_" + scaling.replace("-", "_")
        caption = f"The mean {scaling} arcs in each region of PC1 and PC2, cut into thirds."
        sheet = findings.table(name, caption, _regions(found, spaces[scaling]))
        title = trajectories.score_title(found.smoother)
        layout: Values = {"panel": "region", "across": 3, "height": 120, "own_scales": ""}
        findings.chart(
            name, caption, figures.lines(sheet, "mean", title=title, colour="axis", **layout)
        )
    _report_discriminant(scalings, groups, question, findings)


def _regions(found: Trajectories, space: Components) -> Iterator[Values]:
    cells = regions(space.places)
    for up in (2, 1, 0):
        for across in (0, 1, 2):
            inside = (cells == (across, up)).all(axis=1)
            if books := int(inside.sum()):
                about = {"region": f"PC1 {_THIRDS[across]}, PC2 {_THIRDS[up]} (n = {books})"}
                yield from found.rows(
                    about, mean=found.smoother.curves(found.terms[inside].mean(axis=0))
                )


def _report_discriminant(
    scalings: dict[str, Trajectories], groups: Groups, question: Question, findings: Findings
) -> None:
    if len(groups) != 2:
        findings.note("For a discriminant, choose two groups with `group_by` and `groups`.")
        return
    raw, (first, second) = scalings["raw"], groups
    both = set(groups[first]) & set(groups[second])
    findings.left_out(
        "of the discriminant, as in both groups", [raw.books[i] for i in sorted(both)]
    )
    places = [place for name in groups for place in groups[name] if place not in both]
    is_second = np.isin(places, groups[second])
    if min(is_second.sum(), (~is_second).sum()) < _FEWEST_A_SIDE:
        findings.note(f"A discriminant needs {_FEWEST_A_SIDE} books of its own in each group.")
        return
    fits = {
        scaling: discriminant(
            found.terms[places], is_second, question["components"], seed=question["seed"]
        )
        for scaling, found in scalings.items()
    }
    findings.table(
        "accuracy",
        f"Telling {second} from {first}. Trust the cross-validated figure, beside chance.",
        (
            {
                "scaling": name,
                "cross_validated": fit.validated,
                "chance": fit.chance,
                "fitted": fit.fitted,
            }
            for name, fit in fits.items()
        ),
    )
    levels = raw.levels[places]
    findings.table(
        "effects",
        f"Cohen's d, {second} less {first}: of each axis's mean score, and of its part in each "
        "discriminant, which is fitted to these books and so overstates.",
        (
            {"axis": axis.name, "level": cohens_d(levels[is_second, i], levels[~is_second, i])}
            | {name.replace("-", "_"): fit.effects[i] for name, fit in fits.items()}
            for i, axis in enumerate(raw.axes)
        ),
    )
    sheet = findings.table(
        "discriminant",
        "Each book's score on the discriminant, as fitted to them all.",
        (
            {
                "scaling": f"{name}: {fit.validated:.0%} cross-validated, chance {fit.chance:.0%}",
                "book": raw.books[place].slug,
                "group": second if side else first,
                "score": score,
            }
            for name, fit in fits.items()
            for place, side, score in zip(places, is_second, fit.scores, strict=True)
        ),
    )
    chart = figures.histogram(sheet, "score", colour="group", panel="scaling", own_scales="x")
    findings.chart("discriminant", sheet.caption, chart)


KIND = Kind(
    "Shape space",
    "A map of the books by their arcs, and how well it tells two groups apart.",
    trajectories.METHOD
    + """ A book's arcs, laid end to end, are its trajectory, and these are reduced by principal
    components. Between two groups, a linear discriminant is fitted to the first {components}. Its
    accuracy is cross-validated, one book at a time or in ten folds beyond 60, with the components
    fitted inside each fold. Chance is always naming the larger group.""",
    Form,
    answer,
    reads=trajectories.axes_read,
)
