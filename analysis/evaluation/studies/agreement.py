"""Checks of the intervals of Krippendorff's alpha and Cohen's kappa.

An annotator gives the true answer, or else guesses by the answers' shares. If each is attentive
with probability a, both coefficients are a^2 in the population.
"""

from functools import partial

import numpy as np

from analysis.agreement.coefficients import Coefficient, Unit, cohen_kappas, krippendorff_alpha
from analysis.evaluation.studies.trials import Check, Outcome, Setting

_CAST = 1 / np.arange(1, 13)  # twelve speakers, by Zipf's law
_SHARES = (_CAST / _CAST.sum(), np.array([0.5, 0.5]), np.array([0.9, 0.1]))
_LEVELS = (0.4, 0.7, 0.9, 0.97)
_ANNOTATORS = "abc"
_SKIPPED = 0.2  # of the units, by each annotator, for alpha


def _units(setting: Setting, level: float, run: float, skipped: float) -> list[Unit]:
    """An annotator's attention is drawn afresh once in `run` units, on average."""
    random, shape = setting.random, (setting.size, len(_ANNOTATORS))
    shares = _SHARES[random.integers(len(_SHARES))]
    truth = random.choice(len(shares), (setting.size, 1), p=shares)
    drawn_at = np.where(random.random(shape) < 1 / run, np.arange(setting.size)[:, None], 0)
    is_attentive = np.take_along_axis(
        random.random(shape) < level**0.5, np.maximum.accumulate(drawn_at), axis=0
    )
    answers = np.where(is_attentive, truth, random.choice(len(shares), shape, p=shares))
    return [
        {who: one for who, one in zip(_ANNOTATORS, row, strict=True) if random.random() >= skipped}
        for row in answers.tolist()
    ]


def _outcome(found: Coefficient, level: float) -> Outcome:
    if found.low is None or found.high is None:
        return Outcome(covered=[None])
    return Outcome(covered=[found.low <= level <= found.high])


def _alpha(setting: Setting, run: float = 1) -> Outcome:
    level = float(setting.random.choice(_LEVELS))
    return _outcome(krippendorff_alpha(_units(setting, level, run, _SKIPPED)), level)


def _kappa(setting: Setting, run: float = 1) -> Outcome:
    level = float(setting.random.choice(_LEVELS))
    pairs = [{who: unit[who] for who in "ab"} for unit in _units(setting, level, run, 0)]
    return _outcome(cohen_kappas(pairs)["a", "b"], level)


_check = partial(Check, "agreement", sizes=(10, 200), unit="turns", power=None)

CHECKS = (
    _check("Krippendorff's alpha, from 0.4 to 0.97", _alpha),
    _check("Cohen's kappa, from 0.4 to 0.97", _kappa),
    _check("Krippendorff's alpha, with lapses that last 3 turns", partial(_alpha, run=3)),
    _check("Cohen's kappa, with lapses that last 3 turns", partial(_kappa, run=3)),
)
