import numpy as np
import pytest

from analysis.axes.arcs import arc, resample, smooth
from analysis.axes.projection import project, semantic_axis
from analysis.encoder.loading import load_encoder
from analysis.languages import DEFAULT


def test_axis_by_hand():
    # The positive pole is (1, 1)/√2 however long its words are, and the negative one (0, -1).
    axis = semantic_axis(np.array([[9.0, 0], [0, 1]]), np.array([[0, -4.0]]))
    np.testing.assert_allclose(axis, [np.sin(np.pi / 8), np.cos(np.pi / 8)], atol=1e-6)
    np.testing.assert_allclose(project(np.array([[0, 5.0], [0, 0]]), axis), [axis[1], 0])


def test_resampling_is_linear():
    assert resample(np.array([0.0, 2, 1]), 5).tolist() == [0, 1, 2, 1.5, 1]


def test_smoothing_an_impulse_gives_the_gaussian():
    steps = np.arange(100) - 50
    expected = np.exp(-(steps**2) / 50) / (5 * np.sqrt(2 * np.pi))
    np.testing.assert_allclose(smooth((steps == 0).astype(float), 0.05), expected, atol=1e-4)


@pytest.mark.parametrize("chunks", [1, 2, 299, 300, 5000])
def test_a_flat_book_has_a_flat_arc(chunks):
    np.testing.assert_allclose(arc([0.25] * chunks), [0.25] * 300)


def test_every_chunk_of_a_long_book_counts():
    scores = np.zeros(2991)  # resampling alone would read every tenth chunk
    scores[1005] = 1
    assert arc(scores).argmax() in (100, 101)


@pytest.mark.parametrize(
    ("name", "high", "low"),
    [
        ("gender", "The boy found his father.", "The girl found her mother."),
        ("morality", "An honest and kind deed.", "A cruel and treacherous crime."),
        ("nature", "Rain fell on the wooded hills.", "The factory built engines."),
    ],
)
def test_default_axes_point_the_way_their_labels_say(name, high, low):
    embed = load_encoder(DEFAULT.encoder).embed
    seeds = next(seeds for seeds in DEFAULT.meaning.axes if seeds.name == name)
    axis = semantic_axis(embed(seeds.positive.words), embed(seeds.negative.words))
    first, second = project(embed([high, low]), axis)
    assert first > 0 > second
