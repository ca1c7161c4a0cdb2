"""The six shapes, Ward's clusters, SVD modes and a self-organising map: paper 002."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.stats import zscore

from analysis import trees
from analysis.axes.spectra import Doubles
from analysis.emotion.clusters import kohonen_map, svd_modes, ward
from analysis.emotion.lexicons import DIMENSIONS
from analysis.emotion.shapes import NO_SHAPE, POINTS, SEGMENTS, SHAPES, TERMS, Shape, story_shape
from analysis.errors import UserError
from annotations.models import Book
from narrdb import fields
from narrdb.studies import emotions, figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Kind, Question, Values

_FEWEST = 3  # books to cluster
_MODES = 6
_LEAVES = 60
_DRAWN = 25  # of a cluster's arcs
_TIMES = np.linspace(0, 1, POINTS)


class Form(emotions.ByLexicon):
    dimension = fields.Choice(
        [("", "The lexicon's first"), *DIMENSIONS],
        required=False,
        help_text="The paper uses arousal.",
    )
    segments = fields.whole(SEGMENTS, 20, 1000, "Into which each story is cut.")
    terms = fields.whole(TERMS, 3, 50, "Half-waves that the smoothing keeps.")
    clusters = fields.whole(6, 2, 20, "Into which the tree is cut.")
    map_side = fields.whole(4, 2, 6, "Nodes along each side of the self-organising map.")
    seed = fields.seed()

    def clean_dimension(self) -> str:
        scorer, given = self.scorer, self.cleaned_data["dimension"]
        return (
            emotions.checked_dimension(scorer, given or scorer.dimensions[0]) if scorer else given
        )


def answer(question: Question, findings: Findings) -> None:
    shapes, covered = _shapes(question, findings)
    books, curves = list(shapes), zscore([shape.smoothed for shape in shapes.values()], axis=1)
    counts = Counter(shape.name for shape in shapes.values())
    sheet = findings.table(
        "counts",
        "How many stories have each shape.",
        ({"shape": name, "books": counts[name]} for name in (*SHAPES, NO_SHAPE)),
    )
    findings.chart("counts", sheet.caption, figures.bars(sheet, "books", "shape"))
    more: dict[str, Any] = {"coverage": covered}
    if len(books) >= _FEWEST:
        more |= _report_clusters(books, curves, question, findings)
        more |= _report_modes(curves, findings) | _report_map(curves, question, findings)
    else:
        findings.note(f"Clusters, modes and the map need at least {_FEWEST} books.")
    about = {name: question[name] for name in ("lexicon", "dimension")}
    findings.table(
        "shapes",
        "Each story's shape. p is how often its shuffled segments fit some shape as well.",
        (
            {"book": book.slug, "title": book.title, **about, "shape": shape.name}
            | {"nearest": shape.nearest, "fit": shape.fit, "p": shape.p}
            | {name: column[place] for name, column in more.items()}
            for place, (book, shape) in enumerate(shapes.items())
        ),
    )
    findings.table(
        "arcs",
        "Each story's arc, before and after smoothing.",
        (
            {"book": book.slug, "time": time, "accumulated": rough, "smoothed": smooth}
            for book, shape in shapes.items()
            for time, rough, smooth in zip(_TIMES, shape.accumulated, shape.smoothed, strict=True)
        ),
    )


def _shapes(question: Question, findings: Findings) -> tuple[dict[Book, Shape], list[float]]:
    shapes, covered, short = {}, [], []
    options = {name: question[name] for name in ("segments", "terms", "seed")}
    for reading, scorer in emotions.readings(question):
        values = reading.for_shapes(scorer, question["dimension"])
        if (shape := story_shape(values, **options)) and shape.fit:
            shapes[reading.book] = shape
            covered.append(float(np.mean(~np.isnan(values))))
        else:
            short.append(reading.book)
    findings.left_out(f"with too few scored words for {question['segments']} segments", short)
    if not shapes:
        raise UserError("No book is left to study.")
    emotions.note_coverage(findings, question["lexicon"], {question["dimension"]: covered})
    return shapes, covered


def _curve(curve: Doubles, **about: Any) -> Iterator[Values]:
    return (about | {"time": t, "value": value} for t, value in zip(_TIMES, curve, strict=True))


def _report_clusters(
    books: list[Book], curves: Doubles, question: Question, findings: Findings
) -> Values:
    tree, clusters = ward(curves, question["clusters"])
    rows: list[Values] = []
    for number in np.unique(clusters):
        members = np.flatnonzero(clusters == number)
        name = f"Cluster {number} (n = {len(members)})"
        rows += _curve(curves[members].mean(axis=0), cluster=name, book=None)
        for place in members[:_DRAWN]:
            rows += _curve(curves[place], cluster=name, book=books[place].slug)
    sheet = findings.table(
        "clusters", f"Each cluster's mean arc, over up to {_DRAWN} of its own.", rows
    )
    findings.chart(
        "clusters",
        sheet.caption,
        figures.sheaves(sheet, "book", "Z-score", panel="cluster", across=3),
    )

    leaves, lines = trees.lay_out(tree, _LEAVES)
    first = list(range(len(books)))
    for left, *_ in tree:
        first.append(first[int(left)])
    names = [
        books[leaf].title
        if leaf < len(books)
        else f"{books[first[leaf]].title[:24]} + {tree[leaf - len(books), 3] - 1:.0f}"
        for leaf in leaves
    ]
    groups = [f"Cluster {clusters[first[leaf]]}" for leaf in leaves]
    sheet = findings.table(
        "dendrogram", "Ward's tree of the arcs.", figures.tree_rows(names, groups, lines)
    )
    findings.chart("dendrogram", sheet.caption, figures.dendrogram(sheet))
    return {"cluster": clusters}


def _report_modes(curves: Doubles, findings: Findings) -> Values:
    modes = svd_modes(curves, _MODES)
    names = [f"Mode {number} ({share:.0%})" for number, share in enumerate(modes.shares, start=1)]
    rows = (
        row for name, one in zip(names, modes.curves, strict=True) for row in _curve(one, mode=name)
    )
    sheet = findings.table("modes", "The SVD's modes, with their shares of the variance.", rows)
    layout: Values = {"panel": "mode", "across": 3, "height": 110, "own_scales": ""}
    findings.chart("modes", sheet.caption, figures.lines(sheet, "value", **layout))
    return {f"mode_{number}": column for number, column in enumerate(modes.weights.T, start=1)}


def _report_map(curves: Doubles, question: Question, findings: Findings) -> Values:
    side = question["map_side"]
    nodes, winners = kohonen_map(curves, side, seed=question["seed"])
    rows: list[Values] = []
    for row, column in np.ndindex(side, side):
        books = (winners == (row, column)).all(axis=1).sum()
        rows += _curve(nodes[row, column], node=f"{row + 1}, {column + 1} (n = {books})")
    sheet = findings.table(
        "map", "The self-organising map: neighbouring nodes have like arcs.", rows
    )
    layout: Values = {"panel": "node", "across": side, "height": 80, "own_scales": ""}
    findings.chart("map", sheet.caption, figures.lines(sheet, "value", title="Z-score", **layout))
    return {"map_row": winners[:, 0] + 1, "map_column": winners[:, 1] + 1}


KIND = Kind(
    "Story shapes",
    "Which of the six shapes each story has, and which shapes the books share.",
    """Each story is cut into {segments} segments of equally many words. Its arc is the mean
    {dimension}, by {lexicon}, of each run of ten, without stop words or a word list's neutral
    entries. The first {terms} cosine terms are kept, at 100 points. The fit is Pearson's r with the
    nearest of the six shapes, which is clear if at most 5% of 199 shuffles of the segments fit one
    as well. The z-scored arcs are clustered by Ward's method, decomposed by SVD, and mapped.""",
    Form,
    answer,
    reads=emotions.lexicon_read,
)
