from itertools import groupby
from statistics import fmean, pstdev

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis.document.spans import Span
from analysis.emotion.correlations import align, correlation, unit_ranks
from analysis.emotion.dynamics import METRICS, find_voices, metrics, polar_only, rolling_arc
from analysis.emotion.lexicons import DIMENSIONS, WordList, as_key, built_in, tokenize
from analysis.languages import profile

NAN = np.nan
ENGLISH = profile("en")


def tokens_of(text):
    return tokenize(text, Span(0, len(text)), ENGLISH)


def test_the_metrics_by_hand():
    # The mean is 0 and the deviation 2: the squares sum to 124, over 31 steps.
    arc = np.array([0, 3, 6, 4, 3, 0, -5, -4, 0, -2, -2, -2, -1, *[0] * 18], dtype=float)
    assert (len(arc), arc.mean(), arc.std()) == (31, 0, 2)
    expected = {
        "mean": 0,
        "variability": 2,
        "high_peak_distance": 4,
        "high_displacement_length": 4,
        "high_rise_rate": 4 / 1,
        "high_recovery_rate": 4 / 2,
        "low_peak_distance": 3,
        "low_displacement_length": 2,
        "low_rise_rate": None,
        "low_recovery_rate": 3 / 1,
        "peak_distance": 3.5,
        "displacement_length": 3,
        "rise_rate": 4,
        "recovery_rate": 2.5,
    }
    assert metrics(arc) == expected


def by_loops(arc):
    mean, deviation = fmean(arc), pstdev(arc)
    found = {name: [] for name in METRICS} | {"mean": [mean], "variability": [deviation]}

    def side_of(value):
        return "" if abs(value - mean) <= deviation + 1e-9 else "high_" if value > mean else "low_"

    for side, run in groupby(arc, side_of):
        distances = [abs(value - mean) - deviation for value in run]
        peak = next(i for i, one in enumerate(distances) if one >= max(distances) - 1e-9)
        for prefix in ("", side) if side else ():
            found[f"{prefix}peak_distance"].append(distances[peak])
            found[f"{prefix}displacement_length"].append(len(distances))
            for name, steps in (("rise", peak), ("recovery", len(distances) - 1 - peak)):
                found[f"{prefix}{name}_rate"] += [distances[peak] / steps] if steps else []
    return {name: fmean(values) if values else None for name, values in found.items()}


@given(st.lists(st.sampled_from([0.1, 0.25, 0.7, 0.9, NAN]), min_size=8), st.integers(1, 8))
def test_arcs_and_metrics_match_naive_loops(values, window):
    windows = [values[i : i + window] for i in range(len(values) - window + 1)]
    hits = [[value for value in one if not np.isnan(value)] for one in windows]
    arc = rolling_arc(np.array(values), window)
    assert len(arc) == len(windows) * any(hits)
    if any(hits):
        assert arc[list(map(bool, hits))] == pytest.approx([fmean(one) for one in hits if one])
        assert metrics(arc) == pytest.approx(by_loops(arc.tolist()), abs=1e-7)


def test_the_window_counts_tokens_and_bridges_a_gap():
    values = polar_only(np.array([0.2, 0.5, NAN, 0.66, 0.8, 0.33]))
    assert rolling_arc(values, 2) == pytest.approx([0.2, 0.4, 0.6, 0.8, 0.565])
    assert len(rolling_arc(values, 7)) == 0


def test_tokens_are_words_and_runs_of_punctuation():
    tokens = tokens_of("“_Oh_ 😀—DON’T!” été")
    forms = list(tokens.vocabulary)
    assert [forms[i] for i in tokens.ids] == ["“_", "oh", "_", "😀—", "don", "'", "t", "!”", "été"]


def test_an_accent_counts_alike_however_it_is_saved():
    assert (
        tokens_of("Été E\u0301te\u0301").vocabulary
        == {as_key("e\u0301te\u0301", ENGLISH): 0}
        == {"été": 0}
    )


@given(st.text("ab É’.\r\n😀_\u0301"))
def test_tokens_cover_all_but_white_space(text):
    tokens = tokens_of(text)
    pieces = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert "".join(pieces) == "".join(text.split())


def test_the_longest_phrase_wins():
    scores = {
        "won": [0.9],
        "won ' t": [0.3],
        "bad": [0.1],
        "not bad": [0.6],
        "not bad at all": [0.8],
    }
    values = WordList(DIMENSIONS[:1], scores).values(
        tokens_of("Won’t. Not bad at all; not\nbad; won")
    )
    assert values[~np.isnan(values)].tolist() == [0.3, 0.8, 0.6, 0.9]


def test_built_in_scales_are_put_on_0_to_1():
    assert built_in("labmt", ENGLISH).scores["laughter"] == ((8.5 - 1) / 8,)
    assert built_in("labmt", profile("fr")).scores["bonheur"] == pytest.approx([(8.38 - 1) / 8])
    assert built_in("vader", ENGLISH).scores["good"] == pytest.approx([(1.9 + 4) / 8])


def test_voices_divide_the_tokens():
    speech = [(Span(2, 5), 7), (Span(8, 9), None), (Span(10, 11), 7)]
    voices = find_voices(tokens_of("a b c d e f"), speech)
    assert [(voice.kind, voice.tokens.tolist()) for voice in voices[1:]] == [
        ("narration", [0, 3]),
        ("dialogue", [1, 2, 4, 5]),
        ("character", [1, 2, 5]),
    ]


def test_alignment_by_hand():
    short, long = align(np.array([0.0, 2, 4, 6, 8]), np.arange(9.0), 0.5)
    assert (short.tolist(), long.tolist()) == ([2, 4, 6], [2, 4, 6])
    assert correlation(np.arange(500.0), -(np.arange(3000.0) ** 2)) == pytest.approx(-1)
    assert correlation(np.ones(500), np.arange(500.0)) is None


def test_products_of_unit_ranks_are_scipys_correlations():
    curves = np.random.default_rng(0).normal(size=(4, 30))
    ranks = unit_ranks(curves)
    assert ranks @ ranks.T == pytest.approx(stats.spearmanr(curves.T)[0], abs=1e-5)


def test_french_elision_parts_words_and_a_phrase_counts_at_its_noun():
    french, text = profile("fr"), "L’amour qu'elle a au cœur, aujourd'hui"
    tokens = tokenize(text, Span(0, len(text)), french)
    assert list(tokens.vocabulary)[:7] == ["l'", "amour", "qu'", "elle", "a", "au", "coeur"]
    scores = {"l'amour": (0.9,), "coeur": (0.8,), "aujourd’hui": (0.6,), "l": (0.1,)}
    words = WordList(("valence",), {as_key(word, french): own for word, own in scores.items()})
    scored = np.flatnonzero(~np.isnan(words.values(tokens)[:, 0]))
    assert [text[tokens.starts[i] : tokens.ends[i]] for i in scored] == ["amour", "cœur", "aujourd"]
