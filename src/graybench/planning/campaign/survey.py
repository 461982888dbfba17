"""Hold a run's schedule against the journal: what is unstarted, and what has gone stale."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from graybench.planning.campaign.frozen_tasks import frozen_tasks
from graybench.planning.campaign.run_files import Receipt, receipts_folder
from graybench.planning.campaign.terms import current_terms
from graybench.planning.harness.job import Job
from graybench.planning.run_plan import RunPlan
from graybench.planning.schedule import Cohort
from graybench.planning.series import Series, attempt_name, is_journalled
from graybench.planning.tasks.task import TaskSet
from graybench.records import Json


@dataclass(frozen=True)
class Survey:
    plan: RunPlan
    _to_start: dict[str, int] = field(default_factory=dict, init=False)
    _frozen: dict[str, dict[str, TaskSet]] = field(default_factory=dict, init=False)

    @cached_property
    def terms(self) -> dict[Series, Json]:
        """Of each journalled series in the tables."""
        series = (Series(*arm[1:]) for arm in self.plan.arms if is_journalled(arm.system))
        return {each: current_terms(self.plan.settings, each) for each in dict.fromkeys(series)}

    @cached_property
    def stale(self) -> dict[Series, list[str]]:
        """The series whose attempts were made on other terms, and how those differ."""
        journal = self.plan.journal
        changes = {each: journal.changes(each.name, terms) for each, terms in self.terms.items()}
        return {each: found for each, found in changes.items() if found}

    def successor(self, stale: Series) -> Series | None:
        """A rerun of it on today's terms. With one, the stale series is reported and left alone."""
        fresh = (each for each in self.terms if each[:2] == stale[:2] and each not in self.stale)
        return next((each for each in fresh if self.plan.journal.first_entry(each.name)), None)

    def is_asked_for(self, series: Series) -> bool:
        return self.plan.may_start(series.system, series.rerun)

    def may_start(self, series: Series) -> bool:
        return self.is_asked_for(series) and series not in self.stale

    @cached_property
    def conflicts(self) -> list[Series]:
        return [s for s in self.stale if self.is_asked_for(s) and not self.successor(s)]

    def why_not(self, series: Series) -> str:
        if series in self.stale and (successor := self.successor(series)):
            label = f"with rerun={successor.rerun}" if successor.rerun else "without `rerun`"
            return f"its prompts or settings have changed, so it goes on only {label}"
        if series.rerun != self.plan.rerun:
            return (
                f"it runs only {f'with rerun={series.rerun}' if series.rerun else 'with no rerun'}"
            )
        return "`only` or the target leaves it out"

    def unstarted(self, cohort: Cohort) -> Counter[Series]:
        """The attempts that this run may start."""
        counts = Counter[Series]()
        for job in self.plan.jobs(cohort):
            if is_journalled(job.system):
                counts[Series.of(job)] += self.to_start(job)
        return +counts

    def to_start(self, job: Job) -> int:
        """As this run first saw it. Until a patient's tasks are frozen, none is excluded."""
        if job.path not in self._to_start:
            series = Series.of(job)
            names = (attempt_name(job, family) for family in self._families(job))
            entries = (self.plan.journal.entry(series.name, name) for name in names)
            unstarted = (not entry or entry.settle() == "released" for entry in entries)
            self._to_start[job.path] = sum(unstarted) if self.may_start(series) else 0
        return self._to_start[job.path]

    def _families(self, job: Job) -> list[str]:
        if job.patient not in self._frozen:
            self._frozen[job.patient] = frozen_tasks(self.plan.journal, job.patient)
        if tasks := self._frozen[job.patient].get(job.task_track):
            return [task.family for task, _ in job.eligible(tasks)]
        return [family for family, _ in job.entries]

    def receipt(self, job: Job) -> Receipt | None:
        path = receipts_folder(self.plan.results) / job.path
        return Receipt.read(path) if path.exists() else None

    def is_outdated(self, job: Job) -> bool:
        """Whether a job that has run has more to do now. One in conflict must reach the check."""
        series, receipt = Series.of(job), self.receipt(job)
        if series in self.conflicts:
            return True
        return receipt is not None and any(
            self.may_start(series) or self.plan.journal.entry(series.name, name)
            for name in receipt.unstarted
        )

    def closing_words(self, cohort: Cohort) -> str:
        """Empty if no journalled attempt is unstarted."""
        causes = Counter[tuple[str, str]]()
        for job in self.plan.jobs(cohort):
            if is_journalled(job.system) and (receipt := self.receipt(job)):
                series = Series.of(job)
                for cause in receipt.unstarted.values():
                    causes[
                        series.name, cause if self.may_start(series) else self.why_not(series)
                    ] += 1
        if not causes:
            return ""
        lines = [f"  {name}, {count}: {cause}" for (name, cause), count in sorted(causes.items())]
        return "\n".join(
            [
                f"The results are partial: {causes.total()} attempts are unstarted.",
                *lines[:20],
                "Once the cause is mended, the same command resumes; no attempt is made twice.",
            ]
        )
