"""A compact copy of the rows that the fast method visits, made as they are first needed.

The beamlets that reach a voxel form a small patch in each beam. So beamlets are grouped into square
tiles, and a row is the list of the tiles that it touches, with 16-bit values. Vectors over beamlets
are float32 and in tile order, where one instruction handles a tile.
"""

import threading

import numpy as np
from numpy.typing import NDArray

from graybench.jit import kernel
from graybench.planning.optimize.influence import (
    LOOK_AHEAD,
    Csr,
    Indices,
    Influence,
    Singles,
    Vector,
    as_csr,
    entries,
)
from graybench.planning.optimize.rows import (
    CACHE_LINE_BYTES,
    LANES,
    TILES_PER_TURN,
    add_row,
    move_into_row,
    prefetch,
    row_times_positive_part,
)

USUAL_TILES = 32  # in a row
SIDE = 4  # of a tile, in beamlets
LARGEST_VALUE = 2**16 - 1
# A row's span among the packed tiles, and the Gy per unit intensity that a value of 1 stands for.
PACKED_ROW = np.dtype([("first", np.uint32), ("end", np.uint32), ("unit_gy", np.float64)])

Packed = tuple[NDArray[np.uint16], NDArray[np.uint32]]  # values, and each tile's place in a vector

_packing = threading.Lock()  # threads may share a solver


def _aligned_zeros(size: int, dtype: type) -> NDArray:
    n_bytes = size * np.dtype(dtype).itemsize
    memory = np.zeros(n_bytes + CACHE_LINE_BYTES, np.uint8)
    return memory[-memory.__array_interface__["data"][0] % CACHE_LINE_BYTES :][:n_bytes].view(dtype)


class Tiles:
    def __init__(self, influence: Influence) -> None:
        self.influence = influence
        beam, row, column = (influence.case.beamlets - influence.case.beamlets.min(axis=0)).T
        corners = beam, row // SIDE, column // SIDE
        numbers = np.ravel_multi_index(corners, [axis.max() + 1 for axis in corners])
        used, tile = np.unique(numbers, return_inverse=True)
        self.size = LANES * len(used)
        self.slots = LANES * tile + SIDE * (row % SIDE) + column % SIDE  # of each beamlet
        self.pairs = self.slots[influence.neighbours].astype(np.uint32)

        self.rows = np.zeros(influence.n_rows, PACKED_ROW)
        self._is_packed = np.zeros(influence.n_rows, bool)
        self._n_tiles, self._ones = 0, self.spread(1)
        self.packed: Packed = np.zeros(0, np.uint16), np.zeros(0, np.uint32)

    def zeros(self) -> Singles:
        return _aligned_zeros(self.size, np.float32)

    def spread(self, vector: Vector | float) -> Singles:
        """A vector over beamlets in tile order, with 0 where a tile has no beamlet."""
        tiled = self.zeros()
        tiled[self.slots] = vector
        return tiled

    def gather(self, tiled: Singles) -> Vector:
        return tiled.take(self.slots).astype(np.float64)

    def add(self, rows: Indices) -> None:
        """Pack those of the rows, which ascend, that are not yet packed."""
        with _packing:
            influence, new = self.influence, rows.compress(~self._is_packed.take(rows))
            n_voxels = np.searchsorted(new, influence.n_voxels)
            if n_voxels:
                self.rows.put(new[:n_voxels], self._pack(influence.csr, new[:n_voxels]))
            for row in new[n_voxels:]:
                mean = influence.mean_row(row).astype(influence.csr[0].dtype)
                columns = np.flatnonzero(mean)
                matrix = as_csr(mean[columns], columns, np.array([0, len(columns)]))
                self.rows.put(row, self._pack(matrix, np.array([0])))
            self._is_packed[new] = True

    def project(self, fluence: Vector, rows: Indices, dose_gy: Vector) -> None:
        """As Influence.project, to about 0.001 Gy, for packed rows and a non-negative fluence."""
        _project(self.packed, self.rows, rows, self.spread(fluence), dose_gy)

    def back_project(self, rows: Indices, weights: Vector) -> Vector:
        self.add(rows)
        total = self.zeros()
        _back_project(self.packed, self.rows, rows, weights, self._ones, total)
        return self.gather(total)

    def _pack(self, matrix: Csr, rows: Indices) -> NDArray:
        # At worst each entry has a tile to itself. Pages that are never written cost no memory.
        lengths = np.minimum(matrix[2][rows + 1] - matrix[2][rows], self.size // LANES)
        used, needed = self._n_tiles, self._n_tiles + (lengths + TILES_PER_TURN).sum()
        if needed > len(self.packed[1]):
            values = _aligned_zeros(2 * needed * LANES, np.uint16)
            places = np.zeros(2 * needed, np.uint32)
            values[: used * LANES] = self.packed[0][: used * LANES]
            places[:used] = self.packed[1][:used]
            self.packed = values, places
        found, slots = np.empty(len(rows), PACKED_ROW), self.slots.astype(np.uint32)
        marks = np.zeros(self.size // LANES, np.uint64)
        end = _pack(matrix, rows, slots, marks, self.zeros(), self.packed, used, found)
        self._n_tiles = int(end)
        return found


@kernel(error_model="numpy", fastmath={"nnan", "nsz"})
def _pack(
    matrix: Csr,
    rows: Indices,
    slots: NDArray[np.uint32],
    marks: NDArray[np.uint64],
    dense: Singles,
    packed: Packed,
    n_tiles: int,
    found: NDArray,
) -> np.int64:
    """Append the rows, and return the number of tiles. No branch here depends on an entry."""
    values, columns, _ = matrix
    packed_values, places = packed
    lanes, end = np.uint64(LANES), np.uint64(n_tiles)
    for k in range(len(rows)):
        row, first, largest = entries(matrix, rows, k), end, np.float32(1e-30)
        for entry in row:
            slot, value = slots[columns[entry]], np.float32(values[entry])
            dense[slot], marks[slot // lanes], largest = value, entry, max(largest, value)
        for entry in row:  # a tile is listed at its last entry
            tile = slots[columns[entry]] // lanes
            places[end] = tile * lanes
            end += np.uint64(marks[tile] == entry)
        units_per_gy = np.float32(LARGEST_VALUE) / largest
        places[end] = 0  # any tile will do for padding: it is empty by the time it is moved
        end += end % np.uint64(TILES_PER_TURN)
        move_into_row(packed_values, places, first, end, units_per_gy, dense)
        found[k]["first"], found[k]["end"], found[k]["unit_gy"] = first, end, 1 / units_per_gy
    return np.int64(end)


@kernel(inline="always")
def prefetch_row(packed: Packed, row: np.void) -> None:
    """A fixed length, a usual row's, is quicker than a loop to the row's own end."""
    first = np.int64(row["first"])
    prefetch(packed[0], LANES * first, LANES * USUAL_TILES)
    prefetch(packed[1], first, USUAL_TILES + LANES)


@kernel()
def _project(
    packed: Packed, table: NDArray, rows: Indices, fluence: Singles, dose_gy: Vector
) -> None:
    for k in range(len(rows)):
        prefetch_row(packed, table[rows[min(k + LOOK_AHEAD, len(rows) - 1)]])
        row = table[rows[k]]
        total = row_times_positive_part(packed[0], packed[1], row["first"], row["end"], fluence)
        dose_gy[rows[k]] = row["unit_gy"] * total


@kernel()
def _back_project(
    packed: Packed, table: NDArray, rows: Indices, weights: Vector, ones: Singles, total: Singles
) -> None:
    for k in range(len(rows)):
        prefetch_row(packed, table[rows[min(k + LOOK_AHEAD, len(rows) - 1)]])
        row = table[rows[k]]
        factor = row["unit_gy"] * weights[k]
        add_row(packed[0], packed[1], row["first"], row["end"], factor, ones, total)
