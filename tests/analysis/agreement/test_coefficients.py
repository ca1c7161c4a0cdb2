from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from scipy.stats import binomtest

from analysis.agreement.coefficients import Coefficient, cohen_kappas, krippendorff_alpha

UNITS = st.lists(st.dictionaries(st.sampled_from("abc"), st.sampled_from([1, 2, 3, "_group"])))


def task(units):
    return AnnotationTask(
        [(who, at, str(said)) for at, unit in enumerate(units) for who, said in unit.items()]
    )


def test_a_case_worked_by_hand():
    units = [
        {"a": "x", "b": "x", "c": "x"},
        {"a": "x", "b": "y", "c": "y"},
        {"a": "y", "b": "y"},
        {"c": "z"},
    ]
    # Eight answers can be paired, four x and four y. The second unit has 4 unlike ordered pairs,
    # each weighing 1/2, so D_o = 2/8; D_e = 32/56; and alpha = 1 - 7/16.
    assert krippendorff_alpha(units) == Coefficient(9 / 16, units=3, unanimous=2, low=ANY, high=ANY)
    assert cohen_kappas(units) == {
        ("a", "b"): Coefficient(pytest.approx(0.4), 3, 2, ANY, ANY),  # (2/3 - 4/9) / (1 - 4/9)
        ("a", "c"): Coefficient(0, 2, 1, ANY, ANY),  # (1/2 - 1/2) / (1 - 1/2)
        ("b", "c"): Coefficient(1, 2, 2, ANY, 1),
    }


def test_undefined_without_overlap_or_with_one_answer_throughout():
    apart, alike = [{"a": 1}, {"b": 2}], [{"a": 1, "b": 1}] * 2
    assert (krippendorff_alpha(apart), cohen_kappas(apart)) == (Coefficient(None, 0, 0), {})
    assert krippendorff_alpha(alike) == cohen_kappas(alike)["a", "b"] == Coefficient(None, 2, 2)


def two_answers(is_agreed):
    """Each annotator gives either answer half the time, so chance agreement is 1/2."""
    return [{"a": at % 2, "b": (at + (not same)) % 2} for at, same in enumerate(is_agreed)]


@pytest.mark.parametrize("is_agreed", [[True] * 40, ([True] * 24 + [False]) * 8])
def test_with_even_answers_the_interval_is_clopper_and_pearsons(is_agreed):
    exact = binomtest(sum(is_agreed), len(is_agreed)).proportion_ci()
    units = two_answers(is_agreed)
    for found in (krippendorff_alpha(units), cohen_kappas(units)["a", "b"]):
        assert (found.low, found.high) == pytest.approx([2 * p - 1 for p in exact], abs=0.015)


def test_a_run_of_disagreements_widens_the_interval():
    apart = krippendorff_alpha(two_answers(([True] * 24 + [False]) * 8))
    run = krippendorff_alpha(two_answers([True] * 96 + [False] * 8 + [True] * 96))
    assert run.value == apart.value
    assert run.high - run.low > 2 * (apart.high - apart.low)


@given(UNITS)
def test_both_match_nltk(units):
    units = [*units, dict.fromkeys("abc", 1), dict.fromkeys("abc", 2)]
    assert krippendorff_alpha(units).value == pytest.approx(task(units).alpha())
    for pair, kappa in cohen_kappas(units).items():
        both = [{who: unit[who] for who in pair} for unit in units if unit.keys() >= set(pair)]
        assert kappa.value == pytest.approx(task(both).kappa())
        assert -1 <= kappa.low <= kappa.value <= kappa.high <= 1
