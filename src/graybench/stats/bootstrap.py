"""Percentile bootstrap of a mean over patients."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 10_000
SEED = 20260909
_DRAWS_AT_ONCE = 2**16
_MOST_KEPT = 2**24  # drawing takes longer than averaging, so up to 32 MB of draws are kept


def _blocks(n_patients: int, resamples: int, seed: int) -> Iterator[NDArray[np.int64]]:
    """Whole resamples. The generator gives the same numbers however they are divided."""
    random, rows = np.random.default_rng(seed), max(1, _DRAWS_AT_ONCE // n_patients)
    for start in range(0, resamples, rows):
        yield random.integers(0, n_patients, size=(min(rows, resamples - start), n_patients))


@lru_cache(maxsize=8)
def _kept_blocks(n_patients: int, resamples: int, seed: int) -> list[NDArray[np.integer]]:
    smallest = np.min_scalar_type(n_patients)
    return [block.astype(smallest) for block in _blocks(n_patients, resamples, seed)]


def mean_with_interval(
    per_patient: ArrayLike, resamples: int = RESAMPLES, seed: int = SEED
) -> tuple[float, float, float]:
    """The mean and its 95% interval, from one value per patient in id order.

    One patient has no interval, and none has no mean: those are NaN.
    """
    values = np.asarray(per_patient, dtype=np.float64)
    if len(values) < 2:
        return float(values[0]) if len(values) else np.nan, np.nan, np.nan
    draw = _kept_blocks if len(values) * resamples <= _MOST_KEPT else _blocks
    blocks = draw(len(values), resamples, seed)
    means = np.concatenate([values.take(block).mean(axis=1) for block in blocks])
    low, high = np.percentile(means, [2.5, 97.5])
    return float(values.mean()), float(low), float(high)
