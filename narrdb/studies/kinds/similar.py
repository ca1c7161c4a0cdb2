"""Books with an arc like one book's."""

import numpy as np

from analysis.axes.space import likeness
from analysis.errors import UserError
from analysis.statistics import pearson
from annotations.finding import find_book
from narrdb import fields
from narrdb.studies import figures, trajectories
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Kind, Question
from narrdb.studies.trajectories import OnAxes

_DRAWN = 3  # beside the book itself
_LISTED = 15


class Form(OnAxes):
    book = fields.Line(max_length=80, help_text="The slug of the book to compare the others with.")
    z_score = trajectories.z_score(True)
    field_order = ["book"]

    def clean_book(self) -> str:
        return fields.book_slug(self.cleaned_data["book"])


def answer(question: Question, findings: Findings) -> None:
    book = find_book(question["book"])
    others = [other for other in question.books if other != book]
    found = trajectories.read_trajectories(question, findings, [book, *others])
    if found.books[0] != book or len(found.books) < 2:
        raise UserError(f"This needs the arcs of {book} and of at least one other book.")
    cosines = likeness(found.terms, np.arange(len(found.books)) == 0)
    order = 1 + np.argsort(-cosines[1:], kind="stable")
    curves = found.smoother.curves(found.terms)
    rows = [
        {"book": found.books[i].slug, "title": found.books[i].title, "cosine": cosines[i]}
        | {
            f"r_{axis.name}": pearson(curves[0, a], curves[i, a])
            for a, axis in enumerate(found.axes)
        }
        for i in order
    ]
    findings.table("ranking", f"All the books by likeness to {book}, with each axis's r.", rows)
    caption = f"The books whose arcs are most like those of {book}."
    sheet = findings.table("nearest", caption, rows[:_LISTED])
    findings.chart("nearest", caption, figures.bars(sheet, "cosine", "book"))
    caption = f"The arcs of {book} and of the nearest."
    sheet = findings.table(
        "arcs",
        caption,
        (
            row
            for i in (0, *order[:_DRAWN])
            for row in found.rows({"book": found.books[i].slug}, value=curves[i])
        ),
    )
    title = trajectories.score_title(found.smoother)
    findings.chart(
        "arcs", caption, figures.lines(sheet, "value", title=title, colour="book", panel="axis")
    )


KIND = Kind(
    "Books with a like arc",
    "The books whose arcs are most like one book's.",
    trajectories.METHOD
    + """ A book's arcs, laid end to end, are its trajectory. The others are ranked by their cosine
    with that of {book}. For z-scored arcs, that is the mean of the axes' correlations.""",
    Form,
    answer,
    reads=trajectories.axes_read,
)
