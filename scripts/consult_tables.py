"""Write every table of the consult benchmark."""

from graybench.consult.cohort.patient import Cohort
from graybench.consult.episodes import EpisodeFile
from graybench.consult.outcomes.design import Design
from graybench.consult.outcomes.tabulate import tabulate
from graybench.logs import job_log
from graybench.tables import write_table

with job_log(snakemake.log[0]):
    files = [EpisodeFile.read(path) for path in snakemake.input.episodes]
    tables = tabulate(files, Cohort.read(snakemake.input.cohort), Design(**snakemake.params.study))
    for name, table in tables.items():
        write_table(table, snakemake.output[name][0])
