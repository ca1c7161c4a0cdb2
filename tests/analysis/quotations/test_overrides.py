import pytest

from analysis.document.spans import Span
from analysis.document.turns import Turn
from analysis.quotations.nesting import apply_overrides

TEXT = "x" * 30


def turns(*groups):
    return [Turn(tuple(Span(*span) for span in group)) for group in groups]


@pytest.mark.parametrize(
    ("detected", "pinned", "expected"),
    [
        ([[(0, 5)]], [[(10, 15)]], [[(0, 5)], [(10, 15)]]),  # dropped by the detector
        ([[(0, 5)], [(8, 12)]], [[(0, 5), (8, 12)]], [[(0, 5), (8, 12)]]),  # split by it
        ([[(0, 5), (8, 12)]], [[(8, 12)]], [[(0, 5)], [(8, 12)]]),  # joined by it
        ([[(0, 2), (8, 9)]], [[(4, 6)]], [[(0, 2)], [(4, 6)], [(8, 9)]]),  # marked in between
        ([], [[(0, 5)], [(3, 9)]], [[(3, 9)]]),  # the later label wins
    ],
)
def test_pinned_turns_outrank_the_detector(detected, pinned, expected):
    pins = [(turn.span, turn.stretches) for turn in turns(*pinned)]
    assert apply_overrides(turns(*detected), pins, TEXT) == turns(*expected)


def test_a_pin_clears_its_whole_region():
    detected = turns([(0, 5), (8, 12)], [(20, 25)])
    assert apply_overrides(detected, [(Span(0, 12), (Span(1, 4),))], TEXT) == turns(
        [(1, 4)], [(20, 25)]
    )
    assert apply_overrides(detected, [(Span(8, 25), ())], TEXT) == turns([(0, 5)])
