"""Measure the studies' tests on simulated books, or on the stored books of a collection."""

import logging
import math

from analysis.errors import UserError
from analysis.evaluation.studies.checks import CHECKS
from analysis.evaluation.studies.trials import BOOKS_EACH, Rotated, Simulated, Source, measure
from narrdb.axes.studies.trajectories import AxesForm, read_trajectories
from narrdb.studies.kind import Findings, Question, chosen_books

_FEWEST_BOOKS = 10

logger = logging.getLogger(__name__)


def evaluate_studies(
    trials: int, collection: str | None = None, study: str | None = None
) -> list[dict[str, object]]:
    """Return the false positives, coverage and power of every test, or of one study's."""
    if trials < 1:
        raise UserError("--trials must be at least 1.")
    if not (checks := [check for check in CHECKS if study in (None, check.study)]):
        known = ", ".join(dict.fromkeys(check.study for check in CHECKS))
        raise UserError(f"No test belongs to {study!r}; choose from {known}.")
    source = _stored(collection) if collection else Simulated()
    rows = []
    for check in checks:
        logger.info("%s: %s", check.study, check.test)
        rows += measure(check, source, trials if check.cost == 1 else math.ceil(trials / 2))
    return rows


def _stored(collection: str) -> Source:
    values = AxesForm.of({"collections": [collection]}).checked()
    books = chosen_books(values["collections"], (), language=values["language"])
    found = read_trajectories(Question(books, values["collections"], values), Findings())
    fewest = BOOKS_EACH * found.smoother.shortest
    if len(scores := [one for one in found.scores if one.shape[1] >= fewest]) < _FEWEST_BOOKS:
        raise UserError(f"This needs {_FEWEST_BOOKS} analysed books of {fewest} chunks or more.")
    return Rotated(scores)
