"""The value and gradient of an objective, from only those voxels that can be near a level."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from graybench.errors import InputError
from graybench.jit import kernel
from graybench.planning.optimize.influence import Indices, Influence, Vector
from graybench.planning.optimize.terms import SMOOTHNESS_WEIGHT, Term

MAX_TERMS = 64  # one bit each
NEGLIGIBLE_VALUE = 1e-8
FAR_GY = 1e100
RAISING = ("min_dose", "uniform_dose")

DoseOf = Callable[[Vector], Vector]  # as Influence.dose_gy
Project = Callable[[Vector, Indices, Vector], None]  # as Influence.project


class Descent(NamedTuple):
    """Where a method ended."""

    fluence: Vector
    iterations: int
    converged: bool


class Objective:
    """Remembers each row's last dose, and recomputes it only once it could have reached a level.

    Influence is non-negative, so a row's dose changes by at most its open-field dose times the
    largest change of any beamlet. Values are therefore exact.
    """

    def __init__(self, influence: Influence, terms: Sequence[Term]) -> None:
        if len(terms) > MAX_TERMS:
            raise InputError(f"an objective has at most {MAX_TERMS} terms, not {len(terms)}")
        structures = influence.case.structures
        self.influence = influence
        self.terms = [t for t in terms if t.priority and structures[t.structure].n_voxels]
        self.raising_terms = [t for t in self.terms if t.term in RAISING]

        per_row = np.zeros((5, influence.n_rows))  # the allocator reuses one large block
        self.bits = per_row[0].view(np.uint64)  # per row: the terms that apply to it
        # Per term, by ascending level: that, and the penalty's curvature below and above it.
        self.table = np.zeros((len(self.terms), 3))
        self._outside_value = 0.0
        self._volume_terms = []
        self.exempt_scale = 1.0  # on the volume fraction of every dvh_max term
        for index, term in enumerate(sorted(self.terms, key=lambda t: t.level)):
            structure, bit = structures[term.structure], np.uint64(1 << index)
            is_mean = term.term == "mean_dose"
            curvature = 2 * term.priority / (1 if is_mean else structure.n_voxels)
            below = curvature * (term.term in RAISING)
            self.table[index] = term.level, below, curvature * (term.term != "min_dose")
            _set_bit(self.bits, influence.rows_of(term.structure, is_mean), bit)
            self._outside_value += structure.n_outside * below / 2 * term.level**2
            if term.term == "dvh_max":
                self._volume_terms.append((bit, structure, term.volume_fraction or 0))
        self.means = influence.n_voxels + np.flatnonzero(self.bits[influence.n_voxels :])

        # As of the last evaluation.
        self.dose_gy = per_row[1]
        self.slopes = per_row[2]  # of the penalties, by dose
        self.margins_gy = per_row[3]  # to a penalty; negative within one
        self.smoothness_gradient = np.zeros(influence.n_beamlets)
        self._fluence = np.zeros(influence.n_beamlets)
        self._exact: tuple[float, Vector] | None = None
        self._travelled = 0.0  # the sum, over evaluations, of the largest change of a beamlet
        self._safe_until = per_row[4]  # per row, in distance travelled

    def value(self, fluence: Vector, caution: float = 1.0, project: Project | None = None) -> float:
        """A `caution` under 1 bets that no dose has changed by more than that share of its bound.

        The value may then be too low, and so may later ones until `refresh` is called.
        """
        self._travelled += caution * np.abs(fluence - self._fluence).max()
        rows = np.flatnonzero(self._safe_until <= self._travelled)
        (project or self.influence.project)(fluence, rows, self.dose_gy)
        return self._evaluate(fluence, rows)

    def value_at_dose(self, fluence: Vector, dose_gy: Vector) -> float:
        """The value, given the fluence's dose in every voxel."""
        self.dose_gy[: len(dose_gy)], self._travelled = dose_gy, 0.0
        self.influence.project(fluence, self.means, self.dose_gy)
        return self._evaluate(fluence, self.influence.all_rows)

    def refresh(self, fluence: Vector, dose_of: DoseOf | None = None) -> tuple[float, Vector]:
        """The exact value, and the dose of every voxel."""
        if self._exact is None or fluence is not self._fluence:
            dose_gy = (dose_of or self.influence.dose_gy)(fluence)
            self._exact = self.value_at_dose(fluence, dose_gy), dose_gy
        return self._exact

    def value_and_gradient(self, fluence: Vector) -> tuple[float, Vector]:
        value = self.value(fluence)
        penalised = np.flatnonzero(self.slopes != 0)
        gradient = self.influence.back_project(penalised, self.slopes[penalised])
        return value, gradient + self.smoothness_gradient

    def flat_curvature(self) -> float:
        """A quick, low estimate of the reference method's bound: that along a flat fluence."""
        total = sum(t.priority * self.influence.mean_square_gy2(t.structure) for t in self.terms)
        return 16 * SMOOTHNESS_WEIGHT + 2 * total / self.influence.n_beamlets

    def slopes_by_term(self) -> list[tuple[Indices, Vector]]:
        """For each term that has a penalty: its rows, and its own part of their slopes."""
        penalised, parts = np.flatnonzero(self.margins_gy < 0), []
        bits, dose_gy = self.bits[penalised], self.dose_gy[penalised]
        for index, (level_gy, below, above) in enumerate(self.table):
            applies = bits & np.uint64(1 << index) != 0
            if not (below and above):
                applies &= dose_gy < level_gy if below else dose_gy > level_gy
            if len(own := np.flatnonzero(applies)):
                parts.append((penalised[own], max(below, above) * (dose_gy[own] - level_gy)))
        return parts

    def _evaluate(self, fluence: Vector, rows: Indices) -> float:
        exempt = self._exempt_hottest_voxels()
        value = self._outside_value + _penalise(
            self.table,
            self.bits,
            rows,
            self.dose_gy,
            self.influence.open_field_gy,
            self._travelled,
            self.slopes,
            self.margins_gy,
            self._safe_until,
        )
        for hottest in exempt:
            self._safe_until[hottest] = 0  # any move may change which are the hottest
        roughness, gradient = self.influence.roughness(fluence)
        self._fluence, self.smoothness_gradient = fluence, SMOOTHNESS_WEIGHT * gradient
        self._exact = None
        return value + SMOOTHNESS_WEIGHT * roughness

    def _exempt_hottest_voxels(self) -> list[NDArray[np.int32]]:
        """A dvh_max term is a max_dose term on the voxels up to its quantile."""
        exempt = []
        for bit, structure, fraction in self._volume_terms:
            dose_gy = self.dose_gy[structure.rows]
            held = max(0, 1 - self.exempt_scale * fraction)
            quantile_gy = np.quantile(np.append(dose_gy, np.zeros(structure.n_outside)), held)
            exempt.append(structure.rows[dose_gy > quantile_gy])
            self.bits[structure.rows] |= bit
            self.bits[exempt[-1]] ^= bit
        return exempt


@kernel(error_model="numpy")
def _penalise(
    table: Vector,
    bits: NDArray[np.uint64],
    rows: Indices,
    dose_gy: Vector,
    open_field_gy: Vector,
    travelled: float,
    slopes: Vector,
    margins_gy: Vector,
    safe_until: Vector,
) -> float:
    total = 0.0
    for row in rows:
        i = np.uint64(row)
        value, slope, margin_gy, remaining = 0.0, 0.0, FAR_GY, bits[i]
        while remaining:
            term = trailing_zeros(remaining)
            remaining &= remaining - np.uint64(1)
            excess_gy, below, above = dose_gy[i] - table[term, 0], table[term, 1], table[term, 2]
            pull = below * min(excess_gy, 0.0) + above * max(excess_gy, 0.0)
            value, slope = value + pull * excess_gy, slope + pull
            margin_gy = min(margin_gy, excess_gy if below else FAR_GY)
            margin_gy = min(margin_gy, -excess_gy if above else FAR_GY)
        total, slopes[i], margins_gy[i] = total + value / 2, slope, margin_gy
        safe_until[i] = travelled + margin_gy / open_field_gy[i] if margin_gy > 0 else 0
    return total


@kernel()
def _set_bit(bits: NDArray[np.uint64], rows: Indices, bit: np.uint64) -> None:
    for i in rows:
        bits[i] |= bit
