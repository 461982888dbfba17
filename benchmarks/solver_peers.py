"""Other people's optimisers, on graybench's matrix and objective, under a limit of CPU time.

pyRadPlan's planning problem has no smoothness term and no one-sided mean. So its optimisers, at
their default settings, get the baseline's value and gradient, which are SciPy products as its own.
"""

import importlib
import multiprocessing
import resource
import time
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from importlib.util import find_spec
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from graybench.planning.optimize.terms import SMOOTHNESS_WEIGHT, Term

if TYPE_CHECKING:
    from baseline import Baseline

PYRADPLAN_SOLVERS = "pyRadPlan.optimization.solvers"

Peer = Callable[["Baseline", Sequence[Term]], NDArray]  # to the fluence


def clarabel(baseline: "Baseline", terms: Sequence[Term]) -> NDArray:
    fluence = cp.Variable(baseline.matrix.shape[1], nonneg=True)
    total = SMOOTHNESS_WEIGHT * cp.sum_squares(baseline.differences @ fluence)
    for term in terms:
        structure = baseline.structures[term.structure]
        outside = csr_array((structure.n_outside, fluence.size))
        rows = vstack([baseline.matrix[structure.rows], outside])
        if term.term == "mean_dose":
            rows = rows.mean(axis=0)[None]
        side = {"min_dose": cp.neg, "uniform_dose": lambda excess: excess}.get(term.term, cp.pos)
        total += term.priority / rows.shape[0] * cp.sum_squares(side(rows @ fluence - term.level))
    cp.Problem(cp.Minimize(total)).solve(solver=cp.CLARABEL, max_threads=1)
    return np.maximum(fluence.value, 0)


def pyradplan(name: str, baseline: "Baseline", terms: Sequence[Term]) -> NDArray:
    @lru_cache(maxsize=1)
    def dose(fluence: bytes) -> NDArray:
        return baseline.matrix @ np.frombuffer(fluence)

    solver = importlib.import_module(PYRADPLAN_SOLVERS).get_solver(name)
    solver.objective = lambda x: np.asarray(baseline.value(terms, x, dose(x.tobytes())))
    solver.gradient = lambda x: baseline.value_and_gradient(terms, x, dose(x.tobytes()))[1]
    solver.bounds, solver.display, solver.allow_keyboard_cancel = (0.0, np.inf), False, False
    return np.maximum(solver.solve(np.zeros(baseline.matrix.shape[1]))[0], 0)


def installed_peers() -> dict[str, Peer]:
    peers: dict[str, Peer] = {"cvxpy with Clarabel": clarabel}
    if not find_spec("pyRadPlan"):
        print("pyRadPlan is not installed, and is left out")
        return peers
    available = importlib.import_module(PYRADPLAN_SOLVERS).get_available_solvers()
    names = [name for name in ("ipopt", "scipy") if name in available]
    return {f"pyRadPlan, {name}": partial(pyradplan, name) for name in names} | peers


def run_peer(
    peer: Peer, baseline: "Baseline", terms: Sequence[Term], limit_s: int
) -> tuple[float, float] | str:
    """The CPU seconds and the value reached from a cold start, or why there are none."""

    def work(results: Connection) -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (limit_s, limit_s))
        fluence = peer(baseline, terms)
        results.send((time.process_time(), baseline.value(terms, fluence)))

    results, end = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=work, args=(end,))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    process.start()
    process.join()
    if results.poll():
        return results.recv()
    used_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    return f"no result after {used_s:.0f} s (exit code {process.exitcode})"
