import pytest

from analysis.characters.ranks import rank, rank_all
from tests.analysis.characters.stories import read


@pytest.mark.parametrize(
    ("turns", "share", "expected"),
    [
        (1, 0.1, "major"),
        (100, 0.01, "major"),
        (99, 0.09, "intermediate"),
        (35, 0.01, "intermediate"),
        (34, 0.09, "minor"),
    ],
)
def test_rank(turns, share, expected):
    assert rank(turns, share) == expected


@pytest.mark.parametrize(
    ("speakers", "expected"),
    [
        ([0, 1], ["major", "minor", "minor"]),
        ([None, 1], ["minor", "minor", "minor"]),  # speech with no speaker counts in the whole
    ],
)
def test_the_share_is_of_words_spoken(speakers, expected):
    evidence, turns = read('"' + "on " * 10 + '"\n"No"')
    assert rank_all(3, speakers, turns, evidence.words) == expected


def test_a_book_without_speech():
    assert rank_all(1, [], [], read("[Ada] walked.")[0].words) == ["minor"]
