"""Judge one policy's episodes on every track."""

from graybench.consult.cohort.patient import Cohort
from graybench.consult.run.judging import judge_policy
from graybench.consult.run.plan import plan_of_job
from graybench.consult.run.plays import Plays
from graybench.journal.interrupts import catching_sigterm
from graybench.logs import job_log

with job_log(snakemake.log[0]), catching_sigterm():
    plan = plan_of_job(snakemake.config)
    entrant = plan.entrants[snakemake.wildcards.policy]
    played = next(map(Plays.read, snakemake.input.played), None)
    episodes, receipt = judge_policy(plan, entrant, Cohort.read(snakemake.input.cohort), played)
    episodes.write(snakemake.output.episodes)
    receipt.write(snakemake.output.receipt)
