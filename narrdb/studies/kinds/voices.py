"""Correlations between the arcs of voices, within books and across them: paper 001's RQ2 and 3."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from analysis.axes.spectra import Doubles
from analysis.emotion.alignment import BIN, all_correlations, thinned
from analysis.emotion.voices import NOVEL
from analysis.errors import UserError
from narrdb import fields
from narrdb.emotion.pairs import COMPARISONS, WITHIN, correlations, majors
from narrdb.studies import emotions, figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import CAST_AND_SPEECH, Kind, Question, Values

_ACROSS = "characters of different books"
_POINTS = 400  # at which all books' characters are aligned at once
_MOST_ACROSS = 3000  # characters, who make 4.5 million pairs
_BINS = np.linspace(-1, 1, 21)
_DRAWN_BOOKS = 40

Character = tuple[str, str, Doubles]  # a book, a name and an arc


class Form(emotions.OfVoices):
    bin = fields.Number(
        initial=BIN, min_value=0, max_value=0.5, help_text="The share of an arc that is averaged."
    )
    seed = fields.seed()


def answer(question: Question, findings: Findings) -> None:
    rows: list[Values] = []
    characters: dict[str, list[Character]] = defaultdict(list)
    covered: dict[str, list[float]] = defaultdict(list)
    for reading, scorer in emotions.readings(question):
        for dimension in question["dimensions"]:
            arcs, slug = (
                list(reading.arcs(scorer, dimension, question["window"])),
                reading.book.slug,
            )
            about = {"book": slug, "lexicon": scorer.name, "dimension": dimension}
            rows += [about | row for row in correlations(arcs, question["bin"])]
            covered[dimension] += [one.coverage for one in arcs if one.voice.kind == NOVEL]
            characters[dimension] += [
                (slug, one.name, thinned(one.arc, _POINTS, question["bin"])) for one in majors(arcs)
            ]
    if not rows:
        raise UserError(f"No book has two voices of {question['window']} tokens; lower the window.")
    emotions.note_coverage(findings, question["lexicon"], covered)
    findings.table("correlations", "Spearman's rho for each pair of voices in a book.", rows)
    rhos: dict[tuple[str, str], ArrayLike] = {}
    extremes: list[Values] = []
    for dimension in question["dimensions"]:
        own = [row for row in rows if row["dimension"] == dimension]
        for name in COMPARISONS:
            rhos[dimension, name] = [row["rho"] for row in own if row["comparison"] == name]
        rhos[dimension, _ACROSS], ends = _across(characters[dimension], question, findings)
        extremes += [{"dimension": dimension} | row for row in ends]
    _report_spread({key: one for key, one in rhos.items() if np.size(one)}, findings)
    _report_diversity(rows, findings)
    caption = "The most alike and the most opposed characters of different books."
    if (sheet := findings.table("extremes", caption, extremes)).rows:
        layout: Values = {"panel": "pair", "across": 2}
        findings.chart(
            "extremes", caption, figures.lines(sheet, "value", colour="character", **layout)
        )


def _across(
    characters: Sequence[Character], question: Question, findings: Findings
) -> tuple[Doubles, list[Values]]:
    if len(characters) > _MOST_ACROSS:
        findings.note(f"Across books, {_MOST_ACROSS:,} of the characters are drawn at random.")
        characters = [
            characters[i] for i in question.random.permutation(len(characters))[:_MOST_ACROSS]
        ]
    if len({book for book, _, _ in characters}) < 2:
        return np.zeros(0), []
    matrix = all_correlations(np.array([arc for _, _, arc in characters]))
    books = np.unique([book for book, _, _ in characters], return_inverse=True)[1]
    pairs = np.argwhere((books[:, None] < books) & ~np.isnan(matrix))
    rhos = matrix[pairs[:, 0], pairs[:, 1]].astype(np.float64)
    ends = dict.fromkeys((rhos.argmax(), rhos.argmin())) if len(rhos) else {}
    return rhos, [
        {
            "pair": f"rho = {rhos[end]:.2f}",
            "character": f"{name} ({book})",
            "time": time,
            "value": value,
        }
        for end in ends
        for book, name, arc in (characters[i] for i in pairs[end])
        for time, value in zip(np.linspace(0, 1, _POINTS), arc, strict=True)
    ]


def _summary(rhos: ArrayLike) -> Values:
    own = np.asarray(rhos)
    spread = {
        "deviation": own.std() if len(own) > 1 else None,
        "lowest": own.min(),
        "highest": own.max(),
    }
    return {"pairs": len(own), "mean": own.mean(), "median": np.median(own), **spread}


def _report_spread(rhos: dict[tuple[str, str], ArrayLike], findings: Findings) -> None:
    summary = ({"dimension": d, "comparison": c} | _summary(own) for (d, c), own in rhos.items())
    findings.table("summary", "The correlations of each kind of pair.", summary)

    def shares() -> Iterator[Values]:
        for (dimension, comparison), own in rhos.items():
            counts = np.histogram(np.clip(own, -1, 1), _BINS)[0]
            for low, high, share in zip(_BINS, _BINS[1:], counts / counts.sum(), strict=False):
                about = {"dimension": dimension, "comparison": comparison}
                yield about | {"rho": (low + high) / 2, "share": share}

    sheet = findings.table("spread", "The share of the pairs at each correlation.", shares())
    chart = figures.steps(sheet, "rho", "share", colour="dimension", panel="comparison")
    findings.chart("spread", sheet.caption, chart)


def _report_diversity(rows: list[Values], findings: Findings) -> None:
    by_book = defaultdict(list)
    for row in (row for row in rows if row["comparison"] == WITHIN):
        by_book[row["book"], row["dimension"]].append(row["rho"])
    found = [{"book": b, "dimension": d} | _summary(own) for (b, d), own in by_book.items()]
    caption = "The correlations of each book's major characters. Their deviation is its diversity."
    sheet = findings.table(
        "diversity", caption, sorted(found, key=lambda r: -(r["deviation"] or 0))
    )
    if sheet.rows and len(sheet.distinct("book")) <= _DRAWN_BOOKS:
        layout: Values = {"interval": ("lowest", "highest"), "panel": "dimension", "own_scales": ""}
        chart = figures.dots(sheet, "median", "book", title="Spearman's rho", **layout)
        findings.chart(
            "diversity", "The median and the range of each book's pairs of major characters.", chart
        )


KIND = Kind(
    "Voices compared",
    "Whether narration, dialogue and characters rise and fall together.",
    emotions.METHOD
    + """ Each arc runs on its own time from 0 to 1. Two are averaged in bins {bin:.1%} wide, which
    move by one step of the shorter, and correlated by Spearman's rho. Across books, the bins are at
    400 even steps. Characters are the major ones.""",
    Form,
    answer,
    stages=("encode", "speakers"),
    label_kinds=CAST_AND_SPEECH,
    reads=emotions.lexicon_read,
)
