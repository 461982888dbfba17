"""Time each way into graybench on a small and a large input.

    OMP_NUM_THREADS=1 python benchmarks/interfaces.py DATA/pt_329 DATA/pt_330

Commands are timed whole, start-up included, on one core. Calls over MCP are timed by the clock, at
the client; all else is CPU time. The kernels are compiled beforehand, as they are once a machine.
"""

import argparse
import asyncio
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from audit_scaling import write_log
from mcp import Client, StdioServerParameters
from measure import GRAYBENCH, measure, workflow

from graybench.api import Case, Session, load_case, routine_request
from graybench.planning.systems import controller

AUDITED_RUNS = {"small": 40, "large": 4_000}
Timings = Iterator[tuple[str, float]]


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start_s = time.process_time()
    return function(*arguments), time.process_time() - start_s


def calls_to_time(case: Case) -> list[tuple[str, dict[str, Any]]]:
    """The controller's first plan, looked at in every way and submitted."""
    session = Session(case, routine_request(case))
    controller.run(session.call)
    planning = [(step.function, step.arguments) for step in session.steps[:3]]
    plan, target = {"plan_id": "plan_1"}, next(iter(case.prescriptions_gy))
    metrics = [{"structure": name, "metric": "D50"} for name in case.structures]
    return [
        *planning,
        ("get_metrics", plan | {"metrics": metrics}),
        ("get_dvh", plan | {"structure": "External"}),
        ("compare_to_goals", plan),
        ("normalize", plan | {"structure": target, "metric": "D99", "value": 60}),
        ("submit", plan),
    ]


def time_api(patient: Path, calls: list[tuple[str, dict[str, Any]]]) -> Timings:
    case, seconds = timed(load_case, patient)
    yield "api: load_case", seconds
    session = Session(case, routine_request(case))
    for function, arguments in calls:
        result, seconds = timed(session.call, function, arguments)
        assert "error" not in result, result
        yield f"api: {function}", seconds


async def time_mcp(patient: Path, calls: list[tuple[str, dict[str, Any]]]) -> dict[str, float]:
    command = [str(GRAYBENCH), "serve", str(patient)]
    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    start_s = time.perf_counter()
    async with Client(server) as client:
        await client.list_tools()
        seconds = {"MCP: start, with load_case": time.perf_counter() - start_s}
        for function, arguments in calls:
            start_s = time.perf_counter()
            result = await client.call_tool(function, arguments)
            seconds[f"MCP: {function}"] = time.perf_counter() - start_s
            assert not result.is_error, result
    return seconds


def time_commands(patient: Path, audited_runs: int, folder: Path) -> Timings:
    data = {"source": "openkbp", "path": str(patient.parent)}
    config = {"data": data, "patients": [patient.name], "systems": ["controller", "arithmetic"]}
    for name, arguments in {
        "dry run": ["scripted", "--dry-run"],
        "tasks": ["tasks"],
        "scripted, after tasks": ["scripted"],
        "nothing to do": ["scripted"],
        "figures, all redrawn": ["figures", "--forceall"],
    }.items():
        yield f"run: {name}", workflow(folder, config, *arguments).cpu_s
    write_log(audited_runs, folder / "log.csv")
    attempt = f"evaluation/controller/{patient.name}/routine/0"
    for arguments in (
        ["--help"],
        ["check", "--configfile", "config.yaml"],
        ["export", "results/study", attempt, "--out", "plan"],
        ["audit", "log.csv", "--out", "audit"],
    ):
        yield f"graybench {arguments[0]}", measure(folder, GRAYBENCH, *arguments).cpu_s
    yield "api: import", measure(folder, sys.executable, "-c", "import graybench.api").cpu_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for size in AUDITED_RUNS:
        parser.add_argument(size, type=Path, help="a patient's folder")
    columns = {}
    for size, given in vars(parser.parse_args()).items():
        patient = given.resolve()
        calls = calls_to_time(load_case(patient))
        with tempfile.TemporaryDirectory() as folder:
            seconds = dict(time_commands(patient, AUDITED_RUNS[size], Path(folder)))
        columns[size] = seconds | dict(time_api(patient, calls))
        columns[size] |= asyncio.run(time_mcp(patient, calls))
    table = pd.DataFrame(columns)
    print(table.assign(ratio=table.large / table.small).to_string(float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
