"""Twins whose impossible one has more voxels in organs and a target than the goals can spare."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from graybench.planning.dose.goals import CORD, Goal
from graybench.planning.tasks.allowances import cold_allowance, hot_allowance, opposed_below_gy
from graybench.planning.tasks.hard.search import lowest_limit
from graybench.planning.tasks.hard.twins import (
    COVERAGE_METRICS,
    Draw,
    Twins,
    at,
    feasible,
    impossible,
    limit,
)
from graybench.planning.tasks.task import Certificate

METRIC = "D0.1cc"
_DEPTH_GY = 14  # how far below the coverage dose a limit may go
_RIM = 1.3  # voxels that go cold for each shared one, as the dose falls off over a rim


def neighbours(draw: Draw) -> list[str]:
    """Cord and brainstem are left out: a limit near a coverage dose would loosen theirs."""
    return [organ for organ in draw.organs if organ not in (CORD, "Brainstem")]


def are_sides(organ: str, other: str) -> bool:
    return {organ, other} == {"Parotid_L", "Parotid_R"}


def cold_voxels(draw: Draw, target: str, organs: Sequence[str]) -> int:
    """The fewest of the target's voxels that limits on these organs leave cold."""
    shared = reduce(np.union1d, (draw.shared(target, organ) for organ in organs))
    return len(shared) - len(organs) * hot_allowance(METRIC, draw.case.voxel_cc)


def allowances(draw: Draw, target: str) -> dict[str, int]:
    n_voxels = draw.case.merged_structures[target].n_voxels
    return {metric: cold_allowance(metric, n_voxels) for metric in COVERAGE_METRICS}


def refuted_metrics(draw: Draw, target: str, organs: Sequence[str]) -> list[str]:
    """The coverage levels that limits on these organs rule out, the loosest last."""
    cold = cold_voxels(draw, target, organs)
    return [metric for metric, allowed in allowances(draw, target).items() if allowed < cold]


def roomy_metrics(draw: Draw, target: str, organs: Sequence[str]) -> list[str]:
    """Those at which a witness is worth looking for, the tightest first."""
    cold = _RIM * sum(len(draw.shared(target, organ)) for organ in organs)
    return [metric for metric, allowed in allowances(draw, target).items() if allowed > cold]


def counting_twins(
    draw: Draw, refuted: tuple[Goal, Sequence[str]], met: tuple[Goal, Sequence[str]]
) -> Twins | None:
    """Each side is a coverage goal, and the organs that are held below it.

    Both twins limit the organs of both sides, and share one low value and one harmless value.
    """
    named, loose_gy = dict.fromkeys([*refuted[1], *met[1]]), draw.choice(range(146, 153)) / 2

    def parts(coverage: Goal, organs: Sequence[str]) -> tuple[list[Goal], list[Goal]]:
        loose = [limit(organ, METRIC, loose_gy) for organ in named if organ not in organs]
        return [coverage, *loose], [limit(organ, METRIC) for organ in organs]

    proved_gy = opposed_below_gy(refuted[0])
    others, limits = parts(*met)
    searched = [g for g in draw.goals(*others, *limits) if g not in limits]
    found = lowest_limit(draw.solver, searched, limits, proved_gy - _DEPTH_GY, proved_gy - 2)
    if found is None or (value_gy := draw.limit_between(found[1], proved_gy)) is None:
        return None
    plan, witnessed_gy = found
    goals = draw.goals(*others, *at(limits, value_gy))
    twin = feasible(goals, plan.fluence, value_gy - witnessed_gy)

    others, limits = parts(*refuted)
    limits, (coverage, organs) = at(limits, value_gy), refuted
    spare = allowances(draw, coverage.structure)[coverage.metric]
    counts = {"margin": cold_voxels(draw, coverage.structure, organs) - spare}
    certificate = Certificate(kind="counting", goals=(coverage, *limits), counts=counts)
    return impossible(draw.goals(*others, *limits), certificate, proved_gy - value_gy), twin


def level_twins(draw: Draw, target: str, metric: str, organs: Sequence[str]) -> Twins | None:
    """The same limits in both twins; the feasible one lets a little more of the target go cold."""
    coverage = draw.coverage(target, metric)
    for looser in roomy_metrics(draw, target, organs)[:2]:
        met = coverage.replace(metric=looser), organs
        if twins := counting_twins(draw, (coverage, organs), met):
            return twins
    return None
