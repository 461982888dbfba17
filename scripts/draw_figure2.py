"""Draw Figure 2 from the stored tables."""

from graybench.figures.style import save_figure
from graybench.logs import job_log
from graybench.planning.figures.figure2 import draw_figure2
from graybench.planning.manuscript.study import Study

with job_log(snakemake.log[0]):
    study = Study.read(snakemake.input, snakemake.params.study)
    save_figure(draw_figure2(study), snakemake.output.figure[0])
