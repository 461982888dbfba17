"""Bring a session back to where a suspended attempt left it."""

from collections.abc import Sequence
from math import nan
from typing import Any

from numpy.typing import NDArray

from graybench.planning.harness.attempt import Step
from graybench.planning.harness.session import Session
from graybench.planning.optimize.solver import Solution, Solver
from graybench.planning.optimize.terms import Term


class _Solved(Solver):
    """Another node's processor would not find the very plan that the model has been told of."""

    def __init__(self, solver: Solver, fluence: NDArray) -> None:
        super().__init__(solver.case, solver.settings)
        self._fluence = fluence

    def solve(self, terms: Sequence[Term], start: NDArray | None = None) -> Solution:
        return Solution(self._fluence, self.case.influence @ self._fluence, nan, 0, True)


class ResumableSession(Session):
    def redo(self, function: str, arguments: Any, stored: Step, fluence: NDArray | None) -> bool:
        """Make a call without solving. False if it is not the one that was stored."""
        solver = self._solver
        self._solver = solver if fluence is None else _Solved(solver, fluence)
        self.call(function, arguments)
        self._solver = solver
        made, self.steps[-1] = self.steps[-1], stored
        return (made.function, made.arguments) == (stored.function, stored.arguments)
