"""How far arcs depend on the choices behind them, and how they compare with simpler measures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.axes.arcs import resample
from analysis.axes.contexts import occurrences
from analysis.axes.groups import Scores, false_alarms
from analysis.axes.keywords import seed_scores, vader_scores
from analysis.axes.spectra import Doubles, Smoother
from analysis.emotion.lexicons import VADER
from analysis.languages import profile
from analysis.statistics import median, pearson
from narrdb import fields
from narrdb.pipeline.models import encoder
from narrdb.studies import figures, trajectories
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Kind, Question, Values
from narrdb.studies.trajectories import OnAxes, Trajectories

# The paper's.
_SMOOTHINGS = (0, 0.05, 0.1, 0.15)
_POINTS = (100, 240, 300, 500)
_CHUNK_TOKENS = (64, 256)
_TRIALS = 1000
_CALIBRATED = 100  # books, beyond which shuffling takes long and shows nothing new


class Form(OnAxes):
    sample = fields.whole(
        10, 1, 300, "Books that are read again: for chunk sizes, VADER and tf-idf."
    )
    seed = fields.seed()


def answer(question: Question, findings: Findings) -> None:
    found = trajectories.read_trajectories(question, findings)
    own = found.smoother
    others = {f"smoothing {s:g}": replace(own, smoothing=s) for s in _SMOOTHINGS}
    sensitivity = [
        row
        for name, other in others.items()
        if other != own
        for row in _compared(found, name, found.scores, other)
    ]
    for points in _POINTS:
        thinned = [np.array([resample(row, points) for row in one]) for one in found.scores]
        sensitivity += _compared(
            found, f"first resampled to {points}", thinned, replace(own, points=points)
        )
    sample = _sampled(found, question["sample"], question)
    reread = _read_again(sample, question, findings)
    for tokens in _CHUNK_TOKENS:
        sensitivity += _compared(sample, f"chunks of {tokens}", reread[str(tokens)], own)
    baselines = [
        row
        for name in ("VADER", "tf-idf")
        if name in reread
        for row in _compared(sample, name, reread[name], own)
    ]
    for name, caption, rows in (
        ("sensitivity", "The arcs' correlation with those of other settings.", sensitivity),
        (
            "baselines",
            "Their correlation with VADER's, and with the seed words' tf-idf.",
            baselines,
        ),
    ):
        sheet = findings.table(name, caption, rows)
        chart = figures.dots(
            sheet,
            "median_book",
            "against",
            title="Pearson's r, median book",
            panel="axis",
            own_scales="",
        )
        findings.chart(name, caption, chart)
    scores = _sampled(found, _CALIBRATED, question).scores
    findings.table(
        "calibration",
        "How often the shuffle test rejects at 5% when the books are shuffled beforehand.",
        (
            {"axis": axis.name, "books": len(scores), "trials": _TRIALS, "rejected": rate}
            for axis, rate in zip(
                found.axes, false_alarms(scores, own, _TRIALS, question.random), strict=True
            )
        ),
    )


def _sampled(found: Trajectories, size: int, question: Question) -> Trajectories:
    places = sorted(question.random.permutation(len(found.books))[:size])
    return replace(
        found, books=[found.books[i] for i in places], scores=[found.scores[i] for i in places]
    )


def _read_again(
    sample: Trajectories, question: Question, findings: Findings
) -> dict[str, list[Scores]]:
    directions = trajectories.directions_of(sample.axes)
    found: dict[str, list[Scores]] = {}
    language = profile(question["language"])
    if not (has_vader := VADER in language.meaning.lexicons):
        findings.note(f"VADER does not read {language.name}, so tf-idf is the only baseline.")
    absent = [word for axis in sample.axes for word in axis.words]
    for number, book in enumerate(sample.books):
        question.part(0.05, 0.9)(number / len(sample.books))
        texts = list(book.chunks.values_list("text", flat=True))
        used = occurrences(" ".join(texts), absent)
        absent = [word for word in absent if word not in used]
        scores: dict[str, Scores] = {
            "tf-idf": seed_scores(texts, [axis.seeds for axis in sample.axes]),
        }
        if has_vader:
            scores["VADER"] = np.tile(vader_scores(texts), (len(directions), 1))
        for tokens in _CHUNK_TOKENS:
            chunks = encoder(language.code).read(book.text, book.body, tokens=tokens)
            vectors = [chunk.vector for chunk in chunks]
            # One chunk alone is a flat arc.
            scores[str(tokens)] = directions @ np.array(vectors * (1 + (len(vectors) == 1))).T
        for name, one in scores.items():
            found.setdefault(name, []).append(one)
    findings.left_out("of tf-idf, as in none of the sampled books", sorted(set(absent)))
    return found


def _compared(
    found: Trajectories, name: str, scores: Sequence[Scores], other: Smoother
) -> list[Values]:
    """Correlations book by book, and between the two mean arcs."""
    by_book, sums = [], np.zeros((2, len(found.axes), found.smoother.points))
    for terms, theirs in zip(found.terms, scores, strict=True):
        pair = np.array([found.smoother.curves(terms), _curves(theirs, other, found.smoother)])
        by_book.append(list(map(pearson, *pair)))
        sums += pair
    return [
        {
            "against": name,
            "axis": axis.name,
            "books": len(scores),
            "median_book": median([book[place] for book in by_book]),
            "mean_arcs": pearson(*sums[:, place]),
        }
        for place, axis in enumerate(found.axes)
    ]


def _curves(scores: Scores, smoother: Smoother, like: Smoother) -> Doubles:
    curves = smoother.curves(smoother.terms(scores))
    return np.array([np.interp(like.times, smoother.times, curve) for curve in curves])


KIND = Kind(
    "Robustness",
    "Whether the arcs survive other settings, and what they add to sentiment and keywords.",
    trajectories.METHOD
    + """ These arcs are correlated with those from other smoothings, and with those that are
    resampled before they are smoothed, as the paper's are, which skips most of a long book. Up to
    {sample} books, drawn at random, are embedded again in chunks of 64 and 256 tokens instead of
    128, and scored by VADER and by the tf-idf of the positive seed words less the negative ones.
    An empty correlation means that a series is constant.""",
    Form,
    answer,
    reads=trajectories.axes_read,
)
