import numpy as np
import pytest

from analysis.inference.authors import author_codes, fold_by_author, shuffle_by_author


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_joint_authors_share_a_fold(random):
    codes = author_codes([["a"], ["b"], ["a", "c"], ["c"], [], []])
    assert len({*codes[[0, 2, 3]]}) == 1
    assert len({*codes}) == 4
    folds = fold_by_author(codes, 2, random)
    assert (folds == folds[0]).tolist() == [True, False, True, True, False, False]


def test_a_shuffle_keeps_authors_of_one_genre_so(random):
    authors = random.permutation(np.repeat(np.arange(9), np.arange(1, 10)))
    shuffles = shuffle_by_author(authors % 3, authors, 50, random)
    assert all(len({*zip(authors, row, strict=True)}) == 9 for row in shuffles)
    assert {*shuffles[:, authors == 8].flat} == {0, 1, 2}
