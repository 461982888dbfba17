"""Project a fluence onto the deliverable ones: intensities and SPG within OpenKBP-Opt's limits.

SPG is convex, so the nearest deliverable fluence is unique. It is the one that minimises distance
plus, in each leaf row, a price times the row's drops, at the right prices: they add up to the same
total in every beam, only a beam's largest rows have one, and SPG ends at its limit. For given
prices a row is solved exactly in linear time, and Newton's method finds the prices.
"""

import numpy as np
from numpy.typing import NDArray

from graybench.jit import kernel
from graybench.planning.dose.complexity import MAX_INTENSITY, MAX_SPG, fluence_maps, largest_scale
from graybench.planning.optimize.influence import Indices, Vector

_MAX_NEWTON_STEPS = 40
_NEWTON_STEPS_PER_PUSH = 2  # prices change little from one push to the next
_RELATIVE_TOLERANCE = 1e-6


class Limits:
    """One solve's projections. Each starts from the prices of the one before."""

    def __init__(self, beamlets: NDArray[np.int32]) -> None:
        self._beamlets = beamlets
        self._numbers = fluence_maps(beamlets, np.arange(len(beamlets)), fill=-1)
        self._prices, self._push_prices = np.zeros((2, *self._numbers.shape[:2]))
        self._force = np.zeros(len(beamlets))

    def project(self, fluence: Vector) -> Vector:
        """The nearest deliverable fluence. It keeps the limits exactly, rounding included."""
        nearest, steps = np.empty(len(fluence)), np.ones(len(fluence))
        _project(self._numbers, np.array(fluence), steps, self._prices, _MAX_NEWTON_STEPS, nearest)
        np.maximum(nearest, 0, out=nearest)
        return min(1.0, largest_scale(self._beamlets, nearest)) * nearest

    def push(self, fluence: Vector, steps: Vector) -> Vector:
        """The limits' turn in a dual sweep: take back their last push on `fluence`, and push anew.

        Negative entries stay, as the sweep itself reads only the positive part.
        """
        free, pushed = fluence + steps * self._force, np.empty(len(fluence))
        _project(self._numbers, free, steps, self._push_prices, _NEWTON_STEPS_PER_PUSH, pushed)
        self._force = (free - pushed) / steps
        return pushed


@kernel(error_model="numpy")
def _flatten_run(
    run: Indices, free: Vector, steps: Vector, price: float, out: Vector, work: Vector
) -> None:
    """Minimise sum((out - free)^2 / (2 steps)) + price * drops along beamlets that end in a 0.

    Dynamic programming: the least cost so far, as a function of the next intensity, has a
    piecewise linear derivative between -price and 0. Its knots are kept in a two-ended queue.
    """
    knots, bends, lows, highs = work[0], work[1], work[2], work[3]
    first, last = len(run), len(run) - 1
    for i, beamlet in enumerate(run):
        weight = 1 / steps[beamlet]
        slope, intercept = weight, -weight * free[beamlet] - (price if i else 0.0)
        while first <= last and slope * knots[first] + intercept < -price:
            slope, intercept = slope + bends[first], intercept - bends[first] * knots[first]
            first += 1
        first -= 1
        lows[i] = knots[first] = (-price - intercept) / slope
        bends[first] = slope

        slope, intercept = weight, -weight * free[beamlet]
        while first < last and slope * knots[last] + intercept > 0:
            slope, intercept = slope - bends[last], intercept + bends[last] * knots[last]
            last -= 1
        last += 1
        highs[i] = knots[last] = -intercept / slope
        bends[last] = -slope

    intensity = 0.0
    for i in range(len(run) - 1, -1, -1):
        out[run[i]] = intensity = min(max(intensity, lows[i]), highs[i])


@kernel(error_model="numpy")
def _flatten_row(
    row: Indices, free: Vector, steps: Vector, price: float, out: Vector, work: Vector
) -> tuple[float, float]:
    """Returns the row's sum of drops, and how fast that falls as the price rises."""
    start = 0
    for column, beamlet in enumerate(row):
        if beamlet < 0:
            if price and start < column:
                _flatten_run(row[start:column], free, steps, price, out, work)
            start = column + 1
        elif not price:
            out[beamlet] = free[beamlet]

    drops, response = 0.0, 0.0
    level, plateau_weight, rose = 0.0, 0.0, False
    for beamlet in row:
        intensity = 0.0
        if beamlet >= 0:
            out[beamlet] = min(out[beamlet], MAX_INTENSITY)
            intensity = max(out[beamlet], 0.0)
        if intensity != level:
            if level and rose != (intensity > level):  # only peaks and valleys move with the price
                response += 1 / plateau_weight
            drops += max(level - intensity, 0.0)
            level, plateau_weight, rose = intensity, 0.0, intensity > level
        if beamlet >= 0:
            plateau_weight += 1 / steps[beamlet]
    return drops, response


@kernel(error_model="numpy")
def _beam_ceiling(unpriced: Vector, responses: Vector, total: float) -> tuple[float, float]:
    """The sum of drops that prices of this total hold a beam's rows to, and how fast it falls."""
    ceiling, rate, n_before = 0.0, 0.0, len(unpriced) + 1
    while True:
        n_above, spent, softness = 0, 0.0, 0.0
        for row in range(len(unpriced)):
            if unpriced[row] > 0 and unpriced[row] >= ceiling:
                n_above += 1
                spent += unpriced[row] / responses[row]
                softness += 1 / responses[row]
        if n_above >= n_before or spent <= total:
            return ceiling, rate
        ceiling, rate, n_before = (spent - total) / softness, 1 / softness, n_above


@kernel(error_model="numpy")
def _reprice(drops: Vector, responses: Vector, prices: Vector) -> float:
    """Set the prices that would be right if drops were linear in them.

    Returns the largest change that this should bring to a row's drops.
    """
    unpriced, ceilings, total = drops + responses * prices, np.zeros(len(prices)), 0.0
    for _ in range(_MAX_NEWTON_STEPS):
        excess, rate = -MAX_SPG, 0.0
        for beam in range(len(prices)):
            ceilings[beam], beam_rate = _beam_ceiling(unpriced[beam], responses[beam], total)
            excess, rate = excess + ceilings[beam], rate + beam_rate
        if excess <= 1e-9:
            break
        total += excess / rate
    change = 0.0
    for beam in range(len(prices)):
        for row in range(prices.shape[1]):
            price = max(0.0, unpriced[beam, row] - ceilings[beam]) / responses[beam, row]
            price = price if total else 0.0
            change = max(change, abs(price - prices[beam, row]) * responses[beam, row])
            prices[beam, row] = price
    return change


@kernel(error_model="numpy")
def _project(
    numbers: Indices, free: Vector, steps: Vector, prices: Vector, max_steps: int, out: Vector
) -> None:
    drops, responses = np.empty_like(prices), np.empty_like(prices)
    work = np.empty((4, 2 * numbers.shape[2]))
    least_response = steps.min() / numbers.shape[2]  # a flat row's; an empty one would have none
    for _ in range(max_steps):
        for beam in range(len(prices)):
            for row in range(prices.shape[1]):
                drops[beam, row], response = _flatten_row(
                    numbers[beam, row], free, steps, prices[beam, row], out, work
                )
                responses[beam, row] = max(response, least_response)
        if _reprice(drops, responses, prices) <= _RELATIVE_TOLERANCE * MAX_SPG:
            return
