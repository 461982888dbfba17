"""Write the consult benchmark's report.html."""

from graybench.consult.cohort.patient import Cohort
from graybench.consult.episodes import EpisodeFile
from graybench.consult.outcomes.results import Results
from graybench.consult.report.page import write_report
from graybench.logs import job_log

with job_log(snakemake.log[0]):
    write_report(
        snakemake.output.page,
        Results.read(snakemake.input.tables, snakemake.params.study),
        [EpisodeFile.read(path) for path in snakemake.input.episodes],
        Cohort.read(snakemake.input.cohort),
        snakemake.input.figures,
    )
