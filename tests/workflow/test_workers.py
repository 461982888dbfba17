"""Jobs that share a worker behave as if each had a process of its own."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import psutil
import pytest

from graybench.workers.pool import WorkerPool


@pytest.fixture
def pool():
    pool = WorkerPool()
    yield pool
    pool.retire(idle_s=0)


@pytest.fixture
def run(pool, tmp_path):
    """Runs lines of Python as a job, and returns the id of the process that ran them."""
    numbers = count()

    def run(source="", **variables):
        script = tmp_path / f"job\n{next(numbers)}.py"
        note = f"import os, pathlib\npathlib.Path({str(script)!r}).write_text(str(os.getpid()))\n"
        script.write_text(note + source)
        pool.run(str(script), os.environ | variables)
        return int(script.read_text())

    return run


def test_a_worker_is_reused_and_shares_no_names(run):
    assert run("left = 1; print('no answer')") == run("assert 'left' not in globals()")


def test_another_environment_gets_another_worker(run):
    first = run(OMP_NUM_THREADS="1")
    assert run("assert os.environ['OMP_NUM_THREADS'] == '2'", OMP_NUM_THREADS="2") != first
    assert run(OMP_NUM_THREADS="1") == first


def test_jobs_run_at_once(run, tmp_path):
    os.mkfifo(meeting := tmp_path / "meeting")
    with ThreadPoolExecutor(2) as threads:
        workers = threads.map(run, [f"open({str(meeting)!r}, {mode!r}).close()" for mode in "rw"])
    assert len(set(workers)) == 2


@pytest.mark.parametrize(
    ("source", "status"),
    [("1 / 0", 1), ("raise SystemExit(3)", 3), ("os.kill(os.getpid(), 9)", -signal.SIGKILL)],
)
def test_a_failure_is_reported_and_ends_its_worker(run, source, status):
    first = run()
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run(source)
    assert failure.value.returncode == status
    assert run() != first


def test_a_worker_that_died_while_idle_fails_no_job(run):
    first = run()
    os.kill(first, signal.SIGKILL)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert run() != first


def test_only_workers_that_have_waited_long_are_ended(pool, run):
    first = run()
    pool.retire()
    assert run() == first
    pool.retire(idle_s=0)
    assert not psutil.pid_exists(first)


def test_each_job_writes_to_its_own_log(run, tmp_path):
    run("import logging; logging.warning('sets up a handler')")
    for name in ("first", "second"):
        run(
            "import logging\nfrom graybench.logs import job_log\n"
            f"with job_log({str(tmp_path / name)!r}): logging.warning({name!r})"
        )
    assert [(tmp_path / name).read_text() for name in ("first", "second")] == [
        "first\n",
        "second\n",
    ]


SNAKEFILE = """
from graybench.workers.scripts import run_scripts_in_workers
run_scripts_in_workers(but=["alone.py"])
rule all:
    input: expand("{script}.{n}", script=["shared", "alone"], n=[1, 2])
rule note:
    output: "{script}.{n}"
    script: "{wildcards.script}.py"
"""


def test_snakemake_uses_workers_for_all_scripts_but_those_named(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    for script in ("shared.py", "alone.py"):
        (tmp_path / script).write_text(
            "import os, pathlib\nassert os.environ['OPENBLAS_NUM_THREADS'] == '1'\n"
            "pathlib.Path(snakemake.output[0]).write_text(str(os.getpid()))"
        )
    subprocess.run([sys.executable, "-m", "snakemake", "-c1"], cwd=tmp_path, check=True)
    processes = {path.name: int(path.read_text()) for path in tmp_path.glob("*.[12]")}
    assert processes["shared.1"] == processes["shared.2"]
    assert len(set(processes.values())) == 3
    assert not any(map(psutil.pid_exists, processes.values()))
