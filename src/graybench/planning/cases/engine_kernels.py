"""The loops of the pencil-beam engine. `engine.py` holds the model that they evaluate."""

import numpy as np
from numpy.typing import NDArray

from graybench.jit import kernel

REACH = 3  # a point gets dose from beamlets up to this many rows and columns from its own
WINDOW = 2 * REACH + 1
STEPS_PER_BEAMLET = 40  # positions in a beamlet, along each side, at which its spread is tabulated


@kernel(fastmath=True)
def radiological_depths_mm(
    density: NDArray[np.float32],
    voxel_mm: NDArray[np.float64],
    points: NDArray[np.float64],
    source: NDArray[np.float64],
    step_mm: float,
) -> NDArray[np.float32]:
    """Integrate trilinear density from each point to the source, by the midpoint rule.

    Positions are in voxels. `density` must end in a layer of air on every side.
    """
    depths_mm = np.empty(len(points), dtype=np.float32)
    last_x, last_y, last_z = density.shape[0] - 1, density.shape[1] - 1, density.shape[2] - 1
    for point in range(len(points)):
        x, y, z = points[point]
        dx, dy, dz = source[0] - x, source[1] - y, source[2] - z
        scale = step_mm / np.sqrt(
            (dx * voxel_mm[0]) ** 2 + (dy * voxel_mm[1]) ** 2 + (dz * voxel_mm[2]) ** 2
        )
        dx, dy, dz = dx * scale, dy * scale, dz * scale
        x, y, z = x + dx / 2, y + dy / 2, z + dz / 2
        total = 0.0
        while 0 <= x < last_x and 0 <= y < last_y and 0 <= z < last_z:
            i, j, k = np.uint32(x), np.uint32(y), np.uint32(z)
            u, v, w = x - i, y - j, z - k
            i1, j1, k1 = i + np.uint32(1), j + np.uint32(1), k + np.uint32(1)
            near = (1 - v) * ((1 - w) * density[i, j, k] + w * density[i, j, k1]) + v * (
                (1 - w) * density[i, j1, k] + w * density[i, j1, k1]
            )
            far = (1 - v) * ((1 - w) * density[i1, j, k] + w * density[i1, j, k1]) + v * (
                (1 - w) * density[i1, j1, k] + w * density[i1, j1, k1]
            )
            total += (1 - u) * near + u * far
            x, y, z = x + dx, y + dy, z + dz
        depths_mm[point] = total * step_mm
    return depths_mm


@kernel()
def spread_beamlets(
    steps: NDArray[np.int32],
    open_field_gy: NDArray[np.float32],
    beamlet_numbers: NDArray[np.int32],
    shares: NDArray[np.float32],
    row_starts: NDArray[np.int32],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
) -> None:
    """Write the rows of a CSR matrix; or, if `values` is empty, only `row_starts`.

    steps[beam, voxel] is the voxel's (row, column) on the beamlet map, in table steps.
    beamlet_numbers[beam, row, column] is -1 where there is no beamlet.
    """
    n_beams, n_rows, n_columns = beamlet_numbers.shape
    entry = np.uint64(0)  # unsigned indices spare numba a test for negatives
    for voxel in range(steps.shape[1]):
        for beam in range(n_beams):
            own_row, row_step = divmod(steps[beam, voxel, 0], STEPS_PER_BEAMLET)
            own_column, column_step = divmod(steps[beam, voxel, 1], STEPS_PER_BEAMLET)
            top, left = own_row - REACH, own_column - REACH
            window, dose_gy = shares[row_step, column_step], open_field_gy[beam, voxel]
            for row in range(max(top, 0), min(top + WINDOW, n_rows)):
                for column in range(max(left, 0), min(left + WINDOW, n_columns)):
                    share = window[np.uint64(row - top), np.uint64(column - left)]
                    number = beamlet_numbers[beam, np.uint64(row), np.uint64(column)]
                    # Which cells count is too irregular to predict, so each one is written, and
                    # written over unless it counts.
                    if entry < np.uint64(len(values)):
                        columns[entry], values[entry] = number, share * dose_gy
                    entry += np.uint64((share > 0) & (number >= 0))
        row_starts[voxel + 1] = entry
