"""Refuse a results folder whose scores are older than its tasks or attempts.

A run that was stopped halfway leaves one. Files' times cannot tell: copying changes them.
"""

from collections.abc import Iterable, Iterator
from functools import cache

from graybench.errors import InputError
from graybench.planning.harness.attempt import Attempt
from graybench.planning.harness.job import Job
from graybench.planning.optimize.settings import SolverSettings
from graybench.planning.outcomes.outcome import Outcome
from graybench.planning.report.identity import attempt_id
from graybench.planning.series import is_journalled
from graybench.planning.sharing.bundle import StoredCampaign, by_patient, scheduled_id
from graybench.planning.tasks.task import Task
from graybench.records import checksum

RUN_AGAIN = "run the workflow with its config until it ends, and try again"


def _is_score_of(outcome: Outcome, task: Task, attempt: Attempt | None) -> bool:
    if not task.verified:
        return outcome.status == "excluded"
    if attempt is None or attempt.request_checksum != checksum(task.request):
        return outcome.status == "unstarted"
    peak = None if attempt.failure or attempt.fluence is None else attempt.fluence.max()
    status = "failed" if attempt.failure else "decided"
    found = (outcome.status, outcome.solver_digest, outcome.max_intensity)
    return found == (status, attempt.solver_digest, peak)


def _lagging(campaign: StoredCampaign, patient: str, jobs: Iterable[Job]) -> Iterator[str]:
    scores = {attempt_id(dict(o)): o for o in campaign.outcomes(patient).outcomes}
    tasks_of = cache(campaign.tasks)
    for job in jobs:
        tasks, attempts = tasks_of(job.group, patient), campaign.attempts(job)
        try:
            scheduled = job.scheduled(tasks)
        except KeyError:  # the tasks of another suite
            yield patient
            return
        for task, replicate in scheduled:
            name = scheduled_id(job, task.family, replicate)
            attempt = attempts.get((task.family, replicate))
            if name not in scores or not _is_score_of(scores[name], task, attempt):
                yield name


def refuse_lagging_scores(campaign: StoredCampaign, jobs: Iterable[Job]) -> None:
    for patient, own in by_patient(jobs).items():
        for name in _lagging(campaign, patient, own):
            raise InputError(
                f"{campaign.folder}: {name} has changed since it was scored; {RUN_AGAIN}"
            )


def evaluation_jobs(outcomes: Iterable[Outcome]) -> list[Job]:
    """Where the evaluation's attempts lie, for a folder whose config is not at hand."""
    jobs: dict[str, Job] = {}
    for outcome in (each for each in outcomes if each.track == "evaluation"):
        job = Job(
            **outcome.model_dump(include={"track", "patient", "system", "model", "rerun"}),
            group="evaluation",
            task_track="evaluation",
            replicate=outcome.replicate if is_journalled(outcome.system) else None,
            entries=(),
            solver=SolverSettings(),
        )
        job = jobs.get(job.path, job)
        jobs[job.path] = job.replace(entries=(*job.entries, (outcome.family, outcome.replicate)))
    return list(jobs.values())
