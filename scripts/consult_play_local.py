"""Load a model, with its adapter if it has one, and play all of its replicates."""

from graybench.consult.cohort.patient import Cohort
from graybench.consult.policies.local import LocalModel
from graybench.consult.run.free_play import play_replicates
from graybench.consult.run.plan import plan_of_job
from graybench.consult.run.plays import Plays, Receipt
from graybench.logs import job_log

with job_log(snakemake.log[0]):
    plan = plan_of_job(snakemake.config)
    entrant = plan.entrants[snakemake.wildcards.policy]
    if any(Receipt.read(path).unstarted for path in snakemake.input.trained):
        plays = Plays(plays=[])
    else:
        local = entrant.local
        assert local
        model = LocalModel.load(local.model, local.adapter, local.four_bit)
        policies = ((seed, model.policy(local.sampling, seed)) for seed in plan.settings.seeds)
        plays = play_replicates(plan, entrant, Cohort.read(snakemake.input.cohort), policies)
    plays.write(snakemake.output.played)
