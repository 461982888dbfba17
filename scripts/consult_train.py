"""Train one adapter, or resume doing so."""

from graybench.consult.run.train_job import run_training
from graybench.journal.interrupts import catching_sigterm
from graybench.logs import job_log

with job_log(snakemake.log[0]), catching_sigterm():
    run_training(
        snakemake.config,
        snakemake.wildcards.run,
        snakemake.input.cohort,
        snakemake.log[0],
        gpus=int(snakemake.resources.get("gpu", 1)),
    )
