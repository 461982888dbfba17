# The planning benchmark's settings, paths and schedule.

from graybench.planning.settings import load_settings
from graybench.planning.run_plan import RunPlan
from graybench.workers.scripts import run_scripts_in_workers

try:
    settings = load_settings(config)
except InputError as error:
    stop(error)

# Paid attempts, and families from plug-ins, share nothing with other jobs.
ALONE = ["run_journalled.py", *(["build_tasks.py"] if settings.extra_families else [])]
run_scripts_in_workers(but=ALONE)

plan = RunPlan(settings, TARGETS)
RESULTS = plan.results.as_posix()
LOGS = f"{RESULTS}/logs"
COHORT = f"{RESULTS}/cohort.json"
CASE = f"{RESULTS}/cases/{{patient}}"
TASKS = f"{RESULTS}/tasks/{{group}}/{{patient}}.json"

if plan.redraws_only and not Path(f"{RESULTS}/tables/attempts.parquet").exists():
    stop(f"{RESULTS} has no attempts to draw yet; run the target `scripted` or the default first")
if plan.redraws_only and not Path(COHORT).exists():
    stop(f"{COHORT} is missing; run the target `scripted` to build it again")


wildcard_constraints:
    patient=ALIAS_PATTERN,
    model=ALIAS_PATTERN,
    track=ALIAS_PATTERN,
    replicate=r"\d+",
    group="evaluation|development",


def patient_files_stamp(wildcards):
    """An input, since a changed param goes unnoticed in results copied without .snakemake/."""
    files = FINGERPRINTS.get(wildcards.patient)
    return stamp(f"files/{wildcards.patient}", script="convert_case", uses=files)


def cohort():
    """The patients by group. In an input function, this waits until they are known."""
    if not plan.redraws_only:
        checkpoints.choose_patients.get()
    return json.loads(Path(COHORT).read_text())


def scheduled_groups():
    return {group: cohort()[group] for group in sorted(plan.groups, reverse=True)}


def scheduled_patients():
    return list(dict.fromkeys(p for group in scheduled_groups().values() for p in group))


@cache
def _jobs_by_patient(cohort_text):
    jobs = defaultdict(dict)
    for job in plan.jobs(json.loads(cohort_text)):
        jobs[job.patient][f"{RESULTS}/attempts/{job.path}"] = job
    return jobs


def jobs_of(patient):
    """A patient's jobs, by the file that each one writes."""
    return _jobs_by_patient(Path(COHORT).read_text())[patient]


def attempts_of(script):
    """The output pattern of a scripted system's rule."""
    labelled = f"{script}@{plan.rerun}" if plan.rerun else script
    return f"{RESULTS}/attempts/{{track}}/{labelled}/{{patient}}.json"


def job_writing(pattern, wildcards):
    return jobs_of(wildcards.patient)[pattern.format(**wildcards)]


def tasks_of_track(wildcards):
    return TASKS.format(group=plan.tracks[wildcards.track].group, patient=wildcards.patient)


def tasks_of_patient(wildcards):
    groups = dict.fromkeys(job.group for job in jobs_of(wildcards.patient).values())
    return [TASKS.format(group=group, patient=wildcards.patient) for group in groups]


def available_jobs(patient):
    """Those that this run may do, and those whose attempts are there already."""
    return {
        path: job
        for path, job in jobs_of(patient).items()
        if plan.may_run(job.system, job.rerun) or Path(path).exists()
    }


def attempts_of_patient(wildcards):
    return list(available_jobs(wildcards.patient))


def jobs_on_track(track):
    jobs = (item for patient in scheduled_patients() for item in available_jobs(patient).items())
    return {path: job for path, job in jobs if job.track == track}


def schedule_of_patient(wildcards):
    return [job.model_dump(mode="json") for job in jobs_of(wildcards.patient).values()]
