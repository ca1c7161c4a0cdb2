"""The space of trajectories, with and without z-scoring: the trajectories paper's Figures 8-10."""

from dataclasses import replace

from analysis.errors import UserError
from narrdb.axes.studies import components, discriminant, trajectories
from narrdb.axes.studies.trajectories import OnAxes
from narrdb.studies import chance
from narrdb.studies.findings import Findings
from narrdb.studies.grouping import Grouped, group
from narrdb.studies.kind import Kind, Question
from narrdb.studies.methods import CORRECTION
from narrdb.web import forms

_FEWEST = 4  # books that span three components


class Form(OnAxes, Grouped):
    components = forms.whole(5, 1, 50, "Principal components that the discriminant is given.")
    permutations = chance.permutations("Draws of each null, for the chance levels and tests.")
    seed = forms.seed()


def answer(question: Question, findings: Findings) -> None:
    raw = trajectories.read_trajectories(question, findings)
    if len(raw.books) < _FEWEST:
        raise UserError(f"A space needs at least {_FEWEST} books, and there are {len(raw.books)}.")
    groups = group(raw.books, question, findings)
    scalings = {"z-scored": replace(raw, smoother=replace(raw.smoother, z_score=True)), "raw": raw}
    components.report(scalings, groups, question, findings)
    discriminant.report(scalings, groups, question, findings)


KIND = Kind(
    "Shape space",
    "A map of the books by their arcs, and how well it tells two groups apart.",
    trajectories.METHOD
    + """ Following Computational Humanities Research (2026), a book's arcs are laid end to end and
    reduced by principal components, both raw and z-scored. Each {unit} has equal weight.
    A component's share of the variance is tested against up to {permutations} sets of surrogates
    that keep the books' autocorrelation: each cosine term's departure from the mean gets a random
    sign, a form of the phase randomisation of Theiler et al. (1992). Where two groups are compared,
    a linear discriminant with equal priors is fitted to at most {components} components. Its
    balanced accuracy is cross-validated with one {unit} held out at a time, or in five folds beyond
    30, and the components are fitted inside each fold. Its chance level and p come from
    {permutations} permutations of the {unit}s' groups. Each axis's mean score and its part in the
    held-out scores are compared by the test of Welch (1947). The intervals of held-out scores are
    widened for the folds after Nadeau and Bengio (2003). """
    + CORRECTION,
    Form,
    answer,
    version=2,
    corrections={
        2: "The discriminant was tested on books by authors whom it had learnt from, so its "
        "accuracy was too high. Prolific authors dominated the components and the effects, and "
        "the components had no chance level."
    },
    reads=trajectories.axes_read,
)
