import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.teamwork.assignments import split_chapters


@pytest.mark.parametrize(
    ("sizes", "people", "overlap", "lengths"),
    [
        ([5] * 10, 2, 0.2, [2, 4, 4]),
        ([30, 10, 10, 10], 2, 0, [1, 3]),  # by turns, not by chapters
        ([1, 1, 1, 100], 3, 0.9, [1, 1, 1, 1]),  # nobody goes without
    ],
)
def test_parts_are_as_near_their_share_as_chapters_allow(sizes, people, overlap, lengths):
    assert [len(part) for part in split_chapters(sizes, people, overlap)] == lengths


@given(st.lists(st.integers(0, 99), min_size=5), st.integers(2, 4), st.floats(0, 0.99))
def test_every_chapter_is_in_one_part(sizes, people, overlap):
    parts = split_chapters(sizes, people, overlap)
    assert [chapter for part in parts for chapter in part] == list(range(len(sizes)))
    assert sum(map(bool, parts)) == people + bool(overlap)
