"""One system is rerun on SLURM, through a cancellation and a requeue, and locally beside it.

test_slurm.py runs this inside .ci/slurm, whose private network only servers of its own can reach.
"""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pandas.testing import assert_frame_equal

from tests.support.model_server import ModelServer
from tests.support.players import right_answer
from tests.support.workflow import ROOT, Workflow

KEY = "a-key-that-no-file-may-hold"
TABLES = ("attempts", "accuracy", "decisions", "goals")
TARGETS = [f"results/test/tables/{name}.parquet" for name in TABLES]
RERUN = ["--config", "only=[agent]", "rerun=again"]
ON_SLURM = ["--profile", str(ROOT / "profiles/slurm")]
# The plugin waits ten seconds longer before each look at the queue, and has no option for that.
IMPATIENT_SNAKEMAKE = """
import asyncio, snakemake.cli, snakemake_executor_plugin_slurm as plugin
plugin.Executor.sleep = lambda self: asyncio.sleep(0.5)
snakemake.cli.main()
"""


class ImpatientWorkflow(Workflow):
    def command(self, *arguments, **options):
        python, _, _, *rest = super().command(*arguments, **options)
        return [python, "-c", IMPATIENT_SNAKEMAKE, *rest]


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def await_state(job, *states):
    while slurm("squeue", "--noheader", "--states=all", "--format=%T", "-j", job)[0] not in states:
        time.sleep(0.2)


def requeue_now(job):
    await_state(job, "PENDING")
    slurm("scontrol", "update", f"JobId={job}", "StartTime=now")


class Disturber:
    """Cancels the job in an attempt's first call, and requeues its retry in a second call."""

    def __init__(self, pool):
        self.pool, self.jobs = pool, []

    def __call__(self, request):
        answer = right_answer(request)
        function = answer["tool_calls"][-1]["function"]["name"]
        if (len(self.jobs), function) == (0, "optimize"):
            self.disturb("scancel")
        elif len(self.jobs) == 1 and function == "submit":
            self.pool.submit(requeue_now, self.disturb("scontrol", "requeue"))
        return answer

    def disturb(self, *command):
        (job,) = slurm("squeue", "--noheader", "--states=running", "--format=%i")
        self.jobs.append(job)
        slurm(*command, job)
        time.sleep(2)  # the reply comes well after SIGTERM
        return job


def files_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


def study(folder, server):
    endpoints = {"m": server.settings(api_key_env="TEST_KEY")}
    config = {"systems": ["arithmetic", "agent"], "models": ["m"], "seeds": [0]}
    workflow = ImpatientWorkflow(folder, endpoints=endpoints, **config)
    workflow.environment["TEST_KEY"] = KEY
    return workflow


def main(folder):
    with (
        ModelServer(right_answer, key=KEY) as server,
        ModelServer(right_answer, key=KEY) as local_server,
        ThreadPoolExecutor() as pool,
    ):
        cluster = study(folder / "cluster", server)
        cluster.run(*TARGETS)
        calls = len(server.requests)
        kept = ("results/test/attempts", "results/test/tasks", "journal/test/attempts")
        before = {path: file for k in kept for path, file in files_of(cluster.folder / k).items()}

        shutil.copytree(cluster.folder, folder / "local")
        local = study(folder / "local", local_server)
        local_run = pool.submit(local.run, *TARGETS, *RERUN)

        server.script = disturber = Disturber(pool)
        keeping_logs = ["--verbose", "--slurm-keep-successful-logs"]
        rules = cluster.run(*TARGETS, *ON_SLURM, *keeping_logs, *RERUN).rules
        local_run.result()
        assert "Nothing to be done" in cluster.run(*TARGETS, *RERUN).output

    states = slurm("squeue", "--noheader", "--states=all", "--sort=i", "--format=%T")
    assert states == ["CANCELLED", "COMPLETED", "COMPLETED"], states  # the last one scores
    assert disturber.jobs == ["1", "2"]
    assert {rule for rule in rules if rule.startswith("run_")} == {"run_agent"}
    endings = b"".join(p.read_bytes() for p in (cluster.folder / "journal").rglob("*.end.json"))
    assert endings.count(b'"suspended"') == 2

    assert len(server.requests) - calls == len(local_server.requests) == calls
    for name in TABLES:
        # Token counts vary with the digits of the solve times that the agent is told.
        ours, theirs = (w.table(name).filter(regex="^(?!.*(tokens|_s$))") for w in (cluster, local))
        assert_frame_equal(ours, theirs)
    assert cluster.table("attempts").query("rerun == 'again'").failure.tolist() == [""] * 6

    after = files_of(cluster.folder)
    assert all(after[path] == file for path, file in before.items())
    assert any("slurm_logs" in path.parts for path in after)
    assert not [path for path, (_, content) in after.items() if KEY.encode() in content]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
