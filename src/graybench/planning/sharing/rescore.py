"""Score a bundle again from the patients' files. It runs no system and calls no model."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from graybench.errors import InputError
from graybench.journal.store import Journal
from graybench.planning.cases.case import Case
from graybench.planning.cases.settings import DataSettings
from graybench.planning.cases.sources import fetch, load_case
from graybench.planning.certification import certify_tasks
from graybench.planning.harness.job import Job
from graybench.planning.outcomes.accuracy import accuracy_table
from graybench.planning.outcomes.collect import outcome_tables
from graybench.planning.outcomes.outcome import OutcomeSet
from graybench.planning.outcomes.scoring import score_patient
from graybench.planning.sharing.bundle import (
    JOURNAL,
    MANIFEST,
    Manifest,
    StoredCampaign,
    blaming_damage,
    by_patient,
    open_bundle,
)
from graybench.planning.sharing.coverage import schedule_gaps, unreported_attempts
from graybench.planning.sharing.mismatches import (
    Mismatch,
    frozen_mismatches,
    journal_mismatches,
    outcome_mismatches,
)
from graybench.planning.tasks.task import TaskSet


@dataclass(frozen=True)
class Rescored:
    manifest: Manifest
    outcomes: dict[str, OutcomeSet]
    """By patient. One whose files give another matrix has none."""
    mismatches: list[Mismatch]
    unreported: Counter[str]
    """By series, the journal's attempts that the schedule does not cover."""

    @property
    def attempts(self) -> int:
        outcomes = (outcome for each in self.outcomes.values() for outcome in each.outcomes)
        return sum(outcome.status in ("decided", "failed") for outcome in outcomes)

    def tables(self) -> dict[str, pd.DataFrame]:
        """A study that lacks a patient gets no accuracy: it would pass for the whole one's."""
        tables = {"mismatches": pd.DataFrame(self.mismatches, columns=Mismatch._fields, dtype=str)}
        if self.outcomes.keys() == {job.patient for job in self.manifest.jobs}:
            systems = list(dict.fromkeys(job.system for job in self.manifest.jobs))
            scored = outcome_tables(self.outcomes, systems)
            tables["accuracy"] = accuracy_table(scored["attempts"], scored["schedule"])
            tables |= {name: scored[name] for name in ("attempts", "track_attempts", "goals")}
        return tables


def _unverified(case: Case, tasks: TaskSet) -> Iterator[Mismatch]:
    for claimed, checked in zip(tasks.tasks, certify_tasks(case, tasks).tasks, strict=True):
        if claimed.verified != checked.verified:
            verdicts = (task.exclusion or str(task.verified) for task in (claimed, checked))
            subject = f"{claimed.track}/{case.case_id}/{claimed.family}"
            yield Mismatch(subject, "verified", *verdicts)


def _rescore_patient(
    campaign: StoredCampaign, name: str, data: DataSettings, jobs: list[Job]
) -> tuple[OutcomeSet | None, list[Mismatch]]:
    patient = jobs[0].patient
    case = load_case(data, patient)
    posed = {group: campaign.tasks(group, patient) for group in sorted({j.group for j in jobs})}
    for tasks in posed.values():
        if tasks.matrix_name != case.matrix_name:
            return None, [Mismatch(patient, "matrix", tasks.matrix_name, case.matrix_name)]
    with blaming_damage(f"{campaign.folder}: the record of {patient}"):
        journal, mismatches = Journal(campaign.folder / JOURNAL, name), list[Mismatch]()
        for tasks in posed.values():
            mismatches += _unverified(case, tasks)
            mismatches += frozen_mismatches(journal, tasks.replace(patient=patient))
        for job in jobs:
            mismatches += journal_mismatches(journal, job, campaign)
        rescored = score_patient(case, posed, jobs, campaign.folder / "attempts")
    return rescored, [*mismatches, *outcome_mismatches(campaign.outcomes(patient), rescored)]


def rescore(bundle: Path, data_path: str | None, cores: int | None) -> Rescored:
    """Without `data_path`, the patients are generated, or downloaded from their public address."""
    with open_bundle(bundle) as campaign:
        manifest = Manifest.read(campaign.folder / MANIFEST)
        if data_path and manifest.data.source == "phantom":
            raise InputError(f"{bundle}: its patients are generated phantoms; leave out --data")
        mismatches = [
            Mismatch(
                "evaluation", f"checksum of the {part}", manifest.checksums.get(part, ""), found
            )
            for part, found in campaign.checksums().items()
            if manifest.checksums.get(part) != found
        ]
        mismatches += schedule_gaps(campaign, manifest.jobs)
        with blaming_damage(campaign.folder / JOURNAL):
            journal = Journal(campaign.folder / JOURNAL, manifest.name)
            unreported = unreported_attempts(journal, manifest.jobs)
        data = manifest.data.replace(path=data_path)
        fetch(data)
        jobs = by_patient(manifest.jobs)
        outcomes: dict[str, OutcomeSet] = {}
        with ProcessPoolExecutor(cores) as pool:
            work = partial(_rescore_patient, campaign, manifest.name, data)
            try:
                results = pool.map(work, jobs.values())
                for patient, (rescored, found) in zip(jobs, results, strict=True):
                    mismatches += found
                    outcomes |= {patient: rescored} if rescored else {}
            except BrokenProcessPool:
                raise InputError(
                    "--cores: a process was killed, most likely for lack of memory; use fewer"
                ) from None
            finally:
                pool.shutdown(cancel_futures=True)  # or an error would wait for every patient
        return Rescored(manifest, outcomes, mismatches, unreported)
