"""Copy the cases that a person has finished from the journal."""

from graybench.consult.cohort.patient import Cohort
from graybench.consult.run.episode_log import copy_played
from graybench.consult.run.plan import plan_of_job
from graybench.logs import job_log

with job_log(snakemake.log[0]):
    plan = plan_of_job(snakemake.config)
    entrant = plan.entrants[snakemake.wildcards.policy]
    plays, receipt = copy_played(plan, entrant, Cohort.read(snakemake.input.cohort))
    plays.write(snakemake.output.played)
    receipt.write(snakemake.output.receipt)
