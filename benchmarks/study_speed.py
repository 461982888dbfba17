"""Time the paper's evaluation, scripted part, from patient files to figures, and `figures` alone.

    OMP_NUM_THREADS=1 python benchmarks/study_baseline.py DATA baseline.json
    python benchmarks/study_speed.py DATA baseline.json

The study runs from nothing, once confined to one core and once to two, so keep the machine idle.
A run on a phantom comes first and is not timed: a machine compiles the kernels only once.
"""

import argparse
import heapq
import json
import shutil
import statistics
import sys
import tempfile
from base64 import urlsafe_b64decode
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from measure import Cost, measure, workflow

SYSTEMS = ["controller", "arithmetic"]
LOAD_LIBRARIES = (
    "import cvxpy, matplotlib.backends.backend_pdf, pandas, pyarrow.parquet, numba;"
    "numba.njit(lambda: 0)()"
)
BASELINES = {
    "asked": "makes every solve that is asked for",
    "computed": "remembers solves within a job, as graybench does",
    "distinct": "remembers solves across systems too",
}


class Job(NamedTuple):
    rule: str
    seconds: float
    after: frozenset[int]  # positions of the jobs whose outputs it reads


def read_jobs(folder: Path) -> list[Job]:
    """In the order of their starts, from the record that Snakemake keeps of each output."""
    outputs: dict[int, dict[str, dict]] = {}
    records = folder / ".snakemake" / "metadata"
    for path in filter(Path.is_file, records.rglob("*")):
        name = urlsafe_b64decode("".join(path.relative_to(records).parts).replace("@", "")).decode()
        record = json.loads(path.read_text())
        outputs.setdefault(record["job_hash"], {})[name] = record
    ordered = sorted(outputs.values(), key=lambda job: min(r["starttime"] for r in job.values()))
    makers = {name: position for position, job in enumerate(ordered) for name in job}
    chooser, jobs = makers["results/study/cohort.json"], []
    for position, job in enumerate(ordered):
        first, *_ = records_of_job = job.values()
        after = {makers[name] for name in first["input"] if name in makers}
        after |= {chooser} if position > chooser else set()  # no patient's job is known before it
        seconds = max(r["endtime"] for r in records_of_job) - first["starttime"]
        jobs.append(Job(first["rule"], seconds, frozenset(after)))
    return jobs


def schedule_s(jobs: Sequence[Job], cores: int) -> float:
    """When the last job ends, if each free core takes the first job whose inputs are there."""
    now_s, waiting, done = 0.0, list(range(len(jobs))), set[int]()
    running: list[tuple[float, int]] = []
    while waiting or running:
        for position in [p for p in waiting if jobs[p].after <= done][: cores - len(running)]:
            waiting.remove(position)
            heapq.heappush(running, (now_s + jobs[position].seconds, position))
        now_s, position = heapq.heappop(running)
        done.add(position)
    return now_s


def longest_chain(jobs: Sequence[Job]) -> list[Job]:
    chains: list[list[Job]] = []

    def seconds(chain: list[Job]) -> float:
        return sum(job.seconds for job in chain)

    for job in jobs:
        chains.append([*max((chains[p] for p in job.after), key=seconds, default=[]), job])
    return max(chains, key=seconds)


def print_baseline(samples: Sequence[Mapping[str, float]], study_cpu_s: float) -> None:
    """A patient's solves are taken to cost what the one that was drawn did."""
    per_entry = [sample["solve_s"] / sample["entries"] for sample in samples]
    print("\nCPU time of the baseline's solves alone, over that of the whole study, if it")
    for count, meaning in BASELINES.items():
        total_s = sum(sample[count] * sample["solve_s"] for sample in samples)
        # Differences between patients count as noise here, so the error is on the high side.
        weight = sum((sample[count] * sample["entries"]) ** 2 for sample in samples) ** 0.5
        error_s = statistics.stdev(per_entry) * weight
        print(
            f"  {meaning}: {sum(sample[count] for sample in samples)} solves, {total_s:.0f} s, "
            f"{total_s / study_cpu_s:.1f} times (standard error {error_s / study_cpu_s:.1f})"
        )


def print_forecast(jobs: Sequence[Job], serial: Cost, start_s: float, libraries_s: float) -> None:
    by_rule = defaultdict[str, float](float)
    for job in jobs:
        by_rule[job.rule] += job.seconds
    print(f"\nSeconds in the {len(jobs)} jobs, on one core")
    for rule, seconds in sorted(by_rule.items(), key=lambda item: -item[1]):
        print(f"  {rule:24}{seconds:6.1f}")
    between_s = max(0.0, serial.wall_s - start_s - sum(by_rule.values()))
    print(f"Snakemake takes {start_s:.1f} s to start and {between_s:.1f} s between jobs.")
    print(f"Each further worker takes up to {libraries_s:.1f} s to load the libraries.")
    chain = ", ".join(f"{job.rule} {job.seconds:.1f}" for job in longest_chain(jobs))
    print(f"The longest chain: {chain}")
    # A core that has finished a job waits for Snakemake, which serves one at a time.
    slowed = [job._replace(seconds=job.seconds + between_s / len(jobs)) for job in jobs]
    for cores in (2, 8, 32):
        expected_s = start_s + libraries_s + max(schedule_s(slowed, cores), between_s)
        print(f"Expected on {cores} cores: {expected_s:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder or zip of OpenKBP's patients")
    parser.add_argument("baseline", type=Path, help="what study_baseline.py wrote")
    parser.add_argument("--patients", nargs="+", default="paper")
    arguments = parser.parse_args()
    samples = json.loads(arguments.baseline.read_text())
    data = {"source": "openkbp", "path": str(arguments.data.resolve())}
    config = {"data": data, "patients": arguments.patients, "systems": SYSTEMS, "tracks": []}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        phantom = {"data": {"source": "phantom", "phantoms": 1}, "patients": "all"}
        workflow(folder, config | phantom, "scripted")
        shutil.rmtree(folder)
        start_s = workflow(folder, config, "scripted", "--dry-run").wall_s
        libraries_s = measure(folder, sys.executable, "-c", LOAD_LIBRARIES).wall_s
        shutil.rmtree(folder)
        serial = workflow(folder, config, "scripted")
        jobs = read_jobs(folder)
        cohort = json.loads((folder / "results/study/cohort.json").read_text())
        if cohort["evaluation"] != list(samples):
            sys.exit(f"{arguments.baseline} is of other patients")
        shutil.rmtree(folder)
        studies = {1: serial, 2: workflow(folder, config, "scripted", cores=2)}
        redraws = {"everything": ["--forceall"], "Figure 2": ["--forcerun", "draw_figure2"]}
        print(f"{'':34}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}")
        for cores, study in studies.items():
            print(f"{f'study, {cores} core(s)':34}" + "{:8.1f}{:8.1f}{:9.0f}".format(*study))
            for name, options in redraws.items():
                cost = workflow(folder, config, "figures", *options, cores=cores)
                print(
                    f"{f'  figures, redrawing {name}':34}" + "{:8.1f}{:8.1f}{:9.0f}".format(*cost),
                    f" {cost.wall_s / study.wall_s:.1%} of the study's wall time,",
                    f"{cost.cpu_s / study.cpu_s:.1%} of its CPU time",
                )
    print(f"Two cores are {serial.wall_s / studies[2].wall_s:.2f} times as fast as one.")
    print_baseline(list(samples.values()), serial.cpu_s)
    print_forecast(jobs, serial, start_s, libraries_s)


if __name__ == "__main__":
    main()
