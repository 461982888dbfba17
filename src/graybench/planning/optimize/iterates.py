"""Proximal steps with momentum, each taken by sweeping over the voxels near a level.

A sweep solves its step only roughly, so the iterates jitter and their running average is the
answer. Every few steps a review evaluates that average, chooses the voxels worth sweeping, and
sets each beamlet's stiffness, the inverse of its step size.
"""

from collections.abc import Sequence
from math import log10

import numpy as np

from graybench.planning.optimize.deliverable import Limits
from graybench.planning.optimize.influence import Indices, Singles, Vector
from graybench.planning.optimize.objective import Objective
from graybench.planning.optimize.sweep import Visits, shuffle, sweep
from graybench.planning.optimize.terms import MAX_PRIORITY, SMOOTHNESS_WEIGHT, Term
from graybench.planning.optimize.tiles import Tiles

# The constants were fitted on tuning patients. A pair gives a value at priorities 1 and 1000.
STEPS_PER_REVIEW = 3
MOMENTUM = 0.72, 0.75
RAMP_STEPS = 5.0, 8.0  # momentum and the average's memory have reached a half by then
NEWEST_SHARE = 0.88, 0.3  # of the average
MARGIN_GY = 0.16, 0.4  # voxels this near to a penalty are swept
ENOUGH_VOXELS = 1500  # fewer cost less than a review, so the margin may as well widen
CAUTION = 0.07  # doses seldom change by more than this share of their bound
REVISITS_PER_VOXEL = 3.2, 20.0  # at most, of one that pulls
REVISITS_PER_IDLE_VISIT = 0.5, 1.25
LEAST_STIFFNESS = 2.4e-4, 4.2e-3
PULL_WEIGHT = 0.21, 0.25  # in a beamlet's stiffness
JITTER_WEIGHT = 0.11
ANNEALING_AGE = 40  # stiffness has doubled by then, so that jitter dies down
TRUST_IN_START = 0.009  # holds the factors on a start's slopes to 1

PARTS_PER_PUSH = 4  # parts of a sweep between two turns of the fluence limits


def _sharpness(terms: Sequence[Term]) -> float:
    """0 if the terms on single voxels have priority 1, and 1 if they have the highest."""
    floor, ceiling = (
        max([1e-3, *(term.priority for term in terms if term.term in ("uniform_dose", *names))])
        for names in (["min_dose"], ["max_dose", "dvh_max"])
    )
    return log10(floor**2 * ceiling) / log10(MAX_PRIORITY**3)


class Iterates:
    """The objective must have been evaluated at `start`."""

    def __init__(
        self,
        objective: Objective,
        tiles: Tiles,
        start: Vector,
        intensity: float,
        limits: Limits | None,
    ) -> None:
        self.objective, self.tiles, self.limits = objective, tiles, limits
        self.reviewed, self.intensity = start, intensity
        self._sharpness = _sharpness(objective.terms)
        self.n_steps = self.n_reviews = self.n_rises = 0
        # Age counts steps, discounted where the reference method would go about as far.
        self.age, self.curvature = 0.0, objective.flat_curvature()
        self.momentum, self.value = self.tuned(MOMENTUM), np.inf
        self.stiffness = np.zeros_like(start)
        self.is_swept = np.zeros(len(objective.slopes), bool)
        self.slopes = np.zeros(len(objective.slopes))
        self.pair_slopes = np.zeros(len(tiles.pairs), np.float32)
        # These are in tile order.
        self.fluence = self.centre = self.average = tiles.spread(start)
        self.force = tiles.zeros()  # the sum over rows of slope * row

    def guess_slopes(self, parts: list[tuple[Indices, Vector]], pulls: Vector) -> None:
        """Begin with the start's slopes, scaled term by term so that their pulls nearly cancel.

        That undoes a change of priorities since the start was optimal. `parts` are the slopes by
        term, and `pulls` their gradients and then that of smoothness.
        """
        products = np.einsum("aj,bj", pulls * self.reviewed, pulls)  # without BLAS and its threads
        trust = TRUST_IN_START * np.where(products.diagonal(), products.diagonal(), 1)
        factors = np.maximum(0, np.linalg.solve(products + np.diag(trust), trust))
        for factor, (rows, slopes) in zip(factors, parts, strict=False):
            self.slopes[rows] += factor * slopes
        first, second = self.fluence[self.tiles.pairs.T]
        self.pair_slopes[:] = factors[-1] * 2 * SMOOTHNESS_WEIGHT * (first - second)
        self.force = self.tiles.spread(np.einsum("a,aj", factors, pulls))

    def advance(self) -> tuple[Vector, float]:
        """Take the steps up to the next review. Returns the average and its value."""
        objective, review, near = self.objective, self.n_reviews, self._near_rows()
        self.is_swept[near] = True
        self.tiles.add(near)
        rows, responses = self.tiles.rows.take(near), np.zeros(len(near))
        visits = Visits(rows, objective.bits.take(near), self.slopes.take(near), responses)
        if review < 4 or review % 2 == 0:
            self._set_stiffness(near, visits.slopes)
        for _ in range(STEPS_PER_REVIEW):
            self._step(visits, n_voxels=len(near) - len(objective.means))
        self.slopes[near], self.n_reviews = visits.slopes, review + 1
        lead = self.curvature / np.exp(np.log(self.stiffness).mean())  # in the length of a step
        self.age += STEPS_PER_REVIEW * min(1.25, (lead / 4000) ** 0.3)
        return self._review()

    def _review(self) -> tuple[Vector, float]:
        average = self.tiles.gather(self.average)
        if self.limits:
            average = self.limits.project(average)
            self.average = self.tiles.spread(average)
        # A dose comes nearer to its bound if many beamlets move.
        moves, self.reviewed = np.abs(average - self.reviewed), average
        caution = CAUTION * (1 + self.n_rises / 2) * (1 + 8 * moves.mean() / (moves.max() or 1))
        before, self.value = self.value, self.objective.value(average, caution, self._project)
        if self.value > before:
            # A step was too rough, or missed a voxel: take finer ones, and watch more voxels.
            self.momentum *= 0.6
            self.n_rises = min(8, self.n_rises + 1)
        else:
            self.momentum = min(self.tuned(MOMENTUM), 1.1 * self.momentum)
        return average, self.value

    def tuned(self, pair: tuple[float, float], least_sharpness: float = 0) -> float:
        """A constant at this objective's priorities, from its values at 1 and 1000."""
        return float(pair[0] * (pair[1] / pair[0]) ** max(least_sharpness, self._sharpness))

    def _near_rows(self) -> Indices:
        """The voxels to sweep, and every mean."""
        n_voxels, margins_gy = self.objective.influence.n_voxels, self.objective.margins_gy
        margin_gy = self.tuned(MARGIN_GY) * (1 + 1.55 * 0.58**self.n_reviews + self.n_rises)
        pulls = self.slopes[:n_voxels] != 0
        for widening in (1, 2, 4, 8):
            voxels = np.flatnonzero(pulls | (margins_gy[:n_voxels] < widening * margin_gy))
            if len(voxels) >= ENOUGH_VOXELS:
                break
        if not self.n_reviews and not pulls.any():  # from a flat fluence, half will do
            voxels = voxels[::2]
        return np.concatenate([voxels, self.objective.means])

    def _project(self, fluence: Vector, rows: Indices, dose_gy: Vector) -> None:
        """What other solves have packed is not used, so that they cannot change the result."""
        is_swept = self.is_swept.take(rows)
        self.tiles.project(fluence, rows.compress(is_swept), dose_gy)
        self.objective.influence.project(fluence, rows.compress(~is_swept), dose_gy)

    def _set_stiffness(self, near: Indices, slopes: Vector) -> None:
        """The harder voxels pull at a beamlet, the shorter its steps. They lengthen gradually."""
        # Slopes that disagree with those of the average are jitter, which shorter steps damp.
        jitter = np.abs(slopes - self.objective.slopes[near]) * (1 if self.n_reviews else 0.06)
        weights = self.tuned(PULL_WEIGHT) * np.abs(slopes) + JITTER_WEIGHT * jitter
        pulling = np.flatnonzero(weights != 0)
        load = self.tiles.back_project(near[pulling], weights[pulling])
        wanted = self.tuned(LEAST_STIFFNESS, -1) + (load + 0.57 * load.mean()) / self.intensity
        annealing = 1 + (self.age / ANNEALING_AGE) ** 2 + self.n_rises / 3
        kept = 0.4 ** (1 if self.n_reviews <= 4 else 2)
        self.stiffness = np.maximum(kept * self.stiffness, annealing * wanted)
        self.steps = self.tiles.spread(1 / self.stiffness)
        self.tiled_stiffness = self.tiles.spread(self.stiffness)

    def _step(self, visits: Visits, n_voxels: int) -> None:
        moved = np.subtract(self.centre, self.force * self.steps, out=self.tiles.zeros())
        order = np.arange(n_voxels)
        shuffle(order, self.n_steps)  # neighbouring voxels have nearly the same row
        self._sweep(visits, order, n_voxels, 20, moved)
        # Where few voxels pull, more visits to those alone are cheap and remove most jitter.
        pulling = order.compress((visits.slopes != 0).take(order))
        n_revisits = self.n_rises * len(pulling) + min(
            self.tuned(REVISITS_PER_VOXEL) * len(pulling),
            self.tuned(REVISITS_PER_IDLE_VISIT) * (n_voxels - len(pulling)),
        )
        revisits = np.concatenate([pulling] * (1 + int(n_revisits) // max(1, len(pulling))))
        self._sweep(visits, revisits[: int(n_revisits)], n_voxels, 4, moved)

        self.force = (self.centre - moved) * self.tiled_stiffness
        fluence, ramp = np.maximum(moved, 0), 1 - 1 / (1 + self.n_steps / self.tuned(RAMP_STEPS))
        self.centre = fluence + min(self.momentum, ramp) * (fluence - self.fluence)
        memory = min(1 - self.tuned(NEWEST_SHARE), ramp)
        self.average = fluence + memory * (self.average - fluence)
        self.fluence, self.n_steps = fluence, self.n_steps + 1

    def _sweep(
        self, visits: Visits, order: Indices, n_voxels: int, n_parts: int, fluence: Singles
    ) -> None:
        tiles, means = self.tiles, np.arange(n_voxels, len(visits.rows))
        state = tiles.pairs, self.pair_slopes, self.steps, fluence
        table = self.objective.table
        if self.limits is None:
            return sweep(tiles.packed, table, visits, order, means, n_parts, *state)
        for some in np.array_split(order, n_parts // PARTS_PER_PUSH):
            sweep(tiles.packed, table, visits, some, means, PARTS_PER_PUSH, *state)
            fluence[tiles.slots] = self.limits.push(tiles.gather(fluence), 1 / self.stiffness)
