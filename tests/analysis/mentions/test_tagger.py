import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analysis.document.mentions import Mentions
from analysis.mentions.tagger import without_crossing


def cross(one, other):
    (first, last), (later_first, later_last) = sorted([one, other])
    return first < later_first <= last < later_last


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 6)), unique=True, max_size=25))
def test_a_mention_is_kept_unless_it_crosses_a_surer_one_that_is(drawn):
    spans = [(first, first + width) for first, width in drawn]  # the surest first
    expected = []
    for span in spans:
        if not any(cross(span, kept) for kept in expected):
            expected.append(span)
    firsts, lasts = np.array(spans, dtype=np.int32).reshape(-1, 2).T
    codes = np.zeros(len(spans), dtype=np.uint8)
    found = Mentions(firsts, lasts, firsts, codes, codes, -np.arange(len(spans), dtype=np.float32))

    assert [spans[index] for index in without_crossing(found)] == sorted(
        expected, key=lambda span: (span[0], -span[1])
    )
