import importlib.util
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.workflow import ROOT


def why_not():
    if not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare"])):
        return "needs Debian's slurmctld, slurmd, slurm-client, munge and iproute2"
    if not importlib.util.find_spec("snakemake_executor_plugin_slurm"):
        return "needs the extra `slurm`"
    if os.geteuid() or subprocess.run(["unshare", "--net", "--mount", "true"]).returncode:
        return "needs root, to start SLURM in namespaces of its own"
    return None


def test_a_system_is_rerun_on_slurm_through_a_cancellation_and_a_requeue(tmp_path):
    if reason := why_not():
        pytest.skip(reason)
    scenario = [sys.executable, "-m", "tests.cluster.rerun_on_slurm", tmp_path]
    subprocess.run([ROOT / ".ci/slurm", *scenario], cwd=ROOT, check=True, timeout=600)
