"""Lay out a hierarchical clustering, for a chart to draw."""

from collections.abc import Iterator

from scipy.cluster.hierarchy import dendrogram

from analysis.document.arrays import Doubles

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
