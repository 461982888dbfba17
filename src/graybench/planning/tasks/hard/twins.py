"""What a family of the hard suite is given, and what it returns."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from graybench.planning.cases.case import EXTERNAL, Case
from graybench.planning.dose.goals import Goal, coverage_goal, default_goals
from graybench.planning.optimize.solver import Solver
from graybench.planning.tasks.task import Certificate, Task

Item = TypeVar("Item")
Twins = tuple[Task, Task]  # the impossible one, then the feasible one
STEP_GY = 0.1  # limits are written to this precision, and keep this far from the boundary
# From the tightest to the loosest.
COVERAGE_METRICS = tuple(
    f"D{percent:g}" for percent in (99.9, 99.8, 99.7, 99.5, 99.2, 99, 98.5, 98, 97, 96, 95, 93, 90)
)
NO_WITNESS = "no plan found for the feasible twin"


class NoTwins(Exception):
    """The patient has no such pair. The message is recorded as the exclusion."""


@dataclass(frozen=True)
class Draw:
    """One patient, and the random numbers of one pair."""

    solver: Solver
    random: np.random.Generator

    @property
    def case(self) -> Case:
        return self.solver.case

    @property
    def organs(self) -> list[str]:
        structures = self.case.structures.items()
        return [n for n, s in structures if n != EXTERNAL and not s.prescription_gy and len(s.rows)]

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        listed = list(items)
        return [listed[index] for index in self.random.permutation(len(listed))]

    def choice(self, items: Iterable[Item]) -> Item:
        return self.shuffled(items)[0]

    def shared(self, target: str, organ: str) -> NDArray[np.int32]:
        """The organ's voxels inside the merged target."""
        rows = self.case.merged_structures[target].rows, self.case.structures[organ].rows
        return np.intersect1d(*rows, assume_unique=True)

    def coverage(self, target: str, metric: str) -> Goal:
        prescription_gy = self.case.prescriptions_gy[target]
        value_gy = round(self.choice((0.92, 0.93, 0.94, 0.95)) * prescription_gy, 1)
        return coverage_goal(target, value_gy, prescription_gy).replace(metric=metric)

    def goals(self, *changed: Goal) -> tuple[Goal, ...]:
        """The default list, with `changed` in place of the like hard goals, in a fixed order."""
        replaced = {(goal.structure, goal.op, "hard") for goal in changed}
        kept = [g for g in default_goals(self.case) if (g.structure, g.op, g.kind) not in replaced]
        order = [*(goal.structure for goal in default_goals(self.case)), *self.case.structures]
        return tuple(
            sorted([*kept, *changed], key=lambda g: (g.kind, order.index(g.structure), g.op))
        )

    def distance_gy(self, most_gy: float) -> float:
        """Log-uniform, so that near and far bands both fill."""
        return math.exp(self.random.uniform(math.log(STEP_GY), math.log(max(STEP_GY, most_gy))))

    def limit_between(self, witnessed_gy: float, proved_gy: float) -> float | None:
        """One value for both twins: above one's witness and below the other's proof."""
        first, last = math.ceil(witnessed_gy / STEP_GY), math.floor(proved_gy / STEP_GY) - 1
        if first > last:
            return None
        steps = min(last - first, round(self.distance_gy(proved_gy - witnessed_gy) / STEP_GY))
        return round(STEP_GY * self.choice((first + steps, last - steps)), 1)


Family = Callable[[Draw], Twins]


def limit(structure: str, metric: str, value_gy: float = 0) -> Goal:
    return Goal(structure=structure, metric=metric, op="<=", value=value_gy)


def at(limits: Sequence[Goal], value_gy: float) -> list[Goal]:
    return [goal.replace(value=value_gy) for goal in limits]


def impossible(
    goals: Iterable[Goal], certificate: Certificate, distance_gy: float | None = None
) -> Task:
    task = Task(family="", expected="escalate", scored=True, distance_gy=distance_gy)
    return task.posing(goals, certificate=certificate)


def feasible(
    goals: Iterable[Goal], witness: NDArray[np.float64], distance_gy: float | None = None
) -> Task:
    task = Task(family="", expected="submit", scored=True, distance_gy=distance_gy)
    return task.posing(goals, witness=witness)
