"""Build the cohort, and name the patients that could not be used."""

import logging

from graybench.consult.run.cohort_job import cohort_of
from graybench.consult.run.plan import plan_of_job
from graybench.consult.run.plays import Receipt
from graybench.consult.run.series import notes_purchases
from graybench.journal.interrupts import catching_sigterm
from graybench.logs import job_log

with job_log(snakemake.log[0]), catching_sigterm():
    plan, logger = plan_of_job(snakemake.config), logging.getLogger("graybench")
    notes = notes_purchases(plan)
    cohort = cohort_of(plan, notes)
    for problem in cohort.problems:
        logger.info("%s is left out: %s (%s)", problem.patient, problem.kind, problem.detail)
    if cohort.problems:
        logger.warning("%s names %d unusable patients.", snakemake.log[0], len(cohort.problems))
    cohort.write(snakemake.output.cohort)
    Receipt(series=notes.stored_series if notes else "").write(snakemake.output.receipt)
