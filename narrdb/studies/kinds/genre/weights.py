"""The weight of each facet, for each genre and each pair: paper 003's Figures 5 and 6."""

from collections.abc import Iterator, Mapping

import numpy as np

from analysis.genre.facets import FACETS
from analysis.genre.final import Weights
from analysis.genre.svm import pairs
from analysis.genre.validation import Validation
from analysis.genre.weights import author_means, contrast, for_genres
from analysis.inference.estimates import benjamini_hochberg
from narrdb.studies import figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Values
from narrdb.studies.kinds.genre.sample import Sample

_LEVELS = (0.05, 0.01, 0.001)
_STARS = "Stars mark q below 0.05, 0.01 and 0.001."


def report(
    sample: Sample,
    validation: Validation,
    weights: Mapping[str, Weights],
    folds: int,
    findings: Findings,
) -> None:
    sheet = findings.table(
        "facet_weights",
        "How much further each facet moves a class's unseen books towards it than it moves the "
        "others, with a 95% interval.",
        _adjusted(list(_by_genre(sample, validation, weights, folds))),
    )
    chart = figures.bars(sheet, "weight", "facet", label="stars", panel="genre")
    findings.chart("facet_weights", f"The weight of each facet for each class. {_STARS}", chart)
    sheet = findings.table(
        "pair_weights",
        "How far each facet moves two classes' unseen books apart. `to_first` and `to_second` are "
        "how far it moves each one's books their own way.",
        _adjusted(list(_by_pair(sample, validation, weights, folds))),
    )
    chart = figures.heatmap(sheet, "weight", "pair", "facet", label="stars", has_value=True)
    findings.chart("pair_weights", f"Which facets tell each pair apart. {_STARS}", chart)


def pair_name(sample: Sample, first: int, second: int) -> str:
    return f"{sample.names[first]} / {sample.names[second]}"


def _by_genre(
    sample: Sample, validation: Validation, weights: Mapping[str, Weights], folds: int
) -> Iterator[Values]:
    count = len(sample.names)
    pulls = [for_genres(one, count) for one in validation.pulls]
    sums = [for_genres(weights[facet].by_pair.sum(axis=0), count) for facet in FACETS]
    for genre, name in enumerate(sample.names):
        own, others = np.flatnonzero(sample.genres == genre), np.flatnonzero(sample.genres != genre)
        for place, facet in enumerate(FACETS):
            test = contrast(pulls[place][:, genre], sample.authors, own, others, folds)
            about = {"genre": name, "facet": facet}
            yield about | {"coefficient_sum": sums[place][genre]} | test._asdict()


def _by_pair(
    sample: Sample, validation: Validation, weights: Mapping[str, Weights], folds: int
) -> Iterator[Values]:
    for pair, (first, second) in enumerate(zip(*pairs(len(sample.names)), strict=True)):
        one, other = (np.flatnonzero(sample.genres == genre) for genre in (first, second))
        for facet, pulls in zip(FACETS, validation.pulls[:, :, pair], strict=True):
            yield {
                "pair": pair_name(sample, first, second),
                "facet": facet,
                "coefficient_sum": weights[facet].by_pair[:, pair].sum(),
                "to_first": author_means(pulls, sample.authors, one).mean(),
                "to_second": -author_means(pulls, sample.authors, other).mean(),
            } | contrast(pulls, sample.authors, one, other, folds)._asdict()


def _adjusted(rows: list[Values]) -> Iterator[Values]:
    for row, q in zip(rows, benjamini_hochberg([row["p"] for row in rows]), strict=True):
        yield row | {"q": q, "stars": "" if q is None else "*" * sum(q < one for one in _LEVELS)}
