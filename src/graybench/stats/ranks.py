"""Rank tests over patients, and Holm's correction."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from graybench.stats.sign_flip import sign_flip_p

EXACT_UP_TO = 25
CHI_SQUARED_FROM = 5


def _tied(values: ArrayLike) -> NDArray[np.float64]:
    """Equal means can differ in their last bits, which would break a tie or hide a zero."""
    return np.asarray(values, dtype=np.float64).round(9)


def wilcoxon_p(differences: ArrayLike) -> float:
    """The two-sided signed-rank test. Zeros are dropped, and ties share their mean rank.

    It is exact, ties included, for up to `EXACT_UP_TO` nonzero differences, and beyond that
    the normal approximation with the correction for ties. With no differences it is NaN.
    """
    values = _tied(differences)
    nonzero = values[values != 0]
    if len(nonzero) > EXACT_UP_TO:
        return float(stats.wilcoxon(nonzero, method="asymptotic").pvalue)
    ranks = stats.rankdata(np.abs(nonzero))
    return sign_flip_p(np.sign(nonzero) * ranks) if len(values) else np.nan


def kruskal_wallis(groups: Iterable[ArrayLike]) -> tuple[float, float]:
    """H and its p value. Both are NaN without two groups and two distinct values.

    p is NaN also if a group has under `CHI_SQUARED_FROM` values: H is not chi-squared there.
    """
    filled = [values for values in map(_tied, groups) if len(values)]
    if len(filled) < 2 or np.ptp(np.concatenate(filled)) == 0:
        return np.nan, np.nan
    h, p = stats.kruskal(*filled)
    return float(h), float(p) if min(map(len, filled)) >= CHI_SQUARED_FROM else np.nan


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Adjusted p values in the order given. A NaN is no test: it stays, and is not counted."""
    adjusted = np.array(p_values, dtype=np.float64)
    order = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    stepped = adjusted[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return adjusted
