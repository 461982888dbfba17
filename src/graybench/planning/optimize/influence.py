"""A case's matrix and beamlet layout, and exact products with some of its rows."""

from collections.abc import Callable
from functools import cached_property
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from graybench.jit import kernel
from graybench.planning.cases.case import Case
from graybench.planning.dose.complexity import fluence_maps
from graybench.planning.optimize.rows import prefetch

MAX_POWER_ITERATIONS = 50
USUAL_ENTRIES = 160  # in a row
LOOK_AHEAD = 4  # rows between a prefetch and its use

Vector = NDArray[np.float64]
Singles = NDArray[np.float32]
Indices = NDArray[np.int64]
Csr = tuple[NDArray[np.floating], NDArray[np.uint32], Indices]  # values, columns, row starts


def dot(a: Vector, b: Vector) -> float:
    """Unlike BLAS, this adds in the same order whatever the number of threads."""
    return float((a * b).sum())


def as_csr(values: NDArray[np.floating], columns: NDArray, starts: NDArray) -> Csr:
    """One set of types, so that each kernel compiles once. Unsigned indices are the faster."""
    values, columns = values.view(), columns.astype(np.int32, copy=False).view(np.uint32)
    values.flags.writeable = columns.flags.writeable = False  # as a memory-mapped matrix is
    return values, columns, starts.astype(np.int64)


class Influence:
    """Its rows are the mask's voxels, and after them one for each structure's mean dose."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.n_voxels, self.n_beamlets = case.influence.shape
        self.names = list(case.structures)
        self.n_rows = self.n_voxels + len(self.names)
        self.all_rows = np.arange(self.n_rows)
        self.csr = as_csr(case.influence.data, case.influence.indices, case.influence.indptr)
        self.neighbours = _neighbour_pairs(case.beamlets)
        self._mean_rows: dict[int, Vector] = {}
        self._squared_norms: dict[str, float] = {}
        self._mean_squares: dict[str, float] = {}

    @cached_property
    def open_field_gy(self) -> Vector:
        """Each row's dose when every beamlet has intensity 1."""
        dose_gy = np.zeros(self.n_rows)
        _add_up_rows(self.csr, dose_gy)
        for row, structure in enumerate(self.case.structures.values(), self.n_voxels):
            dose_gy[row] = dose_gy[structure.rows].sum() / max(1, structure.n_voxels)
        return dose_gy

    def mean_square_gy2(self, name: str) -> float:
        """The mean of the squared open-field doses of a structure's voxels."""
        if name not in self._mean_squares:
            dose_gy = self.open_field_gy[self.rows_of(name)]
            self._mean_squares[name] = dot(dose_gy, dose_gy) / self.case.structures[name].n_voxels
        return self._mean_squares[name]

    def rows_of(self, name: str, mean: bool = False) -> Indices:
        """A structure's voxels, or the one row of their mean."""
        if mean:
            return np.array([self.n_voxels + self.names.index(name)])
        return self.case.structures[name].rows.astype(np.int64)

    def dose_gy(self, fluence: Vector) -> Vector:
        """Gy per mask voxel."""
        dose_gy = np.empty(self.n_voxels)
        self.project(fluence, self.all_rows[: self.n_voxels], dose_gy)
        return dose_gy

    def project(self, fluence: Vector, rows: Indices, dose_gy: Vector) -> None:
        """Recompute the given rows of `dose_gy`. Here and below, rows are in ascending order."""
        n_voxels = np.searchsorted(rows, self.n_voxels)
        _project(self.csr, rows[:n_voxels], np.array(fluence), dose_gy)
        for row in rows[n_voxels:]:
            dose_gy[row] = dot(self.mean_row(row), fluence)

    def back_project(self, rows: Indices, weights: Vector) -> Vector:
        """The weighted sum of the given rows."""
        n_voxels, total = np.searchsorted(rows, self.n_voxels), np.zeros(self.n_beamlets)
        _back_project(self.csr, rows[:n_voxels], weights, total)
        for row, weight in zip(rows[n_voxels:], weights[n_voxels:], strict=True):
            total += weight * self.mean_row(row)
        return total

    def mean_row(self, row: int) -> Vector:
        """A structure's mean dose per unit intensity of each beamlet."""
        if row not in self._mean_rows:
            name = self.names[row - self.n_voxels]
            voxels, size = self.rows_of(name), self.case.structures[name].n_voxels
            self._mean_rows[row] = self.back_project(voxels, np.ones(len(voxels))) / size
        return self._mean_rows[row]

    def squared_norm(self, name: str) -> float:
        """The square of the largest singular value of a structure's rows."""
        voxels, dose_gy = self.rows_of(name), np.zeros(self.n_voxels)

        def multiply(vector: Vector) -> Vector:
            self.project(vector, voxels, dose_gy)
            return self.back_project(voxels, dose_gy[voxels])

        if name not in self._squared_norms:
            self._squared_norms[name] = self._largest_eigenvalue(multiply)
        return self._squared_norms[name]

    @cached_property
    def roughness_curvature(self) -> float:
        """The largest second derivative of `roughness` in any direction."""
        return self._largest_eigenvalue(lambda vector: self.roughness(vector)[1])

    def roughness(self, fluence: Vector) -> tuple[float, Vector]:
        """The sum of squared differences between neighbouring beamlets, and its gradient."""
        gradient = np.zeros(self.n_beamlets)
        return _roughness(self.neighbours, fluence, gradient), gradient

    def _largest_eigenvalue(self, multiply: Callable[[Vector], Vector]) -> float:
        vector = np.random.default_rng(0).standard_normal(self.n_beamlets)
        length, estimate = sqrt(dot(vector, vector)), 0.0
        for _ in range(MAX_POWER_ITERATIONS):
            vector = multiply(vector / length)
            length = sqrt(dot(vector, vector))
            if abs(length - estimate) <= 1e-6 * length or not length:
                break
            estimate = length
        return length


def _neighbour_pairs(beamlets: NDArray[np.int32]) -> NDArray[np.uint32]:
    """Beamlets adjacent by row or column, ordered so that successive pairs share no beamlet."""
    numbers = fluence_maps(beamlets, np.arange(len(beamlets)), fill=-1)
    pairs = np.concatenate(
        [
            np.stack([maps[:, parity:-1:2], maps[:, parity + 1 :: 2]], axis=-1).reshape(-1, 2)
            for maps in (numbers, numbers.swapaxes(1, 2))
            for parity in (0, 1)
        ]
    )
    return pairs[(pairs >= 0).all(axis=1)].astype(np.uint32)


@kernel(fastmath={"reassoc"})
def _add_up_rows(matrix: Csr, totals: Vector) -> None:
    values, _, starts = matrix
    for row in range(len(starts) - 1):
        total = 0.0
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total += values[entry]
        totals[row] = total


@kernel(inline="always")
def entries(matrix: Csr, voxels: Indices, k: int) -> range:
    """Where the kth voxel's row is stored. A later one is fetched meanwhile."""
    values, columns, starts = matrix
    later = voxels[min(k + LOOK_AHEAD, len(voxels) - 1)]
    length = USUAL_ENTRIES * (len(voxels) < len(starts) - 1)  # a pass over all needs no help
    prefetch(values, starts[later], length)
    prefetch(columns, starts[later], length)
    return range(np.uint64(starts[voxels[k]]), np.uint64(starts[voxels[k] + 1]))


@kernel(fastmath={"reassoc", "contract"})
def _project(matrix: Csr, voxels: Indices, fluence: Vector, dose_gy: Vector) -> None:
    values, columns, _ = matrix
    for k in range(len(voxels)):
        total = 0.0
        for entry in entries(matrix, voxels, k):
            total += values[entry] * fluence[columns[entry]]
        dose_gy[voxels[k]] = total


@kernel()
def _back_project(matrix: Csr, voxels: Indices, weights: Vector, total: Vector) -> None:
    values, columns, _ = matrix
    for k in range(len(voxels)):
        weight = weights[k]
        for entry in entries(matrix, voxels, k):
            total[columns[entry]] += weight * values[entry]


@kernel()
def _roughness(neighbours: NDArray[np.uint32], fluence: Vector, gradient: Vector) -> float:
    total = 0.0
    for pair in range(len(neighbours)):
        first, second = neighbours[pair, 0], neighbours[pair, 1]
        difference = fluence[first] - fluence[second]
        total += difference * difference
        gradient[first] += 2 * difference
        gradient[second] -= 2 * difference
    return total
