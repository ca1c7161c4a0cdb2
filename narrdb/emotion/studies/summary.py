"""The mean and the spread of each kind of pair's correlations, beside those of chance."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import altair as alt
import numpy as np
from numpy.typing import NDArray

from analysis.document.arrays import Doubles
from analysis.inference.estimates import Estimate, adjusted
from annotations.models import Book
from narrdb.charts import GREY
from narrdb.emotion.pairs import WITH_NARRATOR
from narrdb.emotion.studies import common
from narrdb.studies import figures
from narrdb.studies.findings import Findings, Sheet
from narrdb.studies.kind import Question, Values

_EDGES = np.linspace(-1, 1, 21)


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
        parts, median, bins = list[tuple[Doubles, ...]](), 0.0, len(_EDGES) - 1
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
class Group:
    """All pairs of one kind on one dimension."""

    dimension: str
    comparison: str
    books: Sequence[Book]
    mean: Estimate
    spread: Spread


def report(groups: Sequence[Group], question: Question, findings: Findings) -> None:
    units, lexicon = question.units, question["lexicon"]
    tests = list(zip(groups, adjusted([one.mean for one in groups]), strict=True))
    sheet = findings.table(
        "summary",
        f"The correlations of each kind of pair. Their mean is by {units.noun}, and is 0 by "
        "chance. The other figures are of all the pairs.",
        (_row(group, estimate, units.noun) for group, estimate in tests),
    )
    findings.chart(
        "summary",
        f"The mean correlation between the arcs of two voices by {lexicon}, in "
        f"{units.describe(question.books)}. n is the number of {units.noun}s.",
        figures.dots(
            sheet,
            "mean",
            "comparison",
            title="Spearman's rho",
            n="authors",
            interval=("low", "high"),
            interval_label=common.CORRECTED,
            reference=0,
            poles=common.ALIKE,
            panel="dimension",
        ),
    )
    for comparison in dict.fromkeys(one.comparison for one in groups):
        own = [(group, one) for group, one in tests if group.comparison == comparison]
        subject = f"In {units.describe(own[0][0].books)}, the mean rho of {comparison}"
        if comparison != WITH_NARRATOR:
            means = {group.dimension: one for group, one in own}
            findings.say(common.sentence(subject, means, units.noun))
    _report_spread(groups, question, findings)


def _row(group: Group, estimate: Estimate, noun: str) -> Values:
    test = common.with_test(estimate, noun, "mean")
    test |= {end: np.clip(test[end], -1, 1) for end in ("low", "high") if estimate.error}
    return {
        "dimension": group.dimension,
        "comparison": group.comparison,
        **group.spread.columns,
        "books": len(set(group.books)),
        **test,
    }


def _report_spread(groups: Sequence[Group], question: Question, findings: Findings) -> None:
    order = [one.comparison for one in groups]

    def shares() -> Iterator[Values]:
        for group in sorted(groups, key=lambda one: order.index(one.comparison)):
            panel = f"{group.dimension.capitalize()}: {group.comparison}"
            observed, chance = group.spread.shares[0], group.spread.shares[1:].mean(axis=0)
            middles = ((_EDGES[1:] + _EDGES[:-1]) / 2).round(2)
            for rho, share, expected in zip(middles, observed, chance, strict=True):
                about = {"dimension": group.dimension, "comparison": group.comparison}
                yield about | {"rho": rho, "share": share, "chance": expected, "panel": panel}

    sheet = findings.table("spread", "The share of the pairs at each correlation.", shares())
    pairs = {one.comparison: one.spread.pairs for one in groups}
    sizes = "; ".join(f"{name}, {count:,}" for name, count in pairs.items())
    findings.chart(
        "spread",
        f"The share of pairs of voices at each correlation, by {question['lexicon']}. Chance is "
        f"the same voices with their tokens rotated. The numbers of pairs are: {sizes}.",
        _over_chance(sheet),
    )


def _over_chance(sheet: Sheet) -> Any:
    base = alt.Chart().encode(x=figures.amount(alt.X, "rho", "Spearman's rho"))
    height = partial(figures.amount, alt.Y, title="Share of pairs", zero=True)
    layers = [
        base.mark_area(interpolate="step", color=GREY, opacity=0.33).encode(y=height("chance")),
        base.mark_line(interpolate="step", strokeWidth=1.8).encode(y=height("share")),
        *figures.key(line="Observed", band="By chance"),
    ]
    return figures.in_panels(sheet, layers, "panel", height=110, across=3)
