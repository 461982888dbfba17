"""Estimate the CPU time that the baseline solver would need for the scripted evaluation.

    OMP_NUM_THREADS=1 python benchmarks/study_baseline.py DATA baseline.json

This replays the witness search, the controller and arithmetic on each evaluation patient, notes
every solve, and gives the baseline one of them, drawn at random, with the same start. The
baseline's norms are not timed. study_speed.py reads the result.
"""

import argparse
import json
import random
import time
from collections.abc import Sequence
from pathlib import Path

from baseline import Baseline
from numpy.typing import NDArray
from study_speed import SYSTEMS

from graybench.planning.cases.case import Case
from graybench.planning.cases.settings import DataSettings
from graybench.planning.cases.sources import load_case
from graybench.planning.certification import certify_tasks
from graybench.planning.cohort import cohort_of
from graybench.planning.optimize.solver import Solution, Solver
from graybench.planning.optimize.terms import Term
from graybench.planning.systems.catalogue import SCRIPTS
from graybench.planning.systems.run_script import attempt_task
from graybench.planning.tasks.suites import build_task_set

Solve = tuple[tuple[Term, ...], NDArray | None]


class RecordingSolver(Solver):
    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.asked: list[Solve] = []
        self.computed = 0

    def solve(self, terms: Sequence[Term], start: NDArray | None = None) -> Solution:
        solution = super().solve(terms, start)
        self.asked.append((tuple(terms), start))
        self.computed += not solution.cached
        return solution


def sample(case: Case) -> dict[str, float]:
    """Each job of the workflow has a solver of its own, and so here."""
    jobs = [RecordingSolver(case)]
    tasks = certify_tasks(case, build_task_set(jobs[0], "evaluation")).tasks
    for system in SYSTEMS:
        jobs.append(RecordingSolver(case))
        for task in tasks:
            if task.verified:
                attempt_task(SCRIPTS[system], jobs[-1], task)
    asked = [solve for job in jobs for solve in job.asked]
    distinct = {(terms, start is not None and start.tobytes()) for terms, start in asked}
    baseline, drawn = Baseline(case), random.Random(case.case_id).choice(asked)
    start_s = time.process_time()
    iterations = baseline.solve(*drawn).iterations
    return {
        "solve_s": time.process_time() - start_s,
        "iterations": iterations,
        "entries": case.influence.nnz,
        "asked": len(asked),
        "computed": sum(job.computed for job in jobs),
        "distinct": len(distinct),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a folder or zip of OpenKBP's patients")
    parser.add_argument("out", type=Path)
    parser.add_argument("--patients", nargs="+", default="paper")
    arguments = parser.parse_args()
    data, samples = DataSettings(source="openkbp", path=arguments.data), {}
    for patient in cohort_of(data, arguments.patients)["evaluation"]:
        samples[patient] = sample(load_case(data, patient))
        print(patient, samples[patient], flush=True)
    arguments.out.write_text(json.dumps(samples, indent=1))


if __name__ == "__main__":
    main()
