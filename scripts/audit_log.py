"""Write the audit's tables and Figure 4."""

from graybench.figures.style import save_figure
from graybench.logs import job_log
from graybench.planning.audit.findings import audit_runs
from graybench.planning.audit.log import read_log
from graybench.planning.audit.tables import audit_tables, tables_by_planner
from graybench.planning.figures.figure4 import describe_source, draw_figure4
from graybench.tables import write_table

with job_log(snakemake.log[0]):
    data_source = snakemake.params.data_source
    log = read_log(snakemake.input.planning_log, public_patients=data_source is not None)
    audited = audit_runs(log.runs)
    tables = tables_by_planner(audited) if data_source else audit_tables(audited)
    for name, frame in tables.items():
        frame["source"] = data_source or "user_log"
        write_table(frame, snakemake.output[f"audit_{name}"][0])
    save_figure(draw_figure4(audited, describe_source(data_source)), snakemake.output.figure[0])
