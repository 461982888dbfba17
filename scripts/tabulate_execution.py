"""Write the tables of how the campaign was run."""

from graybench.logs import job_log
from graybench.planning.campaign.execution import execution_table, running_order_table
from graybench.planning.campaign.freeze import Scheduled
from graybench.planning.settings import load_settings
from graybench.tables import write_table

with job_log(snakemake.log[0]):
    settings, given = load_settings(snakemake.config), snakemake.input
    scheduled = Scheduled.read(settings, snakemake.params.arms, given.cohort, given.tasks)
    order = running_order_table(scheduled)
    write_table(order, snakemake.output.running_order[0])
    write_table(
        execution_table(scheduled, snakemake.params.code, order), snakemake.output.execution[0]
    )
