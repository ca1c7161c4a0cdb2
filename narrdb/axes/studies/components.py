"""The principal components of the books' trajectories, beside those of books with no shape."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from analysis.axes.space import (
    Components,
    component_tests,
    principal_components,
    regions,
    scrambled,
)
from analysis.inference.authors import Codes, author_means
from analysis.inference.estimates import ALPHA
from analysis.inference.permutation import FEWEST_TO_FLIP, PermutationTest
from narrdb.axes.studies import trajectories
from narrdb.axes.studies.trajectories import Trajectories
from narrdb.studies import chance, figures
from narrdb.studies.findings import Findings, Sheet
from narrdb.studies.grouping import Groups, grouped_by, is_ordered, names_by_book
from narrdb.studies.kind import Question, Values
from narrdb.studies.wording import listed, probability, too_few

_NAMES = ("PC1", "PC2", "PC3")
_THIRDS = ("low", "middle", "high")
# Draws x books x terms x the lesser of those two, to which the null's time is about proportional.
_MOST_WORK = 10**11


def report(
    scalings: dict[str, Trajectories], groups: Groups, question: Question, findings: Findings
) -> None:
    books = scalings["raw"].books
    authors = question.units.codes(books)
    spaces = {
        name: principal_components(found.terms, authors, len(_NAMES))
        for name, found in scalings.items()
    }
    variance = _report_variance(scalings, authors, question, findings)
    _say(variance, question.units.describe(books), findings)
    _report_places(scalings["raw"], spaces, variance, groups, question, findings)
    _report_shapes(scalings["z-scored"], spaces["z-scored"], authors, question, findings)
    for scaling, found in scalings.items():
        name = "regions_" + scaling.replace("-", "_")
        caption = (
            f"The mean {scaling} arcs in each region of PC1 and PC2, cut into thirds; n counts "
            "books. The books are sorted by these shapes, so noise would show some too."
        )
        sheet = findings.table(name, caption, _regions(found, spaces[scaling], authors))
        layout: Values = {"panel": "region", "across": 3, "height": 120}
        findings.chart(name, caption, _by_axis(sheet, "mean", found, layout))


def _report_variance(
    scalings: dict[str, Trajectories], authors: Codes, question: Question, findings: Findings
) -> Sheet:
    sizes = len(authors), scalings["raw"].terms[0].size
    draws = chance.affordable(question, _MOST_WORK // (max(sizes) * min(sizes) ** 2), findings)
    tests: list[PermutationTest] = []
    for step, found in enumerate(scalings.values()):
        progress = question.part(0.4 * step, 0.4 * (step + 1))
        tests += component_tests(
            found.terms, authors, len(_NAMES), draws, question.random, progress
        )
    is_few = len(set(authors)) < FEWEST_TO_FLIP
    nulls = chance.against_chance(
        tests, too_few(question.units.noun, FEWEST_TO_FLIP) if is_few else ""
    )
    names = [(scaling, name) for scaling in scalings for name in _NAMES]
    return findings.table(
        "variance",
        "Each component's share of the variance, and its share among surrogate books that have "
        "the same autocorrelation: the mean, and the 95th percentile.",
        (
            {"scaling": scaling, "component": name, "share": test.observed} | null
            for (scaling, name), test, null in zip(names, tests, nulls, strict=True)
        ),
    )


def _say(variance: Sheet, books: str, findings: Findings) -> None:
    shaped = [row for row in variance.rows if row["scaling"] == "z-scored"]
    shares, usual = (listed([f"{row[key]:.0%}" for row in shaped]) for key in ("share", "chance"))
    findings.say(
        f"In {books}, the first three components of the z-scored arcs hold {shares} of the "
        f"variance; noise with the same autocorrelation gives {usual}."
    )
    shown = [
        f"{row['scaling']} {row['component']} ({row['share']:.0%} against {row['chance']:.0%}, "
        f"{probability(row['q'], 'q')})"
        for row in variance.rows
        if row["q"] is not None and row["q"] <= ALPHA
    ]
    if note := shaped[0]["note"]:
        findings.say(f"For the components there are {note}.")
    elif shown:
        findings.say(f"More than chance is held by {listed(shown)}.")
    else:
        findings.say("No component, z-scored or raw, is shown to hold more than chance.")


def _report_places(
    raw: Trajectories,
    spaces: dict[str, Components],
    variance: Sheet,
    groups: Groups,
    question: Question,
    findings: Findings,
) -> None:
    names = [name or "no group" for name in names_by_book(groups, len(raw.books))]
    titles = figures.titles_of(raw.books)
    order = {name: place for place, name in enumerate(groups)}
    sheet = findings.table(
        "places",
        "Each book's place on the first three principal components.",
        (
            {"scaling": scaling, "book": book.slug, "title": book.title, "group": name}
            | dict(zip(map(str.lower, _NAMES), place, strict=True))
            | {"name": titles[book.slug]}
            for scaling, space in spaces.items()
            for book, name, place in sorted(
                zip(raw.books, names, space.places, strict=True),
                key=lambda row: order.get(row[1], len(order)),
            )
        ),
    )
    sizes = {name: names.count(name) for name in names}
    for scaling in spaces:
        first, *others = (row for row in variance.rows if row["scaling"] == scaling)
        for other in others:
            column = other["component"].lower()
            chart = figures.scatter(
                sheet,
                "pc1",
                column,
                titles=(_title(first), _title(other)),
                colour="group",
                n=sizes,
                label="name",
                is_ordered=is_ordered(question),
            )
            findings.chart(
                f"pc1_{column}{'_raw' if scaling == 'raw' else ''}",
                f"{question.units.describe(raw.books)} on the principal components PC1 and "
                f"{column.upper()} of their {scaling} arcs. Chance is a component's mean share "
                "among surrogate books with the same autocorrelation. "
                f"{grouped_by(question)}".strip(),
                chart.transform_filter(f"datum.scaling == '{scaling}'"),
            )


def _title(row: Values) -> str:
    return f"{row['component']}: {row['share']:.1%} of the variance (chance {row['chance']:.1%})"


def _report_shapes(
    found: Trajectories, space: Components, authors: Codes, question: Question, findings: Findings
) -> None:
    random = question.random
    shuffled = replace(found, scores=[random.permutation(one, axis=1) for one in found.scores])
    nulls = {"Surrogates": scrambled(found.terms, authors, random), "Shuffled": shuffled.terms}
    spaces = {"Books": space} | {
        name: principal_components(terms, authors, len(_NAMES)) for name, terms in nulls.items()
    }
    caption = (
        "The shapes of the first three components of the z-scored arcs, one deviation long, with "
        "their shares of the variance. Top: the books. Middle: one draw of surrogates that keep "
        "the books' autocorrelation. Bottom: one shuffle of each book's chunks, the original "
        "paper's null, which does not keep it. A component's sign is arbitrary."
    )
    sheet = findings.table(
        "components",
        caption,
        (
            row
            for source, own in spaces.items()
            for name, share, shape in zip(_NAMES, own.shares, own.shapes, strict=True)
            for row in found.rows(
                {"source": source, "component": name, "panel": f"{source}, {name} ({share:.0%})"},
                value=found.smoother.curves(shape),
            )
        ),
    )
    layout: Values = {"panel": "panel", "across": 3, "height": 120}
    findings.chart("components", caption, _by_axis(sheet, "value", found, layout))


def _by_axis(sheet: Sheet, value: str, found: Trajectories, layout: Values) -> Any:
    """The axes share a panel, so the legend names their poles."""
    poles = {name: f"{low} to {high}" for name, (low, high) in figures.poles_of(found.axes).items()}
    title = trajectories.score_title(found.smoother)
    return figures.lines(sheet, value, title=title, colour="axis", n=poles, **layout)


def _regions(found: Trajectories, space: Components, authors: Codes) -> Iterator[Values]:
    cells = regions(space.places)
    for up in (2, 1, 0):
        for across in (0, 1, 2):
            inside = (cells == (across, up)).all(axis=1)
            if books := int(inside.sum()):
                about = {"region": f"PC1 {_THIRDS[across]}, PC2 {_THIRDS[up]} (n = {books})"}
                mean = author_means(found.terms[inside], authors[inside])[1].mean(axis=0)
                yield from found.rows(about, mean=found.smoother.curves(mean))
