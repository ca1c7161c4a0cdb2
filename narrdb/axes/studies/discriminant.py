"""The linear discriminant of the study of shape space: how well arcs tell two groups apart."""

from dataclasses import dataclass

import numpy as np

from analysis.axes.space import Discriminant, discriminant, effect_size
from analysis.inference.authors import Codes, fold_by_author, shuffle_by_author
from analysis.inference.cross_validation import can_reject, usual_folds
from analysis.inference.estimates import FEWEST_AUTHORS, fdr_adjusted
from annotations.models import Book
from narrdb.axes.studies.trajectories import Trajectories
from narrdb.charts import plots
from narrdb.studies.grouping import Groups
from narrdb.studies.kind import Findings, Question
from narrdb.studies.significance import (
    describe_accuracy_test,
    format_accuracy,
    interval_columns,
    permutation_columns,
    too_few_exchanges,
)
from narrdb.studies.units import Units
from narrdb.studies.wording import format_interval, format_number, listed, too_few


@dataclass(frozen=True)
class _Pair:
    names: tuple[str, str]
    places: list[int]  # among the study's books
    books: list[Book]
    sides: Codes
    authors: Codes
    units: Units

    @property
    def sizes(self) -> dict[str, str]:
        return {
            name: self.units.describe([self.books[i] for i in np.flatnonzero(self.sides == side)])
            for side, name in enumerate(self.names)
        }

    def __str__(self) -> str:
        return " and ".join(f"“{name}” ({size})" for name, size in self.sizes.items())


def report(
    scalings: dict[str, Trajectories], groups: Groups, question: Question, findings: Findings
) -> None:
    """Add the discriminant's accuracy and each axis's effect, if there are just two groups."""
    if not (pair := _pair(scalings["raw"], groups, question.units, findings)):
        return
    sides, authors, fits = pair.sides, pair.authors, {}
    if min(len(set(authors[sides == side])) for side in (0, 1)) < FEWEST_AUTHORS:
        note = too_few(pair.units.noun, FEWEST_AUTHORS, "in each group")
        findings.say(f"No discriminant is fitted to {pair}: there are {note}.")
        empty = dict.fromkeys("cross_validated low high fitted chance chance_high p q".split())
        rows = ({"scaling": name} | empty | {"note": note} for name in scalings)
        findings.table("accuracy", f"Telling apart {pair}.", rows)
    else:
        folds = fold_by_author(authors, usual_folds(len(set(authors))), question.random)
        shuffles = shuffle_by_author(sides, authors, question["permutations"], question.random)
        for step, (name, found) in enumerate(scalings.items()):
            terms, count = found.terms[pair.places], question["components"]
            progress = question.part(0.8 + step / 10, 0.9 + step / 10)
            fits[name] = discriminant(terms, sides, authors, folds, shuffles, count, progress)
        _report_accuracy(pair, fits, can_reject(sides, shuffles), findings)
        _report_parts(pair, fits, scalings["raw"], findings)
    _report_effects(pair, fits, scalings["raw"], findings)


def _pair(raw: Trajectories, groups: Groups, units: Units, findings: Findings) -> _Pair | None:
    if len(groups) != 2:
        findings.note("For a discriminant, choose two groups with `group_by` and `groups`.")
        return None
    first, second = groups
    both = set(groups[first]) & set(groups[second])
    findings.left_out("of the discriminant, as in both groups", raw.books_at(sorted(both)))
    places = [place for name in groups for place in groups[name] if place not in both]
    sides = np.isin(places, groups[second]).astype(np.intp)
    if len(set(sides)) < 2:
        findings.note("A discriminant needs each group to have books of its own.")
        return None
    books = raw.books_at(places)
    authors = np.unique(units.codes(books), return_inverse=True)[1]
    return _Pair((first, second), places, books, sides, authors, units)


def _report_accuracy(
    pair: _Pair, fits: dict[str, Discriminant], is_testable: bool, findings: Findings
) -> None:
    note, noun = "" if is_testable else too_few_exchanges(pair.units), pair.units.noun
    nulls = permutation_columns([fit.test for fit in fits.values()], note)
    rows, scores = [], []
    findings.say(f"The discriminant compares {pair}.")
    for (name, fit), null in zip(fits.items(), nulls, strict=True):
        held_out = fit.validated
        ends = {"low": held_out.low, "high": held_out.high, "fitted": fit.fitted}
        rows.append({"scaling": name, "cross_validated": held_out.value} | ends | null)
        findings.say(
            f"On {name} arcs, its balanced accuracy for unseen {noun}s is "
            f"{format_accuracy(held_out)}, against {null['chance']:.0%} with the groups "
            f"permuted: {describe_accuracy_test(held_out, null)}."
        )
        panel = f"{name}: {held_out.value:.0%} cross-validated, chance {null['chance']:.0%}"
        scores += [
            {"scaling": panel, "book": book.slug, "group": pair.names[side], "score": score}
            for book, side, score in zip(pair.books, pair.sides, fit.scores, strict=True)
        ]
    findings.table(
        "accuracy",
        f"Balanced accuracy in telling apart {pair}. `fitted` is on the books that the "
        f"discriminant learnt from, and flatters. Chance is the score with the groups permuted.",
        rows,
    )
    caption = f"Each book's score on a linear discriminant that was fitted without its {noun}."
    chart = plots.histogram(
        findings.table("discriminant", caption, scores),
        "score",
        title="Held-out score",
        colour="group",
        n=pair.sizes,
        poles=pair.names,
        reference=0,
        panel="scaling",
    )
    findings.chart("discriminant", f"{caption} The line is the boundary.", chart)


def _report_parts(
    pair: _Pair, fits: dict[str, Discriminant], raw: Trajectories, findings: Findings
) -> None:
    caption = (
        f"How far each axis moves apart the held-out scores of {pair}. The intervals are "
        "corrected for the number of axes."
    )
    table = findings.table(
        "parts",
        caption,
        (
            {"scaling": name, "axis": axis.name, "weight": one.value}
            | interval_columns(one, pair.units)
            for name, fit in fits.items()
            for axis, one in zip(
                raw.axes, fdr_adjusted([p.estimate for p in fit.parts]), strict=True
            )
        ),
    )
    chart = plots.forest(
        table, "weight", "axis", title="Part in the difference of held-out scores", panel="scaling"
    )
    findings.chart("parts", caption, chart)


def _report_effects(
    pair: _Pair, fits: dict[str, Discriminant], raw: Trajectories, findings: Findings
) -> None:
    levels = [effect_size(one, pair.sides, pair.authors) for one in raw.levels[pair.places].T]
    estimates, (first, second) = fdr_adjusted([one.estimate for one in levels]), pair.names
    parts = {name: [one.d for one in fit.parts] for name, fit in fits.items()}
    table = findings.table(
        "effects",
        f"Cohen's d by {pair.units.noun}, {second} less {first}: of each axis's mean score, and of "
        "its part in each discriminant's held-out scores. `difference` is that of the mean scores, "
        "with its corrected interval; `parts` has the intervals of the others.",
        (
            {"axis": axis.name, "level": levels[i].d}
            | {n.replace("-", "_"): parts[n][i] if parts else None for n in ("z-scored", "raw")}
            | {"difference": estimates[i].value}
            | interval_columns(estimates[i], pair.units)
            for i, axis in enumerate(raw.axes)
        ),
    )
    chart = plots.forest(
        table, "difference", "axis", title=f"Mean cosine, {second} less {first}", n=raw.pole_ranges
    )
    findings.chart("effects", f"The difference in each axis's mean score between {pair}.", chart)
    shown = [
        f"{axis.name} ({format_number(one.value)}, {format_interval(one)})"
        for axis, one in zip(raw.axes, estimates, strict=True)
        if one.is_shown
    ]
    if shown:
        findings.say(f"The mean scores, {second} less {first}, differ on {listed(shown)}.")
    elif any(one.p is not None for one in estimates):
        findings.say("No axis's mean score is shown to differ between the groups.")
