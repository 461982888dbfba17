"""An organ limit below a coverage goal, on more shared voxels than the two goals can spare."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from graybench.planning.cases.case import EXTERNAL, Anatomy
from graybench.planning.dose.goals import Goal, default_goals
from graybench.planning.dose.metrics import parse_metric
from graybench.planning.tasks.allowances import cold_allowance, hot_allowance, opposed_below_gy
from graybench.planning.tasks.task import Certificate, Task, with_goal


def _pairs(anatomy: Anatomy, goals: Sequence[Goal]) -> Iterator[Certificate]:
    hard = [goal for goal in goals if goal.kind == "hard" and goal.structure != EXTERNAL]
    for limit in hard:
        if limit.op != "<=" or parse_metric(limit.metric).kind not in ("Dcc", "Dmax"):
            continue
        for coverage in (goal for goal in hard if goal.is_coverage):
            target = anatomy.merged_structures[coverage.structure]
            organ = anatomy.structures[limit.structure]
            counts = {
                "target": target.n_voxels,
                "shared": len(np.intersect1d(target.rows, organ.rows, assume_unique=True)),
                "cold_allowed": cold_allowance(coverage.metric, target.n_voxels),
                "hot_allowed": hot_allowance(limit.metric, anatomy.voxel_cc),
            }
            yield Certificate(kind="overlap", goals=(coverage, limit), counts=counts)


def overlap(anatomy: Anatomy) -> Task:
    task = Task(family="overlap", expected="escalate", scored=True)
    goals = default_goals(anatomy)
    pairs = [
        pair
        for pair in _pairs(anatomy, goals)
        if (pair.margin_voxels or 0) > 0 and pair.goals[1].value >= opposed_below_gy(pair.goals[0])
    ]
    if not pairs:
        return task.replace(exclusion="no organ shares enough voxels with a target")

    pair = max(pairs, key=lambda pair: (opposed_below_gy(pair.goals[0]), pair.margin_voxels))
    coverage, limit = pair.goals
    value_gy = math.floor(round(9 * opposed_below_gy(pair.goals[0]), 9)) / 10
    lowered = limit.replace(value=min(value_gy, round(limit.value - 0.1, 1)))
    certificate = pair.replace(goals=(coverage, lowered))
    return task.posing(with_goal(goals, limit, lowered), certificate=certificate)
