# graybench: from patient files to certified tasks, attempts, statistics and figures.


include: "workflow/rules/common.smk"
include: "workflow/rules/execution.smk"


# A run is of one benchmark. Each stage reads only the files of those above it. `figures` leaves
# out all that runs a system or reads a matrix, so the stored results are taken as they are.
if IS_CONSULT:

    include: "workflow/rules/consult.smk"

    if not plan.redraws_only:

        include: "workflow/rules/consult_cohort.smk"
        include: "workflow/rules/consult_training.smk"
        include: "workflow/rules/consult_episodes.smk"
    include: "workflow/rules/consult_results.smk"

else:

    include: "workflow/rules/planning.smk"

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
    """The whole paper, of the benchmark that the config is for."""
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


rule consult:
    """The consult benchmark, by default as config/consult.yaml has it."""
    input:
        products,
