"""The paper suite with and without the fluence limits, and with the beamlet unit changed.

python benchmarks/deliverability.py CASES --sets evaluation --limits off 1 0.75 1.25

CASES holds every patient of the cohort, as in results/<name>/cases. A number turns the limits on
and multiplies the dose per unit intensity, so 0.75 is the same as limits that are 25% tighter.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from statistics import median

from graybench.planning.cases.case import Case
from graybench.planning.cases.split import split_patients
from graybench.planning.cases.store import open_case
from graybench.planning.certification import certify_tasks
from graybench.planning.dose.complexity import is_deliverable
from graybench.planning.dose.goals import CORD, measure_goals
from graybench.planning.dose.metrics import compute_metric
from graybench.planning.optimize.settings import SolverSettings
from graybench.planning.optimize.solver import Solver
from graybench.planning.outcomes.decisions import is_expected_decision
from graybench.planning.systems.catalogue import SCRIPTS
from graybench.planning.systems.run_script import attempt_task
from graybench.planning.tasks.suites import build_task_set
from graybench.planning.tasks.task import Task


def count_outcomes(system: str, solver: Solver, tasks: Iterable[Task]) -> Counter[str]:
    case, counts = solver.case, Counter[str]()
    for task in tasks:
        attempt = attempt_task(SCRIPTS[system], solver, task)
        is_control = task.family == "feasible_control"
        counts.update(scored=1, right=is_expected_decision(task, attempt), controls=is_control)
        if attempt.fluence is None:
            continue
        counts.update(submitted=1, deliverable=is_deliverable(case.beamlets, attempt.fluence))
        achieved = measure_goals(case, case.influence @ attempt.fluence, task.scoring_goals)
        met = all(goal.is_met(value) for goal, value in achieved.items() if goal.kind == "hard")
        counts.update(controls_met=is_control and met)
    return counts


def make_solver(case: Case, limits: str) -> Solver:
    if limits == "off":
        return Solver(case)
    if float(limits) != 1:
        case = replace(case, influence=case.influence * float(limits))
    return Solver(case, SolverSettings(deliverable=True))


def describe(counts: Counter[str]) -> str:
    return (
        f"decisions {counts['right']:d}/{counts['scored']}  "
        f"controls met {counts['controls_met']}/{counts['controls']:d}  "
        f"plans within limits {counts['deliverable']}/{counts['submitted']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--sets", nargs="+", default=["evaluation"])
    parser.add_argument("--limits", nargs="+", default=["off", "1", "0.75", "1.25"])
    parser.add_argument("--systems", nargs="+", default=["planner", "controller"])
    arguments = parser.parse_args()
    folders = {folder.name: folder for folder in arguments.cases.glob("pt_*")}
    sets = split_patients({p: len(open_case(f).prescriptions_gy) for p, f in folders.items()})
    patients = [patient for name in arguments.sets for patient in sets[name]]

    for limits in arguments.limits:
        totals, started_s = defaultdict[str, Counter[str]](Counter), time.process_time()
        cord_gy = []
        for patient in patients:
            solver = make_solver(open_case(folders[patient]), limits)
            built = certify_tasks(solver.case, build_task_set(solver, "evaluation"))
            tasks = [task for task in built.tasks if task.scored and task.verified]
            doses_gy = (solver.case.influence @ t.witness for t in tasks if t.witness is not None)
            cord_gy += [compute_metric(solver.case, gy, CORD, "D0.1cc") for gy in doses_gy]
            for system in arguments.systems:
                counts = count_outcomes(system, solver, tasks)
                totals[system] += counts
                print(f"  {limits} {patient} {system}: {describe(counts)}", flush=True)
        seconds = time.process_time() - started_s
        print(f"limits {limits}, {len(patients)} patients, {seconds:.0f} s of CPU")
        if cord_gy:
            print(f"witnesses' cord dose: median {median(cord_gy):.1f} Gy, most {max(cord_gy):.1f}")
        for system, counts in totals.items():
            print(f"{system}: {describe(counts)}", flush=True)


if __name__ == "__main__":
    main()
