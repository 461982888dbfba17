"""Buy what the journal lacks of a model's episodes, and write a copy of them all."""

from graybench.consult.cohort.patient import Cohort
from graybench.consult.run.lazy_encoder import lazy_mediator
from graybench.consult.run.paid_play import PaidPlay
from graybench.consult.run.plan import plan_of_job
from graybench.journal.interrupts import catching_sigterm
from graybench.logs import job_log

with job_log(snakemake.log[0]), catching_sigterm():
    plan = plan_of_job(snakemake.config)
    entrant = plan.entrants[snakemake.wildcards.policy]
    player = PaidPlay(plan, entrant, lazy_mediator(plan.settings.mediator))
    plays, receipt = player.run(Cohort.read(snakemake.input.cohort))
    plays.write(snakemake.output.played)
    receipt.write(snakemake.output.receipt)
