"""What a goal can spare: voxels on the wrong side of its bound (plus a safety one), and dose."""

import math

from graybench.planning.dose.goals import DOSE_TOLERANCE_GY, Goal
from graybench.planning.dose.metrics import parse_metric, voxels_in_volume


def cold_allowance(metric: str, n_voxels: int) -> int:
    """For a D<p> coverage goal: the voxels before the upper one of the two it interpolates."""
    return math.ceil((100 - parse_metric(metric).amount) / 100 * (n_voxels - 1) - 1e-9) + 1


def hot_allowance(metric: str, voxel_cc: float) -> int:
    """For a D<v>cc or Dmax limit."""
    parsed = parse_metric(metric)
    return 1 if parsed.kind == "Dmax" else voxels_in_volume(parsed.amount, voxel_cc) + 1


def opposed_below_gy(coverage: Goal) -> float:
    """Below this limit no dose suits both it and the coverage goal, tolerances included."""
    return coverage.value_gy - 2 * DOSE_TOLERANCE_GY
