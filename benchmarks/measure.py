"""Time a command with all of its child processes, on a given number of cores (Linux).

A process counts its parent's memory in its own peak, so this small script stands between the two.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

GRAYBENCH = Path(sys.executable).with_name("graybench")


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float  # of the largest process


def measure(folder: Path, *command: str | Path, cores: int = 1) -> Cost:
    timed = [sys.executable, __file__, str(cores), *map(str, command)]
    done = subprocess.run(timed, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(timed[3:])} failed:\n{done.stderr[-3000:]}")
    return Cost(*json.loads(done.stdout))


def workflow(folder: Path, config: Mapping[str, Any], *arguments: str, cores: int = 1) -> Cost:
    """`graybench run` with no model. It leaves `folder`/config.yaml and `folder`/results/study."""
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps({"name": "study", "models": [], **config}))
    options = ("--cores", str(cores), "--configfile", "config.yaml")
    return measure(folder, GRAYBENCH, "run", *arguments, *options, cores=cores)


def main() -> None:
    cores, command = int(sys.argv[1]), sys.argv[2:]
    if len(allowed := sorted(os.sched_getaffinity(0))) < cores:
        sys.exit(f"this needs {cores} cores")
    os.sched_setaffinity(0, allowed[-cores:])
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    start_s = time.perf_counter()
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)
    wall_s, used = time.perf_counter() - start_s, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps(Cost(wall_s, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)))


if __name__ == "__main__":
    main()
