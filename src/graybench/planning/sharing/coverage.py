"""Whether a bundle's schedule leaves anything out. Dropping wrong answers would raise a score."""

from collections import Counter
from collections.abc import Iterator, Sequence

from graybench.journal.store import Journal
from graybench.planning.harness.job import Job
from graybench.planning.series import Series, attempt_name
from graybench.planning.sharing.bundle import StoredCampaign, scheduled_id
from graybench.planning.sharing.mismatches import Mismatch


def schedule_gaps(campaign: StoredCampaign, jobs: Sequence[Job]) -> Iterator[Mismatch]:
    """In the evaluation, each series has every task of every patient, in each of its replicates."""
    entries = [(job, *entry) for job in jobs if job.track == "evaluation" for entry in job.entries]
    scheduled = {scheduled_id(*entry) for entry in entries}
    replicates = {(Series.of(job), replicate): job for job, _, replicate in entries}
    for patient, tasks in campaign.evaluation_tasks.items():
        if not replicates:
            yield Mismatch(patient, "in the schedule", "False", "True")
        for (_, replicate), job in replicates.items():
            for task in tasks.tasks:
                name = scheduled_id(job.replace(patient=patient), task.family, replicate)
                if name not in scheduled:
                    yield Mismatch(name, "in the schedule", "False", "True")


def unreported_attempts(journal: Journal, jobs: Sequence[Job]) -> Counter[str]:
    """By series. A config that was narrowed after a run leaves some, so they are no mismatch."""
    scheduled = {
        f"{Series.of(job).name}/{attempt_name(job, family)}"
        for job in jobs
        for family, _ in job.entries
    }
    return Counter(
        series
        for series in journal.series()
        for entry in journal.entries(series)
        if f"{series}/{entry.claim['name']}" not in scheduled
    )
