# Where jobs run: on this machine, on a cluster, or in a conda environment. For both benchmarks.

from concurrent.futures import ThreadPoolExecutor

from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from graybench.environments import write_conda_file
from graybench.journal.origin import Origin
from graybench.journal.stale_locks import free_stale_locks, note_locks

if workflow.is_main_process:
    free_stale_locks()
if workflow.remote_exec:
    # Under --verbose, the SLURM plugin would write every variable to the job's log, keys included.
    logger.addFilter(lambda record: not str(record.msg).startswith("environment: "))
    # If SIGTERM ended the shell, SLURM would kill the script before its reply has come.
    shell.prefix("set -euo pipefail; trap : TERM; ")


def conda_environment(*extras):
    """For a rule's `conda:`. `extras` are graybench's, as pyproject.toml names them."""
    if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
        return str(ROOT / "envs" / "graybench.yaml")
    return str(write_conda_file(Path(".snakemake", "graybench", "envs").absolute(), extras))


ENVIRONMENT = conda_environment()


def prepare_scheduler(limits):
    """Call in `onstart`, with the names of the resources that limit jobs without a core.

    Snakemake has no option for any of these three, so they reach into it.
    """
    note_locks(getattr(workflow.persistence, "_lockfile", {}).values())
    if not workflow.local_exec:
        return
    # Its limit on submissions leaves a timer ticking for every finished job, and a few hundred
    # of those take a core. A local run submits nothing.
    workflow.scheduler.job_rate_limiter = None
    # It keeps five workers for jobs without a core, whatever their resources allow.
    if waiting := sum(workflow.global_resources[name].value for name in limits):
        executor = workflow.scheduler._executor
        executor.pool = ThreadPoolExecutor(executor.workers + waiting)


def origin_of_run(journal, endpoints):
    """Call in `onstart`, with the endpoints to be called, by alias. None off a cluster."""
    if workflow.local_exec or not endpoints:
        return None
    origin = Origin.here(journal)
    for alias in (alias for alias, endpoint in endpoints.items() if endpoint.is_local):
        print(
            f"Warning: only jobs that run on {origin.host} can reach {alias}. Others will leave "
            f"their attempts unstarted, until endpoints.{alias}.base_url names the server's host.",
            file=sys.stderr,
        )
    return origin
