# Build each patient's tasks, then verify them with code that shares nothing with the builder.

from graybench.planning.tasks.hard.plugins import plugin_digest

PLUGINS = [plugin_digest(name) for name in settings.extra_families]


include: "campaign.smk"


rule build_tasks:
    """Make the requests, with their certificates and witnesses, or take those that are frozen."""
    input:
        case=CASE,
        frozen=lambda wildcards: frozen_stamp(wildcards.group, wildcards.patient),
        code=stamp("build_tasks", uses=[settings.solver, settings.recipe, PLUGINS]),
    output:
        tasks=CANDIDATES,
    log:
        f"{LOGS}/build_tasks/{{group}}/{{patient}}.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        solver=settings.solver,
        # Snakemake stores params as plain text, so the seed is not among them.
        recipe=settings.recipe.model_dump(mode="json", exclude={"suite_seed"}),
        journal=str(settings.journal),
        campaign=settings.name,
    script:
        "../../scripts/build_tasks.py"


rule verify_tasks:
    """Check every certificate and witness from the case alone. What fails is never run."""
    input:
        case=CASE,
        tasks=CANDIDATES,
        code=stamp("verify_tasks"),
    output:
        tasks=TASKS,
    log:
        f"{LOGS}/verify_tasks/{{group}}/{{patient}}.log",
    priority: 1
    conda:
        ENVIRONMENT
    script:
        "../../scripts/verify_tasks.py"


rule tabulate_tasks:
    input:
        cohort=COHORT,
        tasks=scheduled_tasks,
        code=stamp("tabulate_tasks", uses=sorted(plan.tracks)),
    output:
        tasks=table("tasks"),
        track_tasks=table("track_tasks"),
    log:
        f"{LOGS}/tabulate_tasks.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        tracks=[track.tasks_of or name for name, track in plan.tracks.items()],
    script:
        "../../scripts/tabulate_tasks.py"


products += table("tasks")
