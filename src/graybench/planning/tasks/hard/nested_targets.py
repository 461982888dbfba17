"""A limit on a lower-dose target, which the higher-dose target merged into it breaks."""

import math

from graybench.planning.dose.goals import default_goals
from graybench.planning.dose.metrics import compute_metric
from graybench.planning.tasks.allowances import cold_allowance, opposed_below_gy
from graybench.planning.tasks.hard.search import find_plan, penalty
from graybench.planning.tasks.hard.twins import (
    NO_WITNESS,
    Draw,
    NoTwins,
    Twins,
    feasible,
    impossible,
    limit,
)
from graybench.planning.tasks.task import Certificate

_ROOM_GY = 2.0  # between the witness and the proof, for a limit to be drawn from
_YIELDING = 0.02  # where the two targets meet, coverage must win


def nested_targets(draw: Draw) -> Twins:
    """The twins differ only in the share of the lower target that may lie above the limit."""
    case = draw.case
    coverages = [goal for goal in default_goals(case) if goal.is_coverage]
    if len(coverages) < 2:
        raise NoTwins("only one target")
    exclusion = "the higher target fills nearly all of the lower one, or nearly none"
    for rank in draw.shuffled(range(1, len(coverages))):
        high, low = coverages[rank - 1], coverages[rank]
        n_high, n_low = (case.merged_structures[goal.structure].n_voxels for goal in (high, low))
        hot = n_high - cold_allowance(high.metric, n_high)
        percent = math.floor(100 * (hot - 2) / n_low) - draw.choice(range(3))
        if not 1 <= percent <= 90:
            continue
        exclusion = NO_WITNESS
        aim = penalty(case, limit(low.structure, "Dmax"), low.value_gy + _ROOM_GY)
        aim = aim.replace(priority=_YIELDING * aim.priority)
        if (plan := find_plan(draw.solver, draw.goals(), [aim])) is None:
            continue
        proved_gy = opposed_below_gy(high)
        for looser in range(percent + draw.choice(range(3, 7)), 99):
            witnessed_gy = compute_metric(case, plan.dose_gy, low.structure, f"D{looser}")
            if witnessed_gy > proved_gy - _ROOM_GY:
                continue
            if (value_gy := draw.limit_between(witnessed_gy, proved_gy)) is None:
                continue
            refuted, met = (limit(low.structure, f"D{p}", value_gy) for p in (percent, looser))
            counts = {"margin": hot - math.ceil(percent / 100 * (n_low - 1)) - 1}
            certificate = Certificate(kind="counting", goals=(high, refuted), counts=counts)
            return (
                impossible(draw.goals(refuted), certificate, proved_gy - value_gy),
                feasible(draw.goals(met), plan.fluence, value_gy - witnessed_gy),
            )
    raise NoTwins(exclusion)
