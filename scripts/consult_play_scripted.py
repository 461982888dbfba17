"""Let a scripted agent see every patient."""

from graybench.consult.cohort.patient import Cohort
from graybench.consult.policies.own import load_policy
from graybench.consult.policies.scripted import constant, guideline
from graybench.consult.run.free_play import play_replicates
from graybench.consult.run.plan import plan_of_job
from graybench.logs import job_log

with job_log(snakemake.log[0]):
    plan = plan_of_job(snakemake.config)
    entrant = plan.entrants[snakemake.wildcards.policy]
    own = plan.settings.own_policies.get(entrant.name)
    scripts = {"constant": constant(), "guideline": guideline(plan.settings.rules)}
    policy = load_policy(own) if own else scripts[entrant.name]
    cohort = Cohort.read(snakemake.input.cohort)
    play_replicates(plan, entrant, cohort, [(0, policy)]).write(snakemake.output.played)
