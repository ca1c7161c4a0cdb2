"""The weight of each facet, for each genre and each pair: the paper's Figures 5 and 6."""

from collections.abc import Iterator, Mapping

from analysis.genre.facets import FACETS
from analysis.genre.final import Weights
from analysis.genre.svm import pairs
from analysis.genre.validation import Validation
from analysis.genre.weights import for_genres, genre_weights, pair_weights
from analysis.inference.estimates import Estimate, mean
from narrdb.genre.sample import Sample
from narrdb.studies import chance, figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Values
from narrdb.studies.wording import interval, listed, number

_LEVELS = (0.05, 0.01, 0.001)
_NAMED = 3  # weights, in the summary
_STARS = "Stars mark q below 0.05, 0.01 and 0.001."
FACET_KEY = (
    "The facets are locations (LOC), facilities (FAC), vehicles (VEH), towns and countries (GPE), "
    "times (TIME), and people's verbs (AGENT, PATIENT) and adjectives (ADJ)."
)


def report(
    sample: Sample,
    validation: Validation,
    weights: Mapping[str, Weights],
    folds: int,
    findings: Findings,
) -> None:
    estimates = genre_weights(validation.pulls, sample.genres, sample.authors, folds)
    meaning = (
        "How much further each facet moves a class's unseen books towards it than it moves the "
        "others, with intervals that are corrected for their number."
    )
    sheet = findings.table("facet_weights", meaning, _by_genre(sample, weights, estimates))
    chart = figures.dots(
        sheet,
        "weight",
        "facet",
        label="stars",
        interval=("low", "high"),
        interval_label=figures.CORRECTED,
        reference=0,
        panel="genre",
    )
    sizes = "; ".join(f"{name}, {sample.describe(i)}" for i, name in enumerate(sample.names))
    key = f"{_STARS} {FACET_KEY} The classes: {sizes}."
    findings.chart("facet_weights", f"{meaning} {key}", chart)
    _say(sample, estimates, findings)
    sheet = findings.table(
        "pair_weights",
        "How far each facet moves two classes' unseen books apart. `to_first` and `to_second` are "
        "how far it moves each one's books their own way.",
        _by_pair(sample, validation, weights, folds),
    )
    chart = figures.heatmap(sheet, "weight", "pair", "facet", label="stars", has_value=True)
    findings.chart("pair_weights", f"Which facets tell each pair apart. {key}", chart)


def pair_name(sample: Sample, first: int, second: int) -> str:
    return f"{sample.names[first]} / {sample.names[second]}"


def _say(sample: Sample, estimates: list[Estimate], findings: Findings) -> None:
    names = [f"{facet} for {name}" for name in sample.names for facet in FACETS]
    pairs_of = zip(FACETS if len(sample.names) == 2 else names, estimates, strict=False)
    shown = sorted((one for one in pairs_of if one[1].is_shown), key=lambda one: -one[1].value)
    if shown:
        said = [f"{name} ({number(one.value)}, {interval(one)})" for name, one in shown[:_NAMED]]
        said += [f"{len(shown) - _NAMED} more"] if len(shown) > _NAMED else []
        findings.say(f"A weight above zero is shown for {listed(said)}.")
    elif any(one.p is not None for one in estimates):
        findings.say("No single facet's weight is shown to be above zero.")
    else:
        note = chance.with_interval(estimates[0], sample.units)["note"]
        findings.say(f"The facets' weights have no intervals: {note}.")


def _by_genre(
    sample: Sample, weights: Mapping[str, Weights], estimates: list[Estimate]
) -> Iterator[Values]:
    count, each = len(sample.names), iter(estimates)
    sums = {facet: for_genres(weights[facet].by_pair.sum(axis=0), count) for facet in FACETS}
    for genre, name in enumerate(sample.names):
        for facet in FACETS:
            about = {"genre": name, "facet": facet, "coefficient_sum": sums[facet][genre]}
            yield about | _columns(sample, next(each))


def _by_pair(
    sample: Sample, validation: Validation, weights: Mapping[str, Weights], folds: int
) -> Iterator[Values]:
    each = iter(pair_weights(validation.pulls, sample.genres, sample.authors, folds))
    for pair, (first, second) in enumerate(zip(*pairs(len(sample.names)), strict=True)):
        one, other = sample.genres == first, sample.genres == second
        for facet, pulls in zip(FACETS, validation.pulls[:, :, pair], strict=True):
            yield {
                "pair": pair_name(sample, first, second),
                "facet": facet,
                "coefficient_sum": weights[facet].by_pair[:, pair].sum(),
                "to_first": mean(pulls[one], sample.authors[one]).value,
                "to_second": -mean(pulls[other], sample.authors[other]).value,
            } | _columns(sample, next(each))


def _columns(sample: Sample, one: Estimate) -> Values:
    stars = "" if one.q is None else "*" * sum(one.q < level for level in _LEVELS)
    columns = chance.with_interval(one, sample.units)
    return {"weight": one.value, "t": one.t} | columns | {"stars": stars}
