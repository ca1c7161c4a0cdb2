import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import SVC

from analysis.genre import doc2vec
from analysis.genre.features import (
    ALL_FACETS,
    BASELINE,
    BLOCKS,
    FACETS,
    MODELS,
    FrequencyCounter,
    GenreCorpus,
    vectorise,
)
from analysis.genre.svm import SVMTrainer, fit_final
from analysis.genre.validation import (
    cross_validate,
    for_genres,
    genre_weights,
    held_out_margins,
    pair_weights,
)
from analysis.inference.authors import fold_by_author, shuffle_by_author

AUTHORS = np.repeat(np.arange(18), 3)
GENRES = AUTHORS % 3
WORDS = 60


@pytest.fixture
def random():
    return np.random.default_rng(0)


def tallied(books):
    tally = FrequencyCounter()
    for counts in books:
        tally.add(counts)
    return tally.frequencies()


def made_up(random, telling=(), unlabelled=0):
    """Each author has a strong style. In the telling blocks, genre g favours the words w{g}x."""
    blocks = {}
    for name in BLOCKS:
        rates = np.exp(2 + random.normal(0, 0.6, (18, WORDS)))[AUTHORS]
        rates[GENRES[:, None] == np.arange(WORDS) // 10] *= 6 if name in telling else 1
        counts = 1 + random.poisson(rates)
        blocks[name] = tallied({f"w{w:02}": n for w, n in enumerate(row)} for row in counts)
    known = len(AUTHORS) - unlabelled
    return GenreCorpus(blocks, GENRES[:known], AUTHORS[:known], WORDS, WORDS, 1)


def validated(corpus, folds, random):
    """The cross-validation, and each model's permutation test."""
    shuffles = shuffle_by_author(GENRES, AUTHORS, 19, random)
    found = cross_validate(corpus, folds, shuffles)
    return found, {model: found.test(model, corpus, shuffles) for model in MODELS}


def test_frequencies_are_roots_of_shares():
    found = tallied([{"sea": 9, "ant": 16}, {}, {"moor": 2}])
    assert found.words == ["ant", "moor", "sea"]
    assert found.roots.toarray() == pytest.approx(np.array([[0.8, 0, 0.6], [0, 0, 0], [0, 1, 0]]))


def test_vectors_are_scikit_learns_fitted_to_the_training_books(random):
    roots, training = made_up(random).blocks["LOC"].roots, np.arange(30)
    block = vectorise(roots, training, AUTHORS[training], 20)
    commonest = np.argsort(-roots.toarray()[training].mean(axis=0))[:20]
    dense = roots.toarray()[:, commonest]
    expected = make_pipeline(StandardScaler(), Normalizer()).fit(dense[training]).transform(dense)
    assert block.vectors == pytest.approx(expected, abs=1e-5)


def test_a_word_needs_two_training_authors():
    found = tallied([{"own": 9, "sea": 1}, {"own": 5}, {"sea": 1, "late": 3}, {"late": 1}])
    block = vectorise(found.roots, np.arange(3), np.array([0, 0, 1]), 10)
    assert [found.words[column] for column in block.columns] == ["sea"]
    assert not block.vectors[3].any()


@pytest.mark.parametrize("genres", [2, 4])
def test_the_weights_are_those_of_a_linear_svc(genres, random):
    vectors, labels = random.normal(size=(41, 12)) / 4, np.arange(41) % 5 % genres
    machine = SVMTrainer(vectors @ vectors.T, np.arange(41), genres, 1).fit(labels)
    expected = SVC(kernel="linear", class_weight="balanced").fit(vectors, labels).coef_
    # For two classes alone, scikit-learn's sign speaks for the second.
    assert machine.duals.T @ vectors == pytest.approx(expected * (-1 if genres == 2 else 1))


def test_noise_does_not_send_unseen_books_to_the_larger_genre(random):
    vectors, labels = random.normal(size=(420, 2000)) / 45, np.repeat([0, 1], [6, 14])
    kernel = vectors @ vectors[:20].T
    margins = SVMTrainer(kernel[:20], np.arange(20), 2, 1).fit(labels).margins(kernel[20:])
    assert 0.35 < margins.argmax(axis=1).mean() < 0.65


@pytest.mark.parametrize("labels", [[0, 0, 2, 2], [2, 2, 2, 2]])
def test_a_genre_that_was_not_learnt_is_never_predicted(labels):
    vectors = np.array([[1, 0], [1, 0.1], [-1, 0], [-1, 0.1]])
    machine = SVMTrainer(kernel := vectors @ vectors.T, np.arange(4), 4, 1).fit(np.array(labels))
    assert machine.margins(kernel).argmax(axis=1).tolist() == labels


def test_an_authors_style_is_not_learnt_as_a_genre(random):
    corpus, no_shuffles = made_up(random), np.zeros((0, len(GENRES)), dtype=int)
    by_book = cross_validate(corpus, np.arange(len(AUTHORS)) % 3, no_shuffles)
    assert (by_book.predicted(ALL_FACETS) == GENRES).mean() > 0.9
    _, tests = validated(corpus, fold_by_author(AUTHORS, 3, random), random)
    for test in tests.values():
        assert test.observed < 0.55
        assert test.p > 0.05


def test_a_genre_is_learnt_and_traced_to_its_facet(random):
    corpus = made_up(random, telling=("VEH", "ADJ"))
    found, tests = validated(corpus, fold_by_author(AUTHORS, 6, random), random)
    assert (tests[ALL_FACETS].observed > 0.8, tests[ALL_FACETS].p) == (True, 0.05)
    assert (found.predicted("VEH") == GENRES).mean() > 0.9
    assert (found.predicted(BASELINE) == GENRES).mean() < 0.55
    for weigh in (genre_weights, pair_weights):
        shown = np.reshape(
            [one.is_shown for one in weigh(found.contributions, GENRES, AUTHORS, 6)], (3, -1)
        )
        assert np.array(FACETS)[shown.any(axis=0)].tolist() == ["VEH", "ADJ"]


def test_the_final_model_names_words_and_suggests_genres(random):
    corpus = made_up(random, telling=BLOCKS, unlabelled=9)
    final = fit_final(corpus, ALL_FACETS)
    assert final.margins.argmax(axis=1).tolist() == GENRES[-9:].tolist()
    weights = final.weights["FAC"]
    heaviest = weights.columns[for_genres(weights.by_pair, 3).argmax(axis=0)]
    assert [corpus.blocks["FAC"].words[column][:2] for column in heaviest] == ["w0", "w1", "w2"]


needs_gensim = pytest.mark.skipif(not doc2vec.is_available(), reason="No gensim for this Python.")


def test_a_sample_has_each_lemma_in_proportion(random):
    sea, nothing = doc2vec.samples(tallied([{"sea": 3, "ant": 1}, {}, {"late": 1}]), 2, 20, random)
    assert (sorted(sea), nothing) == (["ant"] * 5 + ["sea"] * 15, [])


@needs_gensim
def test_doc2vec_learns_a_genre(random, monkeypatch):
    monkeypatch.setattr(doc2vec, "FACETS", ["VEH"])
    corpus, folds = made_up(random, telling=["VEH"]), AUTHORS // 9
    margins = held_out_margins(corpus, folds, doc2vec.fold_kernels(corpus.blocks, folds, 100, 0))
    assert (margins.argmax(axis=1) == GENRES).mean() > 0.8


@needs_gensim
def test_doc2vec_learns_nothing_from_held_out_books(random, monkeypatch):
    monkeypatch.setattr(doc2vec, "FACETS", ["VEH"])
    books = [{"sea": 1 + n, "ant": 3, f"w{n % 2}": 2} for n in range(6)]
    before, after = (
        doc2vec.fold_kernels({"VEH": tallied([*books, last])}, np.arange(7), 20, 0)[6]
        for last in ({"sea": 5}, {"ant": 1, "new": 9})
    )
    assert (before[:6, :6] == after[:6, :6]).all()
    assert (before[6] != after[6]).any()
