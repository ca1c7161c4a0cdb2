"""A quick, seeded run of `narrdb evaluate studies`, against its targets."""

import pytest
from scipy.stats import binom

from analysis.evaluation.studies.checks import CHECKS
from analysis.evaluation.studies.trials import Simulated, measure

TRIALS = 60


def most(target, trials):
    """The largest share that a test which just meets the target shows in 98 runs of 100."""
    return binom.ppf(0.98, trials, target) / trials + 1e-9  # as floats, 1 - 2/3 exceeds 1/3


@pytest.fixture(scope="module")
def source():
    return Simulated()


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: f"{check.study}: {check.test}")
def test_it_is_valid_and_finds_a_planted_effect(check, source):
    rows = measure(check, source, max(1, TRIALS // check.cost))

    for row in rows:
        assert (row["false_positives"], row["coverage"]) != (None, None), row
        assert (row["false_positives"] or 0) <= most(0.05, row["trials"]), row
        assert row["coverage"] is None or 1 - row["coverage"] <= most(0.05, row["trials"]), row
    if check.power:
        assert 1 - rows[-1]["power"] <= most(1 - check.power, rows[-1]["trials"]), rows[-1]
