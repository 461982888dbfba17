"""One pass of dual coordinate ascent: row by row, push the fluence as far as its penalty asks.

The pass works on the proximal problem

    minimise over x >= 0:  objective(x) + sum over beamlets of (x - centre)^2 / (2 step).

Voxels, mean doses and differences of neighbouring beamlets are all rows with a convex penalty.
The solution is the positive part of `centre - step * (sum over rows of slope * row)`, a row's slope
being its penalty's derivative there. `fluence` holds that expression, and a visit sets one slope
to its best value given the others. A visit is exact, so a high priority needs no smaller steps.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from graybench.jit import kernel
from graybench.planning.optimize.influence import LOOK_AHEAD, Indices, Singles, Vector
from graybench.planning.optimize.rows import (
    add_row,
    prefetch,
    row_times_positive_part,
    squared_row_times,
)
from graybench.planning.optimize.terms import SMOOTHNESS_WEIGHT
from graybench.planning.optimize.tiles import Packed, prefetch_row

PARTS_PER_PAIR_VISIT = 10


class Visits(NamedTuple):
    """The rows to sweep: voxels, and after them the means."""

    rows: NDArray  # PACKED_ROW
    bits: NDArray[np.uint64]  # the terms that apply
    slopes: Vector
    responses: Vector  # the Gy that a row loses per unit of slope; 0 for not yet computed


@kernel()
def shuffle(order: Indices, seed: int) -> None:
    """Fisher and Yates's shuffle, on a linear congruential generator. NumPy's is far slower."""
    state, half = np.uint64(seed), np.uint64(32)
    for k in range(len(order) - 1, 0, -1):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        other = (state >> half) * np.uint64(k + 1) >> half
        order[k], order[other] = order[other], order[k]


@kernel()
def sweep(
    packed: Packed,
    table: Vector,
    visits: Visits,
    voxels: Indices,
    means: Indices,
    n_parts: int,
    pairs: NDArray[np.uint32],
    pair_slopes: Singles,
    steps: Singles,
    fluence: Singles,
) -> None:
    """Visit `voxels` in order, and `means` after each part of them, as every voxel moves those."""
    for part in range(n_parts):
        if part % PARTS_PER_PAIR_VISIT == 0:
            _visit_pairs(pairs, pair_slopes, steps, fluence)
        some = voxels[part * len(voxels) // n_parts : (part + 1) * len(voxels) // n_parts]
        _visit_rows(packed, table, visits, some, steps, fluence)
        _visit_rows(packed, table, visits, means, steps, fluence)


@kernel(error_model="numpy")
def _visit_rows(
    packed: Packed, table: Vector, visits: Visits, order: Indices, steps: Singles, fluence: Singles
) -> None:
    values, places = packed
    rows, bits, slopes, responses = visits
    for k in range(len(order)):
        prefetch_row(packed, rows[order[min(k + LOOK_AHEAD, len(order) - 1)]])
        later = order[min(k + 3 * LOOK_AHEAD, len(order) - 1)]
        prefetch(rows, later, 1)
        prefetch(bits, later, 1)
        prefetch(slopes, later, 1)
        prefetch(responses, later, 1)
        i = np.uint64(order[k])
        first, end, unit_gy = rows[i]["first"], rows[i]["end"], rows[i]["unit_gy"]
        dose_gy = unit_gy * row_times_positive_part(values, places, first, end, fluence)
        if responses[i] == 0:
            responses[i] = unit_gy**2 * squared_row_times(values, places, first, end, steps)
        slope = _balanced_slope(table, bits[i], dose_gy + responses[i] * slopes[i], responses[i])
        if slope != slopes[i]:
            add_row(values, places, first, end, unit_gy * (slopes[i] - slope), steps, fluence)
            slopes[i] = slope


@kernel(error_model="numpy", inline="always")
def _balanced_slope(table: Vector, bits: np.uint64, free_gy: float, response: float) -> float:
    """The penalty's slope at the dose free_gy - response * slope.

    Between two levels the slope is curvature * dose - offset. This goes up through the levels.
    """
    curvature, offset, remaining = 0.0, 0.0, bits
    while remaining:
        term = trailing_zeros(remaining)
        remaining &= remaining - np.uint64(1)
        curvature, offset = curvature + table[term, 1], offset + table[term, 1] * table[term, 0]
    rounding, chosen_curvature, chosen_offset = 1e-14 * curvature, curvature, offset
    while bits:
        term = trailing_zeros(bits)
        bits &= bits - np.uint64(1)
        level_gy, change = table[term, 0], table[term, 2] - table[term, 1]
        is_above = free_gy > level_gy + response * (curvature * level_gy - offset)
        curvature, offset = curvature + change, offset + change * level_gy
        chosen_curvature = curvature if is_above else chosen_curvature
        chosen_offset = offset if is_above else chosen_offset
    slope = (chosen_curvature * free_gy - chosen_offset) / (1 + response * chosen_curvature)
    return slope if chosen_curvature > rounding else 0.0


@kernel(error_model="numpy")
def _visit_pairs(pairs: NDArray, slopes: Singles, steps: Singles, fluence: Singles) -> None:
    zero, compliance = np.float32(0), np.float32(1 / (2 * SMOOTHNESS_WEIGHT))
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        difference = max(fluence[a], zero) - max(fluence[b], zero)
        change = (difference - compliance * slopes[pair]) / (compliance + steps[a] + steps[b])
        slopes[pair] += change
        fluence[a] -= change * steps[a]
        fluence[b] += change * steps[b]
