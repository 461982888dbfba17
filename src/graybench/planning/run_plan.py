"""What one invocation of the workflow may run, and what its tables cover."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from graybench.journal.store import Journal
from graybench.planning.harness.job import Job
from graybench.planning.schedule import Cohort, active_tracks, schedule, systems_on
from graybench.planning.series import Series
from graybench.planning.settings import Settings
from graybench.planning.systems.catalogue import LANGUAGE_SYSTEMS, SCRIPTS
from graybench.planning.tracks import Track

_FREE_TARGETS = {"tasks", "scripted", "figures"}


def results_folder(settings: Settings) -> Path:
    return Path("results", settings.name)


class Arm(NamedTuple):
    track: str
    system: str
    model: str
    rerun: str


@dataclass(frozen=True)
class RunPlan:
    settings: Settings
    targets: Collection[str]  # as given on the command line; none means everything

    @property
    def results(self) -> Path:
        return results_folder(self.settings)

    @property
    def attempts_folder(self) -> Path:
        return self.results / "attempts"

    @property
    def redraws_only(self) -> bool:
        return set(self.targets) == {"figures"}

    @property
    def rerun(self) -> str:
        return self.settings.rerun or ""

    @cached_property
    def tracks(self) -> dict[str, Track]:
        return active_tracks(self.settings)

    @property
    def groups(self) -> set[str]:
        return {"evaluation"} | {self.tracks[arm.track].group for arm in self.arms}

    def _is_wanted(self, system: str) -> bool:
        return system in SCRIPTS or not self.targets or not set(self.targets) <= _FREE_TARGETS

    def may_start(self, system: str, rerun: str) -> bool:
        """Whether this run may make new attempts."""
        allowed = self.settings.only is None or system in self.settings.only
        return allowed and rerun == self.rerun and self._is_wanted(system)

    def may_run(self, system: str, rerun: str) -> bool:
        """Whether its jobs run: to make attempts, or only to copy those in the journal."""
        return self.may_start(system, rerun) or (system, rerun) in self._journalled_systems

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.settings.journal, self.settings.name)

    @cached_property
    def _journalled(self) -> list[Series]:
        return [] if self.redraws_only else list(map(Series.named, self.journal.series()))

    @cached_property
    def _journalled_systems(self) -> set[tuple[str, str]]:
        return {(series.system, series.rerun) for series in self._journalled}

    def _stored_labels(self, track: str, system: str, model: str) -> list[str]:
        folders = (self.attempts_folder / track).glob("*")
        names = [folder.name.partition("@") for folder in folders if (folder / model).is_dir()]
        # A job of a journalled system leaves a folder behind even if it started nothing.
        copied = system in SCRIPTS or self.redraws_only
        return [label for name, _, label in names if name == system and copied] + [
            series.rerun
            for series in self._journalled
            if (series.system, series.model) == (system, model)
            and self.journal.first_entry(series.name, track)
        ]

    @cached_property
    def arms(self) -> list[Arm]:
        """Those that the target asks for, and any others that have attempts stored."""
        arms = []
        for name, track in self.tracks.items():
            for system in systems_on(self.settings, track):
                for model in self.settings.models if system in LANGUAGE_SYSTEMS else ("",):
                    labels = set(self._stored_labels(name, system, model))
                    labels |= {""} if self._is_wanted(system) else set()
                    labels |= {self.rerun} if self.may_start(system, self.rerun) else set()
                    arms += [Arm(name, system, model, label) for label in sorted(labels)]
        return arms

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(arm.system for arm in self.arms))

    @property
    def running_systems(self) -> list[str]:
        running = (arm.system for arm in self.arms if self.may_run(arm.system, arm.rerun))
        return list(dict.fromkeys(running))

    def jobs(self, cohort: Cohort) -> list[Job]:
        return jobs_of_arms(self.settings, self.arms, cohort)


def jobs_of_arms(settings: Settings, arms: Iterable[Sequence[str]], cohort: Cohort) -> list[Job]:
    labels = defaultdict(list)
    for track, system, model, rerun in arms:
        labels[track, system, model].append(rerun)
    return [
        job.replace(rerun=label)
        for job in schedule(settings, cohort)
        for label in labels[job.track, job.system, job.model]
    ]
