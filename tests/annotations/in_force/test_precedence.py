import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.in_force.precedence import decide
from annotations.models import Label


def labels(votes):
    """From (user, value) pairs; users from 10 up are curators."""
    return [
        Label(pk=pk, user_id=user, value=value, role="curator" if user >= 10 else "annotator")
        for pk, (user, value) in enumerate(votes, start=1)
    ]


@pytest.mark.parametrize(
    ("votes", "value", "source", "disputed"),
    [
        ([], None, "model", False),
        ([(1, "a")], "a", "annotator", False),
        ([(1, "a"), (2, "b")], None, "model", True),
        ([(1, "a"), (2, "b"), (3, "a")], "a", "annotator", False),
        ([(1, "a"), (1, "a"), (2, "b")], None, "model", True),  # one vote each
        ([(1, "a"), (1, "b")], "b", "annotator", False),  # a change of mind
        ([(10, "a"), (1, "b"), (2, "b")], "a", "curator", False),
        ([(10, "a"), (11, "b"), (10, "c")], "c", "curator", False),  # the latest curator
    ],
)
def test_whose_word_counts(votes, value, source, disputed):
    decision = decide(labels(votes))
    assert (decision.label and decision.label.value) == value
    assert (decision.source, decision.disputed) == (source, disputed)


@given(st.lists(st.sampled_from("abc"), max_size=9), st.randoms())
def test_the_order_in_which_annotators_vote_does_not_matter(values, random):
    votes = list(enumerate(values))
    first, second = decide(labels(votes)), decide(labels(random.sample(votes, len(votes))))
    assert first.disputed == second.disputed
    assert (first.label and first.label.value) == (second.label and second.label.value)
