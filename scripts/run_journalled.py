"""Make a language system's or own agent's attempts on one patient, and write a copy of them."""

import os

# Snakemake sets these to the job's threads, and the libraries read its 0 as "every core".
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", GOTO_NUM_THREADS="1")
os.environ.update(MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1", NUMEXPR_NUM_THREADS="1")
os.environ.update(NUMBA_NUM_THREADS="1")

from graybench.logs import job_log
from graybench.planning.campaign.run_job import JournalledJob
from graybench.planning.cases.store import open_case
from graybench.planning.harness.job import Job
from graybench.planning.settings import load_settings
from graybench.planning.tasks.task import TaskSet

with job_log(snakemake.log[0]):
    attempts, receipt = JournalledJob(
        Job(**snakemake.params.job),
        load_settings(snakemake.config),
        open_case(snakemake.input.case),
        **snakemake.params.digests,
    ).run(TaskSet.read(snakemake.input.tasks))
    attempts.write(snakemake.output.attempts)
    receipt.write(snakemake.output.receipt)
