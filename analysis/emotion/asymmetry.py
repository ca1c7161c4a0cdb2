"""Rise against recovery, and low against high displacements, each beside its chance level.

Vishnubhotla et al. (2024, section 4.1) test both against zero, but shuffled text differs from zero
too. A peak is the first step of a plateau, which shortens the rise. And a lexicon's negative words
are fewer and farther from the mean, which deepens the lows.
"""

import numpy as np

from analysis.document.arrays import Doubles
from analysis.emotion.dynamics import METRICS, metric_rows, rolling_arc

IN_TIME = tuple((f"{side}rise_rate", f"{side}recovery_rate") for side in ("", "low_", "high_"))
IN_LEVEL = tuple((f"low_{n}", f"high_{n}") for n in ("peak_distance", "displacement_length"))
CONTRASTS = (*IN_TIME, *IN_LEVEL)
SURROGATES = 5  # of each voice: their noise averages out over voices, and the test allows for it
_BLOCKS = 10  # in a window
_ITERATIONS = 10

_FIRSTS, _SECONDS = np.array([[METRICS.index(name) for name in pair] for pair in CONTRASTS]).T


def asymmetries(values: Doubles, window: int, random: np.random.Generator) -> Doubles:
    """Return `CONTRASTS` x (first metric, second metric, their difference by chance) for a voice.

    For rise and recovery, chance is the mean difference of the arc read forwards and backwards.
    For low and high, it is the mean difference in `surrogates`. A row is NaN if any of it is.
    """
    arc = rolling_arc(values, window)
    others = [rolling_arc(one, window) for one in surrogates(values, window, SURROGATES, random)]
    rows = metric_rows(np.array([arc, arc[::-1], *others]))
    gaps = rows[:, _FIRSTS] - rows[:, _SECONDS]
    in_level = np.ma.masked_invalid(gaps[2:, len(IN_TIME) :]).mean(axis=0).filled(np.nan)
    chance = np.append(gaps[:2, : len(IN_TIME)].mean(axis=0), in_level)
    found = np.column_stack([rows[0, _FIRSTS], rows[0, _SECONDS], chance])
    return np.where(np.isnan(found).any(axis=1, keepdims=True), np.nan, found)


def surrogates(values: Doubles, window: int, count: int, random: np.random.Generator) -> Doubles:
    """Return count x tokens: the same passages in other orders with the same autocorrelation.

    The passages are a tenth of a window long. Their scores are reordered by the iterated
    amplitude-adjusted Fourier transform (Schreiber and Schmitz, 1996). A plain shuffle would lose
    the persistence of moods, which changes how much of the lexicon's skew shows in an arc.
    """
    size = max(1, window // _BLOCKS)
    whole = len(values) // size * size
    blocks = values[:whole].reshape(-1, size)
    scores = np.nansum(blocks - np.nanmean(values), axis=1)
    amplitudes, by_score = np.abs(np.fft.rfft(scores)), np.argsort(scores)
    orders = random.permuted(np.tile(by_score, (count, 1)), axis=1)
    for _ in range(_ITERATIONS):
        phases = np.exp(1j * np.angle(np.fft.rfft(scores[orders])))
        wanted = np.fft.irfft(amplitudes * phases, len(scores))
        np.put_along_axis(orders, wanted.argsort(axis=1), by_score[None], axis=1)
    return np.hstack([blocks[orders].reshape(count, -1), np.tile(values[whole:], (count, 1))])
