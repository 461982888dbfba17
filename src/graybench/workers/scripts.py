"""Have Snakemake run its Python scripts in a pool of workers.

Loading numba, pandas or cvxpy takes longer than most jobs' work.
"""

import atexit
import os
from collections.abc import Collection

import snakemake.script

from graybench.workers.pool import WorkerPool

_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "GOTO_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS"),
)


def run_scripts_in_workers(but: Collection[str]) -> None:
    """The scripts named in `but`, and jobs with software of their own, still get a new process."""
    pool = WorkerPool()
    atexit.register(pool.retire, idle_s=0)

    class PooledScript(snakemake.script.PythonScript):
        def execute_script(self, fname: str, edit: bool = False) -> None:
            pool.retire()
            own_software = self.conda_env or self.container_img or self.env_modules
            watched = self.bench_record is not None or self.shadow_dir
            if own_software or watched or self.path.get_filename() in but:
                return super().execute_script(fname, edit)
            # As Snakemake sets them for a process of the job's own.
            environment = os.environ | dict.fromkeys(_THREAD_LIMITS, str(self.threads))
            if folder := self.resources.get("tmpdir"):
                environment["TMPDIR"] = folder
            pool.run(fname, environment)

    snakemake.script.PythonScript = PooledScript
