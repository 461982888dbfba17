# graybench: from patient files to certified tasks, attempts, statistics and figures.


include: "workflow/rules/common.smk"
include: "workflow/rules/planning.smk"


# Each stage reads only the files of those above it. `figures` leaves out all that runs a system
# or reads a matrix, so the stored tables are taken as they are.
if not plan.redraws_only:

    include: "workflow/rules/cases.smk"
    include: "workflow/rules/tasks.smk"
    include: "workflow/rules/scripted.smk"
    include: "workflow/rules/models.smk"
    include: "workflow/rules/outcomes.smk"


include: "workflow/rules/statistics.smk"
include: "workflow/rules/review.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/manuscript.smk"
include: "workflow/rules/report.smk"


rule all:
    """The whole paper."""
    default_target: True
    input:
        products,


rule scripted:
    """All that needs no model."""
    input:
        products,


rule tasks:
    """The certified tasks."""
    input:
        table("tasks"),


rule figures:
    """Statistics, figures, tables and the report, from stored outcomes."""
    input:
        products,
