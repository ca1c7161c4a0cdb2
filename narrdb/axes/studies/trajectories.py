"""What the studies of semantic arcs share: their parameters and their scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import BinaryField, Func

from analysis.axes.arcs import POINTS, SMOOTHING, ChunkScores, Smoother
from analysis.document.arrays import Doubles
from analysis.encoder.base import unit
from analysis.errors import UserError
from analysis.languages import LANGUAGES
from annotations.languages import language_name
from annotations.models import Arc, Axis, Book
from narrdb.axes.versions import all_versions, chunk_range
from narrdb.charts.layers import poles_of
from narrdb.pipeline.vectors import as_array, read_vectors
from narrdb.studies.kind import Findings, Question, StudyForm, Values
from narrdb.web import forms

METHOD = """Each chunk is scored by its cosine with each axis. A book's scores are smoothed by a
    Gaussian whose deviation is {smoothing:g} of its length, and read off at {points} points. A book
    with fewer chunks than that is resampled first."""
MOST_DRAWS = 10_000
_LEAST_SMOOTHING = 0.001
# Of draws x axes x points, which are held at once: 400 MB.
_MOST_CELLS = 50_000_000
# What `array_send` gives for each number, after a header of 20 bytes.
_SENT = np.dtype([("length", ">i4"), ("value", ">f8")])


def _axes(language: str) -> dict[str, Axis]:
    """Those in use by their names, and every other version as NAME@VERSION."""
    versions = all_versions(language).defer("context_vectors")
    return {one.name + ("" if one.is_current else f"@{one.version}"): one for one in versions}


def _axis_choices() -> list[tuple[str, str]]:
    return list({(name, name): None for code in LANGUAGES for name in _axes(code)})


def _chosen(values: Values) -> list[Axis]:
    axes = _axes(values["language"])
    axes |= {f"{one.name}@{one.version}": one for one in axes.values()}
    return [axes[name] for name in values["axes"] if name in axes]


class AxesForm(StudyForm):
    """The parameters of every study of arcs."""

    axes = forms.Choices(
        choices=_axis_choices,
        required=False,
        help_text="With none, all in use. NAME@1 is an old version.",
    )
    points = forms.whole(POINTS, 10, 1000, "To which each arc is resampled.")
    smoothing = forms.Number(
        initial=SMOOTHING,
        min_value=0,
        max_value=0.5,
        help_text="The Gaussian's deviation, as a share of the book.",
    )

    def clean_axes(self) -> list[str]:
        if not (language := self.cleaned_data.get("language")):
            return []
        known = _axes(language)
        names = self.cleaned_data["axes"] or [name for name in known if "@" not in name]
        if missing := [name for name in names if name not in known]:
            raise ValidationError(
                f"There is no axis {missing[0]} for {language_name(language)} books."
            )
        if len({name.partition("@")[0] for name in names}) < len(names):
            raise ValidationError("Choose one version of each axis.")
        return list(names)

    def clean_smoothing(self) -> float:
        if 0 < (smoothing := float(self.cleaned_data["smoothing"])) < _LEAST_SMOOTHING:
            raise ValidationError(f"Give 0, or at least {_LEAST_SMOOTHING}.")
        return smoothing


def z_score_field(initial: bool = False) -> forms.Switch:
    help_text = "Keep only each arc's shape, not its level or its size."
    return forms.Switch(initial=initial, label="Z-score", help_text=help_text)


def draws_field(what: str) -> Any:
    return forms.whole(1000, 20, MOST_DRAWS, what)


def axis_versions(books: Sequence[Book], values: Values) -> Values:
    """Return the versions of the chosen axes, on which a study's result depends."""
    return {"the axes": {axis.name: axis.version for axis in _chosen(values)}}


def smoother_of(question: Question) -> Smoother:
    values = question.values
    return Smoother(values["points"], values["smoothing"], values.get("z_score", False))


def axes_of(question: Question, findings: Findings) -> list[Axis]:
    """Return the chosen axes and note their versions. Refuse draws that would exhaust memory."""
    if len(axes := _chosen(question.values)) < len(question["axes"]):
        raise UserError("One of these axes is no longer in use.")
    findings.note(f"The axes' versions: {', '.join(f'{one} {one.version}' for one in axes)}.")
    most = max(question.values.get(name, 0) for name in ("bootstraps", "shuffles"))
    if most * len(question["axes"]) * question["points"] > _MOST_CELLS:
        raise UserError(f"Draws × axes × points may be at most {_MOST_CELLS:,}; lower one.")
    return axes


def directions_of(axes: Sequence[Axis]) -> ChunkScores:
    """Return the axes' unit vectors."""
    return unit(np.array([as_array(axis.vector) for axis in axes]))


@dataclass(frozen=True)
class Trajectories:
    """Series of scores on the same axes: one for each book, or for each voice in a book."""

    books: list[Book]
    axes: list[Axis]
    scores: list[ChunkScores]
    smoother: Smoother

    @cached_property
    def terms(self) -> Doubles:
        return np.array([self.smoother.terms(scores) for scores in self.scores])

    @cached_property
    def levels(self) -> Doubles:
        return np.array([scores.mean(axis=1) for scores in self.scores], dtype=np.float64)

    @property
    def score_title(self) -> str:
        return "Z-score" if self.smoother.z_score else "Cosine"

    @property
    def panels(self) -> Values:
        """The options that give a chart a panel for each axis, with the names of its poles."""
        return {"panel": "axis", "poles": poles_of(self.axes)}

    @property
    def arc_panels(self) -> Values:
        """The same for mean arcs, whose levels differ too much for one scale unless z-scored."""
        return self.panels | {"own_scales": "" if self.smoother.z_score else "y"}

    @property
    def pole_ranges(self) -> dict[str, str]:
        """For each axis, a phrase such as "poor to rich"."""
        return {name: " to ".join(poles) for name, poles in poles_of(self.axes).items()}

    def books_at(self, places: Iterable[int]) -> list[Book]:
        return [self.books[place] for place in places]

    def rows(self, about: Values, **curves: Doubles) -> Iterator[Values]:
        """Yield a row for each axis and time, with a column for each of the curves."""
        for place, axis in enumerate(self.axes):
            for point, time in enumerate(self.smoother.times):
                values = {name: curve[place, point] for name, curve in curves.items()}
                yield about | {"axis": axis.name, "time": time} | values


def read_trajectories(
    question: Question, findings: Findings, books: Sequence[Book] | None = None
) -> Trajectories:
    """Read the books' scores on the chosen axes, and leave out the books that are too short."""
    books = question.books if books is None else books
    axes, smoother = axes_of(question, findings), smoother_of(question)
    binary = Func("scores", function="array_send", output_field=BinaryField())
    arcs = Arc.objects.filter(book__in=books, axis__in=axes).annotate(binary=binary)
    stored: dict[int, np.ndarray] = {}
    rows = arcs.values_list("book", "axis", "binary").iterator(chunk_size=200)
    for book_id, own in groupby(rows, key=lambda row: row[0]):
        by_axis = {axis: np.frombuffer(data, _SENT, offset=20)["value"] for _, axis, data in own}
        if len(by_axis) == len(axes) and len(set(map(len, by_axis.values()))) == 1:
            stored[book_id] = np.array([by_axis[axis.pk] for axis in axes], dtype=np.float32)
    for book in books:
        if book.pk not in stored:
            stored[book.pk] = directions_of(axes) @ unit(read_vectors(book.chunks.all())).T
    scores = {book: stored[book.pk][:, chunk_range(book)] for book in books}
    short = {book for book in books if scores[book].shape[1] < smoother.shortest}
    findings.left_out(
        f"as too short for this smoothing, which needs {smoother.shortest} chunks",
        [book for book in books if book in short],
    )
    if not (kept := [book for book in books if book not in short]):
        raise UserError("No book is left to study; for short ones, raise `smoothing`.")
    return Trajectories(kept, axes, [scores[book] for book in kept], smoother)
