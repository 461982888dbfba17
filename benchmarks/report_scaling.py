"""Time and memory of scoring, the report and a dry run at ten times the attempts.

python benchmarks/report_scaling.py [a stored case, such as results/openkbp/cases/pt_258]

The attempts are the controller's on one patient, each with its numbers jittered so that no two
share a plan or an optimisation's result: the worst case for a report, which stores equals once.
The report is also timed in Chromium. The dry run plans an agent's attempts on phantoms.
"""

import argparse
import multiprocessing
import resource
import shutil
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
from measure import Cost, workflow
from playwright.sync_api import sync_playwright

from graybench.planning.cases.phantom import make_phantom
from graybench.planning.cases.store import open_case, save_case
from graybench.planning.certification import certify_tasks
from graybench.planning.harness.attempt import Attempt
from graybench.planning.harness.job import Job
from graybench.planning.optimize.settings import SolverSettings
from graybench.planning.optimize.solver import Solver
from graybench.planning.outcomes.accuracy import accuracy_table, contrast_table
from graybench.planning.outcomes.collect import outcome_tables
from graybench.planning.outcomes.outcome import OutcomeSet
from graybench.planning.outcomes.scoring import score_patient
from graybench.planning.outcomes.totals import decision_table
from graybench.planning.report.details import patient_details
from graybench.planning.report.page import write_report
from graybench.planning.systems.run_script import run_script
from graybench.planning.tasks.suites import build_task_set
from graybench.planning.tasks.task import TaskSet
from graybench.tables import write_table

ATTEMPTS = (200, 2_000)
# Patients and seeds. The first has as many attempts as the paper gives its models: 1,440.
DRY_RUNS = {"seeds": ((30, 8), (30, 80)), "patients": ((30, 8), (300, 8))}
EXAMPLE_AGENT = Path(__file__).resolve().parents[1] / "examples" / "python_agent.py"
REPORT_TABLES = ("schedule", "attempts", "track_attempts", "accuracy", "decisions", "contrasts")
FAMILIES = ("routine", "conflicting_note", "coverage_cap", "overlap", "feasible_control")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
GO_TO = """async ([hash, view]) => {
  await new Promise((changed) => {
    new MutationObserver(changed).observe(document.getElementById(view), { childList: true });
    location.hash = hash;
  });
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
}"""


def jittered(attempt: Attempt, replicate: int, random: np.random.Generator) -> Attempt:
    steps = []
    for step in attempt.steps:
        if "hard_met" in step.result:
            goals = [
                goal | {"achieved": round(goal["achieved"] + random.normal(), 4)}
                for goal in step.result["goals"]
            ]
            step = step.replace(result=step.result | {"goals": goals})
        steps.append(step)
    assert attempt.fluence is not None
    fluence = attempt.fluence * random.uniform(0.95, 1.05, len(attempt.fluence))
    return attempt.replace(replicate=replicate, steps=tuple(steps), fluence=fluence)


def prepare(case_folder: Path, folder: Path) -> list[Job]:
    """Store the tasks and the attempts. Each job is one replicate."""
    case, random = open_case(case_folder), np.random.default_rng(0)
    tasks = certify_tasks(case, build_task_set(Solver(case), "evaluation"))
    tasks.write(folder / "tasks.json")
    names = dict.fromkeys(("track", "group", "task_track"), "evaluation")
    entries = tuple((family, 0) for family in FAMILIES)
    first = Job(
        **names, patient=case.case_id, system="controller", entries=entries, solver=SolverSettings()
    )
    made, jobs = run_script(first, case, tasks, ""), []
    for replicate in range(max(ATTEMPTS) // len(made.attempts)):
        attempts = tuple(jittered(attempt, replicate, random) for attempt in made.attempts)
        entries = tuple((attempt.family, replicate) for attempt in attempts)
        jobs.append(first.replace(replicate=replicate, entries=entries))
        made.replace(attempts=attempts).write(folder / jobs[-1].path)
    return jobs


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def score(case_folder: Path, folder: Path, jobs: list[Job]) -> dict[str, float]:
    case, tasks = open_case(case_folder), {"evaluation": TaskSet.read(folder / "tasks.json")}
    start_s = time.process_time()
    outcomes = score_patient(case, tasks, jobs, folder)
    outcomes.write(folder / "outcomes.json")
    scored_s = time.process_time()
    tables = outcome_tables({case.case_id: outcomes}, ["controller"])
    tables["accuracy"] = accuracy_table(tables["attempts"], tables["schedule"])
    tables["contrasts"] = contrast_table(tables["attempts"])
    tables["decisions"] = decision_table(tables["attempts"])
    for name, frame in tables.items():
        write_table(frame, folder / name)
    return {
        "scoring, s": scored_s - start_s,
        "tables and statistics, s": time.process_time() - scored_s,
        "scoring's peak, MB": peak_mb(),
    }


def build(case_folder: Path, folder: Path, jobs: list[Job]) -> dict[str, float]:
    case, tasks = open_case(case_folder), {"evaluation": TaskSet.read(folder / "tasks.json")}
    start_s = time.process_time()
    outcomes = OutcomeSet.read(folder / "outcomes.json")
    patient_details(case, tasks, jobs, folder, outcomes).write(folder / "details.json")
    stored_s = time.process_time()
    files = [folder / f"{name}.parquet" for name in REPORT_TABLES], [folder / "details.json"]
    write_report(folder / "report.html", "benchmark", *files, [], {})
    return {
        "report's details, s": stored_s - start_s,
        "report's page, s": time.process_time() - stored_s,
        "report's peak, MB": peak_mb(),
        "report's size, MB": (folder / "report.html").stat().st_size / 1e6,
    }


def dry_run(folder: Path, patients: int, seeds: int) -> Cost:
    config: dict[str, object] = {"data": {"source": "phantom", "phantoms": patients}}
    config["patients"] = "all"
    # Until the patients are known, a dry run cannot list their jobs.
    workflow(folder, config | {"systems": ["controller"]}, "results/study/cohort.json")
    agents = {"agent_of_mine": {"python": f"{EXAMPLE_AGENT}:run", "version": "1"}}
    config |= {"agents": agents, "systems": ["controller", *agents], "seeds": list(range(seeds))}
    return workflow(folder, config, "--dry-run")


def browse(report: Path, jobs: list[Job]) -> dict[str, float]:
    """Median CPU milliseconds of the page's process to load, to filter and to open an attempt."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page()
        page.goto(report.as_uri())
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")

        def used_s() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")

        def cost_ms(change: tuple[str, str] | None) -> float:
            start_s = used_s()
            if change:
                page.evaluate(GO_TO, change)
            else:
                page.reload()
                page.wait_for_function("() => document.getElementById('count')", polling=200)
            return 1000 * (used_s() - start_s)

        spread = [(job.patient, *job.entries[-1]) for job in jobs[:: len(jobs) // 9]]
        loads = [None] * 5
        filters = [(f"family={family}&q=goal", "list") for family in FAMILIES]
        opens = [(f"attempt=evaluation/controller/{p}/{f}/{n}", "attempt") for p, f, n in spread]
        medians = (statistics.median(map(cost_ms, changes)) for changes in (loads, filters, opens))
        names = ("loading, ms", "filtering, ms", "opening an attempt, ms")
        return dict(zip(names, medians, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", nargs="?", type=Path, help="default: a phantom")
    case_folder = parser.parse_args().case
    small: dict[str, float] = {}
    large: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if case_folder is None:
            case_folder = folder / "case"
            save_case(make_phantom(1), case_folder)
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as fresh:
            all_jobs = fresh.submit(prepare, case_folder, folder).result()
            for column, attempts in zip((small, large), ATTEMPTS, strict=True):
                jobs = all_jobs[: attempts // len(all_jobs[0].entries)]
                column["attempts"] = attempts
                for stage in (score, build):
                    column |= fresh.submit(stage, case_folder, folder, jobs).result()
                column |= browse(folder / "report.html", jobs)
        costs = {
            size: dry_run(folder / str(size), *size) for size in set(chain(*DRY_RUNS.values()))
        }
    for grown, sizes in DRY_RUNS.items():
        for column, size in zip((small, large), sizes, strict=True):
            column[f"dry run by {grown}, s"] = costs[size].cpu_s
            column[f"dry run by {grown}, MB"] = costs[size].peak_mb
    print(f"{'CPU time and memory':28}{'small':>10}{'large':>10}{'ratio':>8}")
    for name in small:
        print(f"{name:28}{small[name]:10.2f}{large[name]:10.2f}{large[name] / small[name]:8.1f}")


if __name__ == "__main__":
    main()
