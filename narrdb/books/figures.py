"""One book's arcs as figures, for its pages, the API and the command."""

from collections.abc import Callable, Mapping
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from analysis.emotion.lexicons import DIMENSIONS
from analysis.emotion.voices import NOVEL
from analysis.errors import UserError
from annotations.models import Book, StoryShape
from narrdb.axes.versions import current_arcs
from narrdb.charts import Specification
from narrdb.emotion.lexicons import scorers
from narrdb.emotion.reading import Reading, Spoken
from narrdb.emotion.studies.common import window_field
from narrdb.pipeline.freshness import Scope
from narrdb.studies.findings import Findings
from narrdb.web import forms

# It adds the tables that it needs, and gives an Altair chart whose description is its caption.
Drawing = Callable[[Findings], Any]
# The stages that each figure shows.
STAGES = {"arcs": ("arcs",), "emotion": ("emotion",), "shape": ("emotion", "structure")}


class ArcsForm(forms.Form):
    axis = forms.Line(required=False, max_length=100, help_text="Only this axis.")


class EmotionForm(forms.Form):
    voice = forms.Choice((), initial=NOVEL)
    lexicon = forms.Choice(())
    dimension = forms.Choice(DIMENSIONS, initial=DIMENSIONS[0])
    window = window_field()
    time = forms.Choice([("own", "The voice's own"), ("book", "The book's")], initial="own")


class Emotion:
    """The arcs that some values of `EmotionForm` choose. Check its `form` first."""

    def __init__(self, book: Book, given: Mapping[str, Any]) -> None:
        self.book, self.reading, self._lexicons = book, Reading(book), scorers(book.language)
        self.voices = {str(voice.speaker or voice.kind): voice for voice in self.reading.voices}
        first = self._lexicons.get(given.get("lexicon", ""), next(iter(self._lexicons.values())))
        self.form = EmotionForm.of(
            {"lexicon": first.name, "dimension": first.dimensions[0], **given}
        )
        self.form.choose("voice", {key: self.reading.name(one) for key, one in self.voices.items()})
        self.form.choose("lexicon", {name: name for name in self._lexicons})

    @cached_property
    def arcs(self) -> list[Spoken]:
        given = self.form.checked()
        scorer = self._lexicons[given["lexicon"]]
        return list(self.reading.arcs(scorer, given["dimension"], given["window"]))

    @cached_property
    def spoken(self) -> Spoken | None:
        """The chosen voice's arc, if it has words enough."""
        voice = self.voices[self.form.checked()["voice"]]
        return next((one for one in self.arcs if one.voice is voice), None)

    @cached_property
    def shape(self) -> StoryShape | None:
        given = self.form.checked()
        return self.book.shapes.filter(
            lexicon=given["lexicon"], dimension=given["dimension"]
        ).first()

    def draw_arc(self, findings: Findings) -> Any:
        from narrdb.emotion.charts import voice_chart

        if self.spoken is None:
            raise UserError("This voice has too few words for an arc; try a smaller window.")
        given = self.form.checked()
        return voice_chart(
            findings,
            self.reading,
            self.spoken,
            given["dimension"],
            lexicon=given["lexicon"],
            on_books_time=given["time"] == "book",
        )

    def draw_shape(self, findings: Findings) -> Any:
        from narrdb.emotion.charts import shape_chart

        return shape_chart(findings, self.book, self.shape)


def scope_of(book: Book, name: str) -> Scope:
    """What must be up to date before the figure of this name is drawn."""
    if name not in STAGES:
        raise UserError(f"A book's figures are {', '.join(STAGES)}.")
    return Scope.of_book(book, *STAGES[name])


def book_figure(book: Book, name: str, given: Mapping[str, Any]) -> Specification:
    """Return one of the figures in `STAGES` as Vega-Lite, with the values of its form."""
    if name == "arcs":
        axis = ArcsForm.of(given).checked()["axis"]
        return specification(lambda findings: _arcs_chart(findings, book, axis))
    if not book.runs.filter(stage="emotion", results__gt=0).exists():
        raise UserError(f"{book} has no emotion arcs.")
    emotion = Emotion(book, given)
    return specification(emotion.draw_arc if name == "emotion" else emotion.draw_shape)


def specification(drawing: Drawing) -> Specification:
    """The drawing as Vega-Lite, with its tables."""
    chart = drawing(findings := Findings())
    # The tests validate the charts; doing so on each request would be most of its time.
    whole: Specification = chart.to_dict(validate=False)
    return whole | {"datasets": {table.name: table.rows for table in findings.tables}}


def _arcs_chart(findings: Findings, book: Book, axis: str) -> Any:
    from narrdb.studies import figures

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
    chart = figures.about_mean(
        findings.table("arcs", "", rows),
        "score",
        "mean",
        title="Smoothed cosine",
        poles=figures.poles_of(arc.axis for arc in chosen),
        panel="axis",
        own_scales="y",
    )
    which = f"The {axis} arc" if axis else "The arcs"
    return chart.properties(
        description=f"{which} of {book}: the smoothed cosine between its "
        f"{book.chunks.count():,} passages and {'the' if axis else 'each'} semantic axis, from "
        "first page to last, shaded about the book's own mean."
    )
