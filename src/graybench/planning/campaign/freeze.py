"""Fix a campaign before its first attempt: tasks, checksums, settings and the running order."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from graybench.journal.store import Journal
from graybench.planning.campaign.frozen_tasks import freeze_tasks
from graybench.planning.campaign.terms import current_terms
from graybench.planning.harness.job import Job
from graybench.planning.run_plan import jobs_of_arms
from graybench.planning.schedule import Cohort
from graybench.planning.series import (
    Series,
    attempt_name,
    in_running_order,
    is_journalled,
    job_priority,
)
from graybench.planning.settings import Settings
from graybench.planning.tasks.checksums import task_checksums
from graybench.planning.tasks.task import TaskSet
from graybench.records import Json, checksum


@dataclass(frozen=True)
class Scheduled:
    """Jobs, with the verified tasks that they pose."""

    settings: Settings
    cohort: Cohort
    jobs: list[Job]
    task_sets: Mapping[tuple[str, str], TaskSet]  # by group and patient

    @classmethod
    def read(
        cls, settings: Settings, arms: Iterable[Sequence[str]], cohort: str, tasks: Iterable[str]
    ) -> Self:
        """`tasks` are paths that end in <group>/<patient>.json."""
        groups = json.loads(Path(cohort).read_text())
        task_sets = {(p.parent.name, p.stem): TaskSet.read(p) for p in map(Path, tasks)}
        return cls(settings, groups, jobs_of_arms(settings, arms, groups), task_sets)

    @property
    def journal(self) -> Journal:
        return Journal(self.settings.journal, self.settings.name)

    @property
    def series(self) -> list[Series]:
        return list(dict.fromkeys(Series.of(j) for j in self.jobs if is_journalled(j.system)))

    def tracks_posed(self) -> dict[tuple[str, str], set[str]]:
        """By group and patient."""
        tracks = defaultdict(set)
        for job in self.jobs:
            tracks[job.group, job.patient].add(job.task_track)
        return tracks

    def running_order(self) -> list[tuple[Job, str]]:
        """Each journalled attempt's job and family. Scripts are deterministic, and need none."""
        order = []
        journalled = (job for job in self.jobs if is_journalled(job.system))
        for job in sorted(journalled, key=job_priority, reverse=True):
            eligible = job.eligible(self.task_sets[job.group, job.patient])
            order += [(job, f) for f in in_running_order(job, (t.family for t, _ in eligible))]
        return order

    def order_names(self) -> list[str]:
        order = self.running_order()
        return [f"{Series.of(job).name}/{attempt_name(job, family)}" for job, family in order]

    def checksums(self) -> dict[str, str]:
        posed = (
            (self.task_sets[key], tracks) for key, tracks in sorted(self.tracks_posed().items())
        )
        return task_checksums(posed) | {"running order": checksum(self.order_names())}


def freeze_campaign(scheduled: Scheduled, code: Mapping[str, str]) -> Json:
    """A campaign that is extended, or whose code has changed, gets one more freeze."""
    journal, settings = scheduled.journal, scheduled.settings
    for key, tracks in scheduled.tracks_posed().items():
        freeze_tasks(journal, scheduled.task_sets[key], sorted(tracks))
    frozen = {
        "source": settings.data.source,
        "patients": list(settings.patients),
        "suite": settings.suite,
        "solver": settings.solver,
        "cohort": scheduled.cohort,
        "terms": {series.name: current_terms(settings, series) for series in scheduled.series},
        "checksums": scheduled.checksums(),
        "code": dict(code),
        "order": scheduled.order_names(),
    }
    return journal.freeze("campaign", checksum(frozen)[:16], frozen)
