"""Draw the consult benchmark's figures from its stored tables and episodes."""

from graybench.consult.cohort.patient import Cohort
from graybench.consult.episodes import EpisodeFile
from graybench.consult.figures.comparison import draw_comparison
from graybench.consult.figures.diagram import draw_diagram
from graybench.consult.figures.example import draw_example
from graybench.consult.figures.subgroups import draw_subgroups
from graybench.consult.figures.training import draw_training
from graybench.consult.outcomes.results import Results
from graybench.figures.style import save_figure
from graybench.logs import job_log

with job_log(snakemake.log[0]):
    results = Results.read(snakemake.input.tables, snakemake.params.study)
    files = [EpisodeFile.read(path) for path in snakemake.input.episodes]
    cohort = Cohort.read(snakemake.input.cohort)
    save_figure(draw_diagram(results), snakemake.output.diagram[0])
    save_figure(draw_example(results, files, cohort), snakemake.output.example[0])
    save_figure(draw_comparison(results), snakemake.output.comparison[0])
    save_figure(draw_subgroups(results), snakemake.output.subgroups[0])
    for name, policies in results.design.training_figures.items():
        save_figure(draw_training(results, policies), snakemake.output[name][0])
