"""Record and time the solves that the systems and the witness search make on a patient."""

import importlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graybench.api import Case, Request, Session, Solver, routine_request
from graybench.planning.harness.contract import Result
from graybench.planning.optimize.solver import Solution
from graybench.planning.optimize.terms import Term
from graybench.planning.systems.catalogue import SCRIPTS
from graybench.planning.systems.sage import MAX_ATTEMPTS
from graybench.planning.systems.template import build_template
from graybench.planning.tasks.suites import evaluation_tasks

SYSTEMS = {
    "controller": ("controller", "controller_hard_first"),
    "preflight, arithmetic": ("preflight", "arithmetic"),
    "heuristic": ("heuristic",),
    "searches": ("random_search", "optuna", "optuna_levels"),
    "sage": ("sage",),
    "planner": ("planner",),
}
WITNESS = "witness search"
MODELS_ONLY = ("uniform_dose", "dvh_max")  # terms that no script sets on these tasks


@dataclass
class Solve:
    terms: list[Term]
    start: NDArray | None
    solution: Solution
    seconds: float


class Recorder(Solver):
    """Each attempt gets a new one, so that its first solve pays for preparing the matrix."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.solves: list[Solve] = []

    def solve(self, terms: Sequence[Term], start: NDArray | None = None) -> Solution:
        began_s = time.process_time()
        solution = super().solve(terms, start)
        self.solves.append(Solve(list(terms), start, solution, time.process_time() - began_s))
        return solution


class TimedSession(Session):
    """Charges a solve with the whole `optimize` call, the goal table included."""

    def __init__(self, case: Case, request: Request, show_score: bool = False) -> None:
        self.recorder = Recorder(case)
        super().__init__(case, request, self.recorder, show_score)

    def call(self, function: str, arguments: Any = None) -> Result:
        began_s = time.process_time()
        result = super().call(function, arguments)
        if function == "optimize":
            self.recorder.solves[-1].seconds = time.process_time() - began_s
        return result


def attempt(case: Case, system: str, request: Request) -> list[Solve]:
    script = SCRIPTS[system]
    if system == "sage":
        request = request.replace(optimizations=MAX_ATTEMPTS)
    session = TimedSession(case, request, script.sees_score)
    seed = {"seed": 0} if script.seeded else {}
    importlib.import_module(script.import_name).run(session.call, **script.options, **seed)
    return session.recorder.solves


def solve_once(case: Case, terms: list[Term]) -> list[Solve]:
    session = TimedSession(case, routine_request(case))
    objective = session.call("set_objectives", {"objectives": [t.model_dump() for t in terms]})
    session.call("optimize", {"objective_id": objective["objective_id"]})
    return session.recorder.solves


def template_terms(case: Case) -> list[Term]:
    """The first objective of the controller and its relatives on the routine task."""
    summary = Session(case, routine_request(case)).call("get_case_summary")
    return [Term(**term.as_argument()) for term in build_template(summary)]


def record(case: Case, random: np.random.Generator) -> Iterator[tuple[str, list[Solve]]]:
    """The solves of one attempt per kind of system, on a task drawn from those that it plans."""
    recorder = Recorder(case)
    requests = [task.request for task in evaluation_tasks(recorder) if task.request]
    yield WITNESS, recorder.solves

    for kind, systems in SYSTEMS.items():
        system = systems[random.integers(len(systems))]
        attempts = (attempt(case, system, requests[i]) for i in random.permutation(len(requests)))
        yield kind, next(filter(None, attempts))

    template = template_terms(case)
    changes: dict[str, tuple[str, dict[str, float]]] = {
        "uniform_dose": ("min_dose", {"priority": 100}),
        "dvh_max": ("mean_dose", {"volume_fraction": 0.3}),
    }
    for new, (old, fields) in changes.items():
        terms = [t.replace(term=new, **fields) if t.term == old else t for t in template]
        yield new, solve_once(case, terms) if terms != template else []
