"""Report permutation tests, intervals and accuracies, as a table's columns and as phrases."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.inference.cross_validation import Accuracy
from analysis.inference.estimates import ALPHA, FEWEST_AUTHORS, Estimate, benjamini_hochberg
from analysis.inference.permutation_tests import PermutationTest
from narrdb.studies.kind import Findings, Question, Values
from narrdb.studies.units import Units
from narrdb.studies.wording import describe_significance, format_p, too_few
from narrdb.web import forms

NO_SPREAD = "no spread to test against"
_FEWEST_PERMUTATIONS = 99  # for a p of 0.01


def permutations_field(what: str, fewest: int = _FEWEST_PERMUTATIONS) -> Any:
    return forms.whole(999, fewest, 9999, what)


def capped_permutations(question: Question, most: int, findings: Findings) -> int:
    """Return the permutations that were asked for, or fewer if the corpus is too large for them."""
    if question["permutations"] <= (most := max(_FEWEST_PERMUTATIONS, most)):
        return int(question["permutations"])
    findings.note(f"With so many books, a test stops at {most:,} permutations.")
    return most


def too_few_exchanges(units: Units) -> str:
    return f"too few {units.noun}s for a test: they can exchange groups in too few ways"


def permutation_columns(tests: Sequence[PermutationTest], note: str = "") -> list[Values]:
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


def why_untested(estimate: Estimate, units: Units, needed: int = FEWEST_AUTHORS) -> str:
    """Say why an estimate has no interval, or nothing if it has one."""
    if estimate.error is not None:
        return ""
    if min(estimate.authors) >= needed:
        return NO_SPREAD
    return too_few(units.noun, needed, "on each side" if len(estimate.authors) > 1 else "")


def estimate_columns(estimate: Estimate) -> Values:
    """Return the columns of an estimate's interval and test."""
    return {name: getattr(estimate, name) for name in ("low", "high", "p", "q")}


def interval_columns(estimate: Estimate, units: Units) -> Values:
    """Return `estimate_columns`, and a `note` that says why they are empty, if they are."""
    return estimate_columns(estimate) | {"note": why_untested(estimate, units) or None}


def describe_test(row: Values) -> str:
    """Return a phrase on a row of `permutation_columns`, such as "more than chance (q = 0.01)"."""
    if row["q"] is None:
        return str(row["note"])
    return f"{describe_significance(row['q'])} ({format_p(row['q'], 'q')})"


def describe_accuracy_test(found: Accuracy, row: Values) -> str:
    """Return `describe_test`, with a warning if it rejects but the interval includes chance."""
    if row["q"] is not None and row["q"] <= ALPHA and found.covers(row["chance"]):
        return (
            f"{describe_test(row)}, though by how much is unsure, as the interval includes chance"
        )
    return describe_test(row)


def format_accuracy(found: Accuracy) -> str:
    """Return a phrase such as "64% (95% interval 40% to 82%)"."""
    ends = "" if found.low is None else f" (95% interval {found.low:.0%} to {found.high:.0%})"
    return f"{found.value:.0%}{ends}"
