"""One book's arcs as figures, for its pages, the API and the command."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np

from analysis.errors import UserError
from annotations.in_force.sections import find_work
from annotations.models import Book
from narrdb.axes.versions import current_arcs
from narrdb.charts.pages import specification
from narrdb.charts.style import Specification
from narrdb.emotion.forms import ArcSelection
from narrdb.pipeline.freshness import Scope
from narrdb.tables.results import ResultTables
from narrdb.web import forms

# The stages that each figure shows.
STAGES = {"arcs": ("arcs",), "emotion": ("emotion",), "shape": ("emotion", "structure")}


class ArcsForm(forms.Form):
    axis = forms.Line(required=False, max_length=100, help_text="Only this axis.")
    work = forms.work()


def scope_of(book: Book, name: str) -> Scope:
    """Return what must be up to date before the figure of this name is drawn."""
    if name not in STAGES:
        raise UserError(f"A book's figures are {', '.join(STAGES)}.")
    return Scope.of_book(book, *STAGES[name])


def book_figure(book: Book, name: str, given: Mapping[str, Any]) -> Specification:
    """Return one of the figures in `STAGES` as Vega-Lite, with the values of its form."""
    if name == "arcs":
        chosen = ArcsForm.of(given).checked()
        work = find_work(book, chosen["work"])
        return specification(lambda tables: _arcs_chart(tables, work, chosen["axis"]))
    if not book.runs.filter(stage="emotion", results__gt=0).exists():
        raise UserError(f"{book} has no emotion arcs.")
    emotion = ArcSelection(book, given)
    return specification(emotion.draw_arc if name == "emotion" else emotion.draw_shape)


def _arcs_chart(tables: ResultTables, book: Book, axis: str) -> Any:
    from narrdb.charts import plots
    from narrdb.charts.layers import poles_of

    arcs = {arc.axis.name: arc for arc in current_arcs(book)}
    if not arcs:
        raise UserError(f"{book} has no arcs.")
    if axis and axis not in arcs:
        raise UserError(f"{book} has no arc on that axis; choose from {', '.join(arcs)}.")
    chosen = [arcs[axis]] if axis else list(arcs.values())
    rows = (
        {"axis": arc.axis.name, "time": time, "score": score, "mean": mean}
        for arc in chosen
        for mean in [fmean(arc.curve)]
        for time, score in zip(np.linspace(0, 1, len(arc.curve)), arc.curve, strict=True)
    )
    chart = plots.about_mean(
        tables.table("arcs", "", rows),
        "score",
        "mean",
        title="Smoothed cosine",
        poles=poles_of(arc.axis for arc in chosen),
        panel="axis",
        own_scales="y",
    )
    passages = book.inside(book.chunks.all()).count()
    which = f"The {axis} arc" if axis else "The arcs"
    return chart.properties(
        description=f"{which} of {book}: the smoothed cosine between its "
        f"{passages:,} passages and {'the' if axis else 'each'} semantic axis, from "
        "first page to last, shaded about the book's own mean."
    )
