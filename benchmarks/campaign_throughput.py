"""How near a campaign comes to what its endpoint's concurrency limit allows.

    python -m benchmarks.campaign_throughput [--attempts 300] [--delay-s 5] [--concurrent 8]

The real workflow runs on phantoms against a scripted server on loopback, from certified tasks to
the accuracy table. The harness's own time is that of an attempt, less its calls and its solves.
"""

import argparse
import math
import os
import statistics
import tempfile
import time
from datetime import datetime
from itertools import pairwise

from graybench.journal.claims import Entry
from graybench.journal.lines import read_document
from graybench.journal.store import Journal
from graybench.records import Json
from tests.support.model_server import ModelServer
from tests.support.players import right_answer
from tests.support.workflow import Workflow


def seconds_between(first: Json, second: Json) -> float:
    start, end = (datetime.fromisoformat(line["time"]) for line in (first, second))
    return (end - start).total_seconds()


def harness_s(entry: Entry) -> float:
    events = entry.events()
    ending = read_document(entry.path.with_suffix(".end.json"))
    waited_s = 0.0
    for before, event in pairwise(events):
        if event["event"] == "reply":
            waited_s += event["exchange"]["seconds"]
        elif event["event"] == "step" and event["step"]["function"] == "optimize":
            waited_s += seconds_between(before, event)  # with the wait for a core
    return seconds_between(events[0], ending) - waited_s


def children_cpu_s() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--attempts", type=int, default=300, help="at least this many")
    parser.add_argument("--delay-s", type=float, default=5.0)
    parser.add_argument("--concurrent", type=int, default=8)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--system", choices=["interpreter", "agent"], default="interpreter")
    parser.add_argument("--patients", nargs="+", default=["pt_1", "pt_2", "pt_3", "pt_4", "pt_5"])
    options = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as folder,
        ModelServer(right_answer, delay_s=options.delay_s) as server,
    ):
        workflow = Workflow(
            folder,
            patients=options.patients,
            systems=[options.system],
            models=["scripted"],
            endpoints={"scripted": server.settings(max_concurrent=options.concurrent)},
        )
        workflow.run("tasks", cores=options.cores)
        eligible = int((workflow.table("tasks").status == "eligible").sum())
        workflow.config["seeds"] = list(range(math.ceil(options.attempts / eligible)))
        started_s, cpu_before_s = time.monotonic(), children_cpu_s()
        workflow.run("results/test/tables/accuracy.parquet", cores=options.cores)
        wall_s, cpu_s = time.monotonic() - started_s, children_cpu_s() - cpu_before_s

        attempts = workflow.table("attempts")
        assert (attempts.status == "decided").all() and attempts.correct.dropna().all()
        journal = Journal(workflow.folder / "journal", "test")
        own_s = sorted(map(harness_s, journal.entries(f"{options.system}+scripted")))

    floor_s = len(server.requests) * options.delay_s / options.concurrent
    print(f"{len(attempts)} attempts, {len(server.requests)} calls of {options.delay_s:g} s")
    print(f"at most {server.peak_concurrency} at once, of {options.concurrent} allowed")
    print(f"{wall_s:.0f} s in all: {wall_s / floor_s:.2f} times the limit's {floor_s:.0f} s")
    print(
        f"harness per attempt, calls and solves aside: median {statistics.median(own_s):.3f} s, "
        f"mean {statistics.mean(own_s):.3f} s, longest {own_s[-1]:.3f} s"
    )
    print(f"CPU per attempt, with solves, start-up and scoring: {cpu_s / len(attempts):.2f} s")


if __name__ == "__main__":
    main()
