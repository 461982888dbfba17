"""Ask the mediator the labelled queries, and write how often it finds the right field."""

from graybench.consult.cohort.patient import Cohort
from graybench.consult.environment.settings import MediatorSettings
from graybench.consult.outcomes.retrieval import retrieval_tables
from graybench.consult.run.lazy_encoder import lazy_mediator
from graybench.logs import job_log
from graybench.tables import write_table

with job_log(snakemake.log[0]):
    settings = MediatorSettings(**snakemake.params.mediator)
    cohort = Cohort.read(snakemake.input.cohort)
    for name, table in retrieval_tables(lazy_mediator(settings), settings.model, cohort).items():
        write_table(table, snakemake.output[name][0])
