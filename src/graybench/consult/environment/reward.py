"""The reward of a judged episode, whole (for GRPO and evaluation) and in parts (for GDPO)."""

from typing import NamedTuple

from graybench.consult.environment.trajectory import Trajectory
from graybench.consult.environment.verdict import TOP_SCORE, Verdict

PARSE_PENALTY = 0.2
INCOMPLETE_PENALTY = 0.4


class Components(NamedTuple):
    """Higher is better in all five: the last two are 1 less the penalty's indicator."""

    information: float
    regimen: float
    reasoning: float
    complete: float
    parse: float

    @property
    def reward(self) -> float:
        """From -0.6 to 1. It is linear, so the means of the components give the mean reward."""
        judged = (self.information + self.regimen + self.reasoning) / (3 * TOP_SCORE)
        return judged - PARSE_PENALTY * (1 - self.parse) - INCOMPLETE_PENALTY * (1 - self.complete)


def components(verdict: Verdict, trajectory: Trajectory) -> Components:
    return Components(
        information=verdict.information,
        regimen=verdict.regimen,
        reasoning=verdict.reasoning,
        complete=float(trajectory.complete),
        parse=float(not trajectory.parse_error),
    )


def reward(verdict: Verdict, trajectory: Trajectory) -> float:
    return components(verdict, trajectory).reward
