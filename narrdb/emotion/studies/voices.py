"""Correlations between voices, within books and across them, after Vishnubhotla et al. (2024)."""

from collections import defaultdict

import numpy as np

from analysis.document.arrays import Doubles
from analysis.emotion.alignment import BIN, POINTS, ROTATIONS, binned
from analysis.emotion.correlations import DRAWS, DRAWS_ACROSS
from analysis.emotion.lexicons import POLES
from analysis.emotion.voices import NOVEL
from analysis.errors import UserError
from annotations.models import Book
from narrdb.emotion.pairs import correlations, majors
from narrdb.emotion.studies import across, common, summary, within
from narrdb.studies import figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import CAST_AND_SPEECH, Kind, Question
from narrdb.studies.methods import CORRECTION
from narrdb.web import forms

_WIDTHS = (0.001, 0.01, 0.05)  # of the bins in the paper's Figure 7
_DRAWN_STEPS = 600


class Form(common.OfVoices):
    bin = forms.Number(
        initial=BIN, min_value=0, max_value=0.5, help_text="The share of an arc that is averaged."
    )
    seed = forms.seed()


def answer(question: Question, findings: Findings) -> None:
    pairs: list[within.BookPair] = []
    characters: dict[str, list[across.Character]] = defaultdict(list)
    covered: dict[str, list[float]] = defaultdict(list)
    longest: tuple[Book, str, Doubles] = (question.books[0], "", np.zeros(0))
    for reading, scorer in common.readings(question):
        book = reading.book
        for dimension in question["dimensions"]:
            arcs = list(reading.arcs(scorer, dimension, question["window"]))
            found = correlations(arcs, question.random, question["bin"])
            pairs += [within.BookPair(book, dimension, one) for one in found]
            characters[dimension] += [
                across.Character(book, one.name, one.values) for one in majors(arcs)
            ]
            for novel in (one for one in arcs if one.voice.kind == NOVEL):
                covered[dimension].append(novel.coverage)
                if len(novel.arc) > len(longest[2]):
                    longest = (book, dimension, novel.arc)
    if not pairs:
        raise UserError(f"No book has two voices of {question['window']} tokens; lower the window.")
    common.note_coverage(findings, question["lexicon"], covered)
    between = {
        name: compared
        for name, own in characters.items()
        if (compared := across.compare(name, own, question, findings))
    }
    groups = [*within.groups(pairs, question), *(one.group for one in between.values())]
    summary.report(groups, question, findings)
    within.report(pairs, question, findings)
    across.report(between, question, findings)
    _report_alignment(*longest, question, findings)


def _report_alignment(
    book: Book, dimension: str, arc: Doubles, question: Question, findings: Findings
) -> None:
    rows = []
    for width in sorted({*_WIDTHS, question["bin"]}):
        starts = np.linspace(0, 1 - width, min(_DRAWN_STEPS, len(arc)))
        times = starts + width / 2
        curves = {"original": binned(arc, times, 0), "aligned": binned(arc, starts, width)}
        rows += [
            {"book": book.slug, "dimension": dimension, "bin": f"Bins {100 * width:g}% wide"}
            | {"arc": name, "time": time, "value": value}
            for name, curve in curves.items()
            for time, value in zip(times, curve, strict=True)
        ]
    sheet = findings.table("alignment", "The longest book's arc, and its means in bins.", rows)
    findings.chart(
        "alignment",
        f"The {dimension} of {book.title} by {question['lexicon']}, before and after alignment in "
        f"bins of each width. The correlations use bins {100 * question['bin']:g}% wide.",
        figures.lines(
            sheet,
            "value",
            title=dimension.capitalize(),
            colour="arc",
            poles=POLES[dimension],
            panel="bin",
            across=1,
        ),
    )


KIND = Kind(
    "Voices compared",
    "Whether narration, dialogue and characters rise and fall together.",
    common.METHOD
    + f""" Each arc runs on its own time from 0 to 1. Two were averaged in bins {{bin:.1%}} wide,
    which move by one step of the shorter, and correlated by Spearman's rho. Across books, and for
    chance levels, the bins are at {POINTS} even steps. Characters are the major ones, and any
    first-person narrator. A pair's chance level is its correlation over {ROTATIONS} circular shifts
    of each voice's tokens, which keep its length and its autocorrelation. The spread of a book's
    correlations was compared with {DRAWS} random draws of those shifts, and the extremes across
    books with the most extreme pair in each of {DRAWS_ACROSS}. Mean correlations were averaged by
    book and tested against zero by a t-test; across books, its error is the jackknife's. """
    + CORRECTION,
    Form,
    answer,
    version=2,
    corrections={
        2: "It gave correlations without their chance levels, though unrelated voices often reach "
        "±0.8, and it averaged pairs as if they were independent."
    },
    stages=("encode", "speakers"),
    label_kinds=CAST_AND_SPEECH,
    reads=common.lexicon_read,
)
