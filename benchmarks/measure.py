"""Time a command with all of its child processes, on a given number of cores (Linux)."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

GRAYBENCH = (sys.executable, str(Path(sys.executable).with_name("graybench")))
# An installed package has its bytecode.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    """Of the largest process, and never below that of the one that measures."""


def measure(folder: Path, *command: str | Path, cores: int = 1) -> Cost:
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    if len(allowed) < cores:
        sys.exit(f"this needs {cores} cores")
    log = folder / "output.log"
    with log.open("w") as output:
        start_s = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read_text()[-3000:]}")
    cpu_s = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start_s, cpu_s, usage.ru_maxrss / 1024)


def workflow(folder: Path, config: Mapping[str, Any], *arguments: str, cores: int = 1) -> Cost:
    """`graybench run` with no model, whose results go to `folder`/results/study."""
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump({"name": "study", "models": [], **config}))
    options = ("--cores", str(cores), "--configfile", "config.yaml")
    return measure(folder, *GRAYBENCH, "run", *arguments, *options, cores=cores)
