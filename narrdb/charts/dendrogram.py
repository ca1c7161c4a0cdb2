"""Lay out and draw a hierarchical clustering."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import altair as alt
from scipy.cluster.hierarchy import dendrogram

from analysis.document.arrays import Doubles
from narrdb.charts.layers import colours, in_panels, quantitative
from narrdb.tables.results import ResultTable

Line = tuple[float, float, float, float]  # a place and a height, and another


def lay_out(tree: Doubles, most: int) -> tuple[list[int], list[Line]]:
    """Of SciPy's linkage: the node at each place, from 0, and the lines that join them.

    Beyond `most` leaves, the lowest joins are not drawn, and a place may hold a cluster.
    """
    drawn = dendrogram(tree, p=most, truncate_mode="lastp", no_plot=True)

    def lines() -> Iterator[Line]:
        for tenths, heights in zip(drawn["icoord"], drawn["dcoord"], strict=True):
            places = [(tenth - 5) / 10 for tenth in tenths]
            yield from zip(places, heights, places[1:], heights[1:], strict=False)

    return drawn["leaves"], list(lines())


def tree_rows(
    names: Sequence[str], groups: Sequence[str], joins: Iterable[Line]
) -> list[dict[str, Any]]:
    """Return the table for `dendrogram_chart`: a row for each leaf, and one for each line."""
    ends = ("place", "height", "to_place", "to_height")
    leaves = (
        (name, group, (place, 0, place, 0))
        for place, (name, group) in enumerate(zip(names, groups, strict=True))
    )
    return [
        {"name": name, "group": group} | dict(zip(ends, map(float, line), strict=True))
        for name, group, line in (*leaves, *((None, None, line) for line in joins))
    ]


def dendrogram_chart(table: ResultTable, title: str = "Distance") -> Any:
    """Draw the table of `tree_rows`, with its leaves coloured by group."""
    leaves = ResultTable(table.name, "", [row for row in table.rows if row["name"] is not None])
    scale = alt.Scale(domain=[len(leaves.rows) - 0.5, -0.5], nice=False, zero=False)
    base = alt.Chart().encode(
        x=quantitative(alt.X, "height", title, zero=True),
        y=alt.Y("place:Q", axis=None, scale=scale),
    )
    named = base.transform_filter("datum.name !== null")
    groups = ResultTable(
        table.name, "", sorted(leaves.rows, key=lambda row: (len(row["group"]), row["group"]))
    )
    layers = [
        base.mark_rule(opacity=0.55).encode(x2="to_height:Q", y2="to_place:Q"),
        named.mark_point(filled=True, size=50, opacity=1).encode(color=colours(groups, "group")),
        named.mark_text(align="right", dx=-8, limit=240).encode(text="name:N"),
    ]
    return in_panels(table, layers, height=15 * len(leaves.rows))
