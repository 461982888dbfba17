"""Minimise an objective over non-negative fluences, by the method that the settings name.

The kernels are imported at the first solve, so that a job that never solves does not load numba.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from graybench.errors import InputError
from graybench.planning.cases.case import Case
from graybench.planning.dose.complexity import MAX_INTENSITY
from graybench.planning.optimize.settings import SolverSettings
from graybench.planning.optimize.terms import Term

if TYPE_CHECKING:
    from graybench.planning.optimize.influence import Influence
    from graybench.planning.optimize.tiles import Tiles

DEFAULT_SETTINGS = SolverSettings()
CACHED_SOLVES = 32
MAX_START_INTENSITY = 1e100  # its square must be finite


@dataclass(frozen=True, eq=False)
class Solution:
    """The arrays are read-only, since the solver's cache shares them."""

    fluence: NDArray[np.float64]
    dose_gy: NDArray[np.float64]  # per mask voxel
    objective_value: float
    iterations: int
    converged: bool
    complexity_rounds: int = 0
    cached: bool = False


class Solver:
    """Solves objectives on one case. A result never depends on the solves before it."""

    def __init__(self, case: Case, settings: SolverSettings = DEFAULT_SETTINGS) -> None:
        self.case = case
        self.settings = settings
        self._solved: dict[tuple[tuple[Term, ...], bytes], Solution] = {}

    def solve(self, terms: Sequence[Term], start: NDArray | None = None) -> Solution:
        """Terms name the case's unmerged structures. No `start` is the same as zero fluence."""
        n_beamlets = len(self.case.beamlets)
        start = np.zeros(n_beamlets) if start is None else np.array(start, dtype=np.float64)
        if start.shape != (n_beamlets,) or not np.all((start >= 0) & (start < MAX_START_INTENSITY)):
            raise InputError(f"start: must be {n_beamlets} finite, non-negative intensities")
        for term in terms:
            if term.structure not in self.case.structures:
                raise InputError(f"{self.case.case_id}: has no structure {term.structure!r}")
            if (term.term == "dvh_max") != (term.volume_fraction is not None):
                raise InputError("volume_fraction: dvh_max needs it, and no other term takes it")

        key = tuple(terms), start.tobytes()
        solution = self._solved.pop(key, None) or self._solve(terms, start)
        self._solved[key] = replace(solution, cached=True)
        if len(self._solved) > CACHED_SOLVES:
            del self._solved[next(iter(self._solved))]
        return solution

    @cached_property
    def _influence(self) -> "Influence":
        from graybench.planning.optimize.influence import Influence

        return Influence(self.case)

    @cached_property
    def _tiles(self) -> "Tiles":
        from graybench.planning.optimize.tiles import Tiles

        return Tiles(self._influence)

    def _dose_gy(self, fluence: NDArray[np.float64]) -> NDArray[np.float64]:
        """A start is usually an earlier result, whose dose would come out the same to the bit."""
        for solution in list(self._solved.values())[::-1]:
            if np.array_equal(solution.fluence, fluence):
                return solution.dose_gy
        return self._influence.dose_gy(fluence)

    def _solve(self, terms: Sequence[Term], start: NDArray[np.float64]) -> Solution:
        from graybench.planning.optimize.complexity_limit import limit_complexity
        from graybench.planning.optimize.deliverable import Limits
        from graybench.planning.optimize.fast import minimise_fast
        from graybench.planning.optimize.objective import Objective
        from graybench.planning.optimize.reference import curvature_bound, fista

        objective, settings, rounds = Objective(self._influence, terms), self.settings, 0
        limits = Limits(self.case.beamlets) if settings.deliverable else None
        if settings.method == "fast":
            descent = minimise_fast(objective, self._tiles, start, self._dose_gy, limits)
        else:
            cap = MAX_INTENSITY if settings.limit_complexity else inf
            bound = curvature_bound(objective)
            descent = fista(objective, start, bound, settings.max_iterations, cap, limits)
        if settings.limit_complexity:
            descent, rounds = limit_complexity(objective, descent)

        fluence, iterations, converged = descent
        value, dose_gy = objective.refresh(fluence)
        fluence.flags.writeable = dose_gy.flags.writeable = False
        return Solution(fluence, dose_gy, value, iterations, converged, rounds)
