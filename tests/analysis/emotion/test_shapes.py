import numpy as np
import pytest
from scipy.stats import binomtest, zscore
from sklearn.metrics import calinski_harabasz_score

from analysis.emotion import shapes
from analysis.emotion.clusters import against_surrogates, kohonen_map, svd_modes, ward
from analysis.evaluation.studies.trials import autoregressive
from narrdb.charts import dendrogram


def test_ten_segments_are_accumulated_by_their_words():
    sums, hits = np.array([9.0, *[1] * 10]), np.array([9, *[2] * 10])
    assert shapes.accumulate(sums, hits) == pytest.approx([18 / 27, 0.5])


def test_smoothing_does_not_wrap_round():
    smooth = shapes.low_pass(np.linspace(0, 1, 91))
    assert len(smooth) == 100
    assert (smooth[0], smooth[-1]) == pytest.approx((0, 1), abs=0.02)


@pytest.mark.parametrize(
    ("name", "turns"),
    [
        ("rags to riches", [0, 1]),
        ("riches to rags", [1, 0]),
        ("man in a hole", [1, 0, 1]),
        ("Icarus", [0, 1, 0]),
        ("Cinderella", [0, 1, 0, 1]),
        ("Oedipus", [1, 0, 1, 0]),
    ],
)
def test_a_noisy_zigzag_has_its_shape(name, turns):
    line = np.interp(np.linspace(0, len(turns) - 1, 5000), range(len(turns)), turns)
    assert shapes.story_shape(line + np.random.default_rng(0).normal(0, 1, 5000)).name == name


def test_noise_a_flat_line_and_too_few_words_have_no_shape():
    random = np.random.default_rng(0)
    found = [shapes.story_shape(random.normal(size=300)).name for _ in range(200)]
    assert found.count(shapes.NO_SHAPE) / 200 >= 0.95
    assert shapes.story_shape(np.full(500, 0.7)).name == shapes.NO_SHAPE
    assert shapes.story_shape(np.array([0.9, np.nan] * 150)) is None


def test_a_mood_that_only_lingers_is_no_shape():
    drifts = autoregressive((300, 200), 0.95, np.random.default_rng(0))
    noise = np.random.default_rng(1).normal(size=drifts.shape)
    assert np.mean([shapes.story_shape(one).p <= 0.05 for one in drifts + noise]) <= 0.08


def test_segments_of_a_fixed_number_of_words():
    values = shapes.template("Icarus", 3000) + np.random.default_rng(0).normal(size=3000)
    fixed, equal = shapes.story_shape(values, words=100), shapes.story_shape(values, segments=30)
    assert fixed.smoothed == pytest.approx(equal.smoothed)
    assert shapes.story_shape(values[:2950], words=100).noise.segments == 30, "the rest is kept"
    assert shapes.story_shape(values, words=200) is None, "15 segments are too few"


def test_the_share_of_clear_shapes_counts_authors():
    alone = shapes.clear_share([True] * 4 + [False] * 16, range(20))
    exact = binomtest(4, 20, 0.05, alternative="greater")
    assert alone.p == pytest.approx(2 * exact.pvalue)
    assert (alone.low, alone.high) == pytest.approx(tuple(binomtest(4, 20).proportion_ci()))
    prolific = shapes.clear_share([True] * 4 + [False] * 16, [0] * 4 + list(range(1, 17)))
    assert (prolific.value, prolific.p) == (pytest.approx(1 / 17), 1)
    assert shapes.clear_share([True, False], [0, 1]) == shapes.ClearShare(0.5)


def test_one_authors_habit_is_not_a_shared_shape():
    random = np.random.default_rng(0)
    stories = random.normal(size=(20, 200))
    stories[:10] += shapes.template("Icarus", 200)
    found = list(map(shapes.story_shape, stories))
    many, one = (
        against_surrogates(found, authors, random, clusters=2, modes=3, terms=10, draws=99)
        for authors in (np.arange(20), np.arange(20).clip(min=9))
    )
    assert many.modes[0].p == 0.01
    assert one.modes[0].chance > 0.45 > many.modes[0].chance, "her ten books are half of all"
    curves = zscore([shape.smoothed for shape in found], axis=1)
    assert [mode.observed for mode in many.modes] == pytest.approx(svd_modes(curves, 3).shares)
    ratio = calinski_harabasz_score(curves, ward(curves, 2)[1]) / 18
    assert many.clusters.observed == pytest.approx(ratio / (1 + ratio))


def test_all_three_methods_find_planted_shapes():
    planted = ["Icarus"] * 8 + ["rags to riches"] * 4
    curves = np.array(list(map(shapes.template, planted)))
    curves += np.random.default_rng(0).normal(0, 0.1, curves.shape)
    tree, clusters = ward(curves, 2)
    assert clusters.tolist() == [1] * 8 + [2] * 4
    leaves, lines = dendrogram.lay_out(tree, 60)
    assert (sorted(leaves), len(lines)) == (list(range(12)), 3 * 11)
    modes = svd_modes(curves, 2)
    assert modes.shares == pytest.approx([2 / 3, 1 / 3], abs=0.03)
    assert modes.weights @ modes.curves == pytest.approx(curves, abs=0.5)
    winners = list(map(tuple, kohonen_map(curves, 2)[1]))
    assert set(winners[:8]).isdisjoint(winners[8:])
