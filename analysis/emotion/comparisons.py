"""How paper 001 compares groups of speakers."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import scipy

from analysis.statistics import cohens_d

_WHISKER = 1.5
_EFFECTS = {"C(first)": "first", "C(second)": "second", "C(first):C(second)": "interaction"}


def fences(values: Sequence[float]) -> tuple[float, float]:
    """Q1 - 1.5 IQR and Q3 + 1.5 IQR, beyond which a value is an outlier."""
    low, high = np.percentile(values, (25, 75))
    return float(low - _WHISKER * (high - low)), float(high + _WHISKER * (high - low))


def t_test(first: Sequence[float], second: Sequence[float]) -> dict[str, float | None]:
    """Student's, two-sided, with Cohen's d."""
    effect = cohens_d(first, second) if min(len(first), len(second)) > 1 else None
    t, p = map(float, scipy.stats.ttest_ind(first, second)) if effect is not None else (None, None)
    return {"t": t, "p": p, "cohens_d": effect}


def two_way_anova(
    values: Sequence[float], first: Sequence[str], second: Sequence[str]
) -> dict[str, dict[str, float]]:
    """Of type II, for two factors of two levels. Empty unless each cell has two values."""
    import pandas
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    cells = Counter(zip(first, second, strict=True))
    if len(cells) < 4 or min(cells.values()) < 2 or np.ptp(values) == 0:
        return {}
    frame = pandas.DataFrame({"value": values, "first": first, "second": second})
    table = anova_lm(ols("value ~ C(first) * C(second)", frame).fit(), typ=2)
    squares = table["sum_sq"]
    return {
        name: {
            "f": table["F"][term],
            "p": table["PR(>F)"][term],
            "partial_eta_squared": squares[term] / (squares[term] + squares["Residual"]),
        }
        for term, name in _EFFECTS.items()
    }
