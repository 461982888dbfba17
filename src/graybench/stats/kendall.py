"""Kendall's tau-b, without scipy.stats: importing that takes longer than making all the tables."""

import math

import numpy as np
from numpy.typing import ArrayLike


def kendall_tau(first: ArrayLike, second: ArrayLike) -> float:
    """NaN if either ranks nothing. It compares all pairs, so it is for short lists."""
    pairs = np.triu_indices(np.size(first), 1)
    ours, theirs = (np.sign(np.subtract.outer(x, x))[pairs] for x in (first, second))
    untied = np.count_nonzero(ours), np.count_nonzero(theirs)
    if not all(untied):
        return math.nan
    return float(np.clip(ours @ theirs / math.sqrt(untied[0]) / math.sqrt(untied[1]), -1, 1))
