# What the journal means for this run: helpers for tasks.smk and models.smk.

import math
import re
import shutil

from graybench.digests import solver_digest
from graybench.planning.campaign.frozen_tasks import departs_from_frozen
from graybench.planning.campaign.free_files import needs_no_model
from graybench.planning.series import Series, is_journalled, job_priority
from graybench.planning.campaign.run_files import permit_path, receipts_folder, run_folder
from graybench.planning.campaign.survey import Survey
from graybench.planning.systems.catalogue import SCRIPTS
from graybench.planning.systems.language import MODEL_SYSTEMS
from graybench.planning.tasks.task import TaskSet

CANDIDATES = f"{RESULTS}/unverified_tasks/{{group}}/{{patient}}.json"
try:
    plan.arms  # the first look at the journal
except InputError as error:
    stop(error)

RECEIPTS = receipts_folder(plan.results).as_posix()
SESSION = "graybench.planning.harness.session"
BUILT_IN = SCRIPTS | MODEL_SYSTEMS
CODE = {
    "code: tasks": code_digest("graybench.planning.tasks.suites"),
    "code: solver": solver_digest(settings.solver),
    "code: harness": code_digest(SESSION),
    "code: scoring": code_digest("graybench.planning.outcomes.scoring"),
    "code: analysis": code_digest("graybench.planning.outcomes.accuracy"),
    **{f"code: {s}": code_digest(BUILT_IN[s].import_name) for s in plan.systems if s in BUILT_IN},
}
survey = Survey(plan)
turns = {}
starting_arms = [
    list(arm)
    for arm in plan.arms
    if is_journalled(arm.system) and survey.may_start(Series(*arm[1:]))
]

EDITION = checksum(
    [
        starting_arms,
        CODE,
        [*survey.terms.values()],
        settings.seeds,
        settings.patients,
        settings.journal,
    ]
)[:12]
FREEZE = f"{RESULTS}/freezes/{EDITION}.json"
EVALUATED = f"{RESULTS}/stamps/evaluated/{EDITION}"


@cache
def frozen_stamp(group, patient):
    built = Path(CANDIDATES.format(group=group, patient=patient))
    departs = workflow.is_main_process and plan.journal.exists and built.exists()
    departs = departs and departs_from_frozen(plan.journal, TaskSet.read(built))
    return rerun_stamp(f"frozen/{group}/{patient}", departs)


def scheduled_tasks(wildcards):
    return [
        TASKS.format(group=group, patient=patient)
        for group, patients in scheduled_groups().items()
        for patient in patients
    ]


def limit_name(series):
    """The resource that limits how many of its jobs run at once."""
    name = f"endpoint_{series.model}" if series.model else f"agent_{series.system}"
    return re.sub(r"\W", "_", name)


def job_limit(series):
    """Spare jobs start up while others talk to the model. Attempts stay within max_concurrent."""
    if not series.model:
        return settings.agents[series.system].max_concurrent
    return settings.endpoints[series.model].max_concurrent * 3 // 2


limits = {limit_name(series): job_limit(series) for series in survey.terms}
for name, limit in limits.items():
    if name not in workflow.global_resources:  # --resources wins
        workflow.register_resource(name, limit)

if workflow.is_main_process and survey.terms:
    if getattr(workflow.execution_settings, "no_hooks", False):
        stop("--no-hooks would skip the check that must come before any model is called")


def may_need_models():
    """False if every target is a file, or a rule that makes files, before any journalled attempt."""
    outputs = {rule.name: rule.output for rule in workflow.rules if rule.output}
    files = (file for target in TARGETS for file in outputs.get(target, [target]))
    return not all(needs_no_model(plan.results, file) for file in files)


def journalled_path(system):
    """Any label, not only this run's: earlier reruns are copied from the journal too."""
    model = "{model}/" if system in MODEL_SYSTEMS else ""
    return f"{{track}}/{system}{{label}}/{model}{{replicate}}/{{patient}}"


def of_job(system, function, *arguments):
    """A function of a Job, as one of the wildcards of the system's rule."""
    pattern = f"{RESULTS}/attempts/{journalled_path(system)}.json"
    return lambda wildcards: function(job_writing(pattern, wildcards), *arguments)


def turn(job):
    """A job's stamp of unstarted attempts, and the file that it must wait for to start them.

    A job with none keeps the file that it last waited for, so a new edition does not rerun it.
    `ancient` would not do: Snakemake overlooks all changes below such a file while it remakes it.
    """
    if not workflow.is_main_process:  # or each cluster job would survey the whole evaluation
        return []
    if job.path not in turns:
        current = FREEZE if job.track == "evaluation" else EVALUATED
        note = Path(RESULTS, "stamps", "after", job.path)
        if survey.to_start(job):
            write_text(note, current)
        last = [note.read_text()] if note.exists() else []
        after = [path for path in last if path == current or Path(path).exists()]
        turns[job.path] = after + rerun_stamp(f"unstarted/{job.path}", survey.is_outdated(job))
    return turns[job.path]


def attempts_to_start(job):
    """A cluster job has its resources already, and need not ask the journal for them."""
    return survey.to_start(job) if workflow.is_main_process else 0


def cores_held(job):
    """A job that can only copy or replay waits for no model. SLURM has no job without a core."""
    return 0 if workflow.local_exec and attempts_to_start(job) else 1


def limit_held(job, name):
    return int(name == limit_name(Series.of(job)) and attempts_to_start(job) > 0)


def longest_minutes(job):
    """An hour for the solves, and every wait at its timeout; but a day is most clusters' limit."""
    if job.model:
        wait_s = MODEL_SYSTEMS[job.system].max_calls * settings.endpoints[job.model].timeout_s
    else:
        wait_s = settings.agents[job.system].timeout_s
    return min(60 + math.ceil(attempts_to_start(job) * wait_s / 60), 24 * 60)


def receipts(tracks):
    jobs = (job for patient in scheduled_patients() for job in jobs_of(patient).values())
    running = (job for job in jobs if job.track in tracks and plan.may_run(job.system, job.rerun))
    return [f"{RECEIPTS}/{job.path}" for job in running if is_journalled(job.system)]
