"""Permutation tests and held-out scores, as the columns of a table and as phrases."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.inference.estimates import ALPHA, FEWEST_AUTHORS, Estimate, benjamini_hochberg
from analysis.inference.held_out import Accuracy
from analysis.inference.permutation import PermutationTest
from narrdb.studies.findings import Findings
from narrdb.studies.kind import Question, Values
from narrdb.studies.units import Units
from narrdb.studies.wording import probability, too_few, verdict
from narrdb.web import forms

_FEWEST_PERMUTATIONS = 99  # for a p of 0.01


def permutations(what: str, fewest: int = _FEWEST_PERMUTATIONS) -> Any:
    return forms.whole(999, fewest, 9999, what)


def affordable(question: Question, most: int, findings: Findings) -> int:
    """Return the permutations that were asked for, or fewer if the corpus is too large for them."""
    if question["permutations"] <= (most := max(_FEWEST_PERMUTATIONS, most)):
        return int(question["permutations"])
    findings.note(f"With so many books, a test stops at {most:,} permutations.")
    return most


def too_few_exchanges(units: Units) -> str:
    return f"too few {units.noun}s for a test: they can exchange groups in too few ways"


def against_chance(tests: Sequence[PermutationTest], note: str = "") -> list[Values]:
    """Return the columns of a family of tests. A `note` says why they have no p."""
    known = [bool(len(one.null)) and not np.isnan(one.observed) for one in tests]
    p_values = [one.p if has and not note else None for one, has in zip(tests, known, strict=True)]
    return [
        {
            "chance": one.chance if has else None,
            "chance_high": one.chance_high if has else None,
            "p": p,
            "q": q,
            "note": note or (None if has else "no other author to compare with"),
        }
        for one, has, p, q in zip(tests, known, p_values, benjamini_hochberg(p_values), strict=True)
    ]


def with_interval(estimate: Estimate, units: Units) -> Values:
    """Return the columns of a difference's interval and test, or a note on why it has none."""
    note = None
    if min(estimate.authors) < FEWEST_AUTHORS:
        note = too_few(units.noun, FEWEST_AUTHORS, "on each side")
    elif estimate.error is None:
        note = "no spread to test against"
    return {name: getattr(estimate, name) for name in ("low", "high", "p", "q")} | {"note": note}


def judged(row: Values) -> str:
    """Completes a sentence on a row of `against_chance`, such as "more than chance (q = 0.01)"."""
    if row["q"] is None:
        return str(row["note"])
    return f"{verdict(row['q'])} ({probability(row['q'], 'q')})"


def judged_accuracy(found: Accuracy, row: Values) -> str:
    """As `judged`, with a warning where the test rejects but the wider interval includes chance."""
    if row["q"] is not None and row["q"] <= ALPHA and found.covers(row["chance"]):
        return f"{judged(row)}, though by how much is unsure, as the interval includes chance"
    return judged(row)


def percentage(found: Accuracy) -> str:
    """Such as "64% (95% interval 40% to 82%)"."""
    ends = "" if found.low is None else f" (95% interval {found.low:.0%} to {found.high:.0%})"
    return f"{found.value:.0%}{ends}"
