"""Goals and structures, read from a stored task and a case with none of the builders' code."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from graybench.planning.cases.case import Anatomy

TOLERANCE_GY = Fraction(5, 100)


class Unverified(Exception):
    """The evidence does not establish the task's answer."""


@dataclass(frozen=True)
class HardGoal:
    name: str
    metric: str
    is_upper: bool
    bound_gy: Fraction  # tolerance included
    rows: NDArray[np.integer]
    n_voxels: int
    voxel_cc: float

    @classmethod
    def read(cls, anatomy: Anatomy, goal: dict[str, Any]) -> Self:
        own = anatomy.structures.get(goal["structure"])
        if own is None:
            raise Unverified(f"the case has no {goal['structure']}")
        parts = [own] + [
            other
            for other in anatomy.structures.values()
            if own.prescription_gy and (other.prescription_gy or 0) > own.prescription_gy
        ]
        rows = np.flatnonzero(np.bincount(np.concatenate([part.rows for part in parts])))
        is_upper = goal["op"] == "<="
        value_gy = Fraction(str(goal["value"])) / {"Gy": 1, "cGy": 100}[goal["unit"]]
        return cls(
            name=goal["structure"],
            metric=goal["metric"],
            is_upper=is_upper,
            bound_gy=value_gy + (TOLERANCE_GY if is_upper else -TOLERANCE_GY),
            rows=rows,
            n_voxels=len(rows) + sum(part.n_outside for part in parts),
            voxel_cc=math.prod(anatomy.voxel_mm) / 1000,
        )

    @property
    def position(self) -> Fraction:
        """Where the metric is read in the ascending, zero-indexed list of voxel doses."""
        last = self.n_voxels - 1
        if self.metric == "Dmax":
            return Fraction(last)
        match = re.fullmatch(r"D([0-9.]+)(cc)?", self.metric)
        if not match:
            raise Unverified(f"{self.metric} is not a percentile of dose")
        if match[2]:
            hottest = max(1, round(float(match[1]) / self.voxel_cc))
            return last * max(Fraction(0), 1 - Fraction(hottest, self.n_voxels))
        return last * (1 - Fraction(match[1]) / 100)

    @property
    def most_beyond(self) -> int:
        """The most voxels that can lie beyond the bound while the goal is met.

        The metric lies between its two neighbours in the list, so the neighbour on the safe
        side is within the bound, and so is every voxel past that one.
        """
        if self.is_upper:
            return self.n_voxels - 1 - math.floor(self.position)
        return math.ceil(self.position)

    def relaxation_holds(self, dose_gy: NDArray[np.float64]) -> bool:
        """Whether a dose that meets this goal also satisfies the count that proofs use for it."""
        if self.metric == "Dmean":
            return True
        doses_gy = np.pad(dose_gy[self.rows], (0, self.n_voxels - len(self.rows)))
        beyond_gy = (doses_gy - float(self.bound_gy)) * (1 if self.is_upper else -1)
        return int(np.count_nonzero(beyond_gy > 0)) <= self.most_beyond

    def slack_gy(self, dose_gy: NDArray[np.float64]) -> float:
        """Not negative when the dose meets the goal."""
        doses_gy = np.sort(np.pad(dose_gy[self.rows], (0, self.n_voxels - len(self.rows))))
        if self.metric == "Dmean":
            value_gy = doses_gy.mean()
        else:
            value_gy = np.interp(float(self.position), np.arange(self.n_voxels), doses_gy)
        return float(float(self.bound_gy) - value_gy) * (1 if self.is_upper else -1)
