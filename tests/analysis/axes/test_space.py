import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from analysis.axes.arcs import Smoother
from analysis.axes.likeness import NOWHERE, Exemplars, likeness, similarity
from analysis.axes.space import (
    component_tests,
    discriminant,
    phase_randomised,
    principal_components,
    regions,
)
from analysis.inference.authors import author_means, shuffle_by_author
from analysis.structure import concept


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("books", [12, 90])
def test_components_are_scikit_learns_of_the_curves(books, random):
    smoother = Smoother()
    terms = smoother.terms(random.normal(size=(books, 2, 100)))
    pca = PCA(3, svd_solver="full")
    places = pca.fit_transform(smoother.curves(terms).reshape(books, -1))
    found = principal_components(terms, np.arange(books), 3)
    assert found.shares == pytest.approx(pca.explained_variance_ratio_)
    assert np.abs(found.places) == pytest.approx(np.abs(places))
    assert np.bincount(regions(found.places)[:, 0]).tolist() == [books // 3] * 3


def test_more_copies_by_one_author_do_not_move_the_components(random):
    terms, authors = random.normal(size=(8, 2, 5)), np.array([*range(8), *[0] * 30])
    found = principal_components(terms[authors], authors, 3)
    assert found.places[:8] == pytest.approx(principal_components(terms, authors[:8], 3).places)


def test_smoothed_noise_has_a_large_first_component_and_so_have_its_surrogates(random):
    terms, authors = Smoother(z_score=True).terms(random.normal(size=(60, 1, 200))), np.arange(60)
    first = component_tests(terms, authors, 1, 99, random)[0]
    assert first.observed > 0.2
    assert first.chance == pytest.approx(first.observed, abs=0.03)
    surrogates = phase_randomised(terms, authors, random)
    assert surrogates.mean(axis=0) == pytest.approx(terms.mean(axis=0))
    assert surrogates.var(axis=0) == pytest.approx(terms.var(axis=0))


def test_the_discriminant_is_scikit_learns_on_balanced_books(random):
    terms, books = random.normal(size=(40, 3, 4)), np.arange(40)
    sides, folds = books % 2, books // 10
    terms[sides == 1, 1] += 1
    found = discriminant(terms, sides, books, folds, np.empty((0, 40), int), 5)
    model = make_pipeline(PCA(5), LinearDiscriminantAnalysis())
    said = cross_val_predict(model, terms.reshape(40, -1), sides, cv=PredefinedSplit(folds))
    assert (found.scores > 0).tolist() == said.tolist()
    assert found.validated.value == pytest.approx((said == sides).mean())
    assert [part.estimate.is_shown for part in found.parts] == [False, True, False]


def test_an_authors_style_does_not_pass_for_a_group(random):
    authors = np.repeat(np.arange(12), 4)
    terms = random.normal(size=(12, 3, 10))[authors] + random.normal(0, 0.1, (48, 3, 10))
    sides, books = authors % 2, np.arange(48)
    shuffles = shuffle_by_author(sides, authors, 99, random)
    assert discriminant(terms, sides, books, books % 4, shuffles[:0], 11).validated.value > 0.9
    found = discriminant(terms, sides, authors, authors, shuffles, 5)
    assert found.test.p > 0.05
    # Holding one of a few authors out tilts the model against them, in the shuffles too.
    assert 0.35 < found.test.chance < 0.5


def test_a_book_is_compared_with_the_other_authors_means(random):
    terms, authors = random.normal(size=(8, 2, 3)), np.array([0, 0, 0, 1, 2, 2, 0, 3])
    members = np.array([np.arange(8) < 6, np.arange(8) == 6])
    found = Exemplars(terms, authors).cosines(members)
    for book, author in enumerate(authors):
        others = members[0] & (authors != author)
        mean = author_means(terms[others], authors[others])[1].mean(axis=0)
        expected = cosine_similarity(terms[book].reshape(1, -1), mean.reshape(1, -1))
        assert found[0, book] == pytest.approx(expected.item())
    assert np.isnan(found[1]).tolist() == (authors == 0).tolist()
    nearest = likeness(terms, members, authors, 5, random).nearest
    assert (nearest == NOWHERE).tolist() == (authors == 0).tolist()


def test_the_best_of_many_has_a_higher_chance_level(random):
    terms = Smoother(z_score=True).terms(random.normal(size=(101, 3, 200)))
    found = similarity(terms[0], terms[1:], 199, random)
    flat = terms.reshape(101, -1)
    assert [one.observed for one in found.cosines] == pytest.approx(cosine_similarity(flat)[0, 1:])
    assert found.best.chance > np.median([one.chance_high for one in found.cosines])
    assert min(one.p for one in found.cosines) < 0.05 < found.best.p


def test_a_concept_is_scored_without_its_authors_labels(random):
    features, authors = random.normal(size=(4, 3)), np.array([0, 0, 0, 1])
    labelled, plain = (concept.scores(features, one, authors) for one in ({0: True, 1: True}, {}))
    assert (labelled == plain).tolist() == [True, True, True, False]
