"""Score a bundle again from the patients' files. It runs no system and calls no model."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from graybench.errors import InputError
from graybench.journal.store import Journal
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
    open_bundle,
)
from graybench.planning.sharing.mismatches import Mismatch, journal_mismatches, outcome_mismatches


@dataclass(frozen=True)
class Rescored:
    manifest: Manifest
    outcomes: dict[str, OutcomeSet]
    """By patient. One whose files give another matrix has none."""
    mismatches: list[Mismatch]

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


def _rescore_patient(
    campaign: StoredCampaign, name: str, data: DataSettings, jobs: list[Job]
) -> tuple[OutcomeSet | None, list[Mismatch]]:
    patient, attempts_folder = jobs[0].patient, campaign.folder / "attempts"
    case = load_case(data, patient)
    posed = {group: campaign.tasks(group, patient) for group in sorted({j.group for j in jobs})}
    mismatches = []
    for tasks in posed.values():
        if tasks.matrix_name != case.matrix_name:
            return None, [Mismatch(patient, "matrix", tasks.matrix_name, case.matrix_name)]
        for claimed, checked in zip(tasks.tasks, certify_tasks(case, tasks).tasks, strict=True):
            if claimed.verified != checked.verified:
                verdicts = (task.exclusion or str(task.verified) for task in (claimed, checked))
                subject = f"{claimed.track}/{patient}/{claimed.family}"
                mismatches.append(Mismatch(subject, "verified", *verdicts))
    journal = Journal(campaign.folder / JOURNAL, name)
    for job in jobs:
        mismatches += journal_mismatches(journal, job, attempts_folder)
    try:
        rescored = score_patient(case, posed, jobs, attempts_folder)
    except KeyError as error:
        raise InputError(f"{campaign.folder}: {error.args[0]}") from error
    return rescored, [*mismatches, *outcome_mismatches(campaign.outcomes(patient), rescored)]


def rescore(bundle: Path, data_path: str | None, cores: int | None) -> Rescored:
    """Without `data_path`, the patients are generated, or downloaded from their public address."""
    with open_bundle(bundle) as campaign:
        manifest = Manifest.read(campaign.folder / MANIFEST)
        if data_path and manifest.data.source == "phantom":
            raise InputError(f"{bundle}: its patients are generated phantoms; leave out --data")
        data = manifest.data.replace(path=data_path)
        fetch(data)
        mismatches = [
            Mismatch(
                "evaluation", f"checksum of the {part}", manifest.checksums.get(part, ""), found
            )
            for part, found in campaign.checksums().items()
            if manifest.checksums.get(part) != found
        ]
        by_patient = defaultdict(list)
        for job in manifest.jobs:
            by_patient[job.patient].append(job)
        mismatches += [
            Mismatch(patient, "scheduled", "True", "False")
            for patient in campaign.evaluated
            if patient not in by_patient
        ]
        outcomes: dict[str, OutcomeSet] = {}
        with ProcessPoolExecutor(cores) as pool:
            work = partial(_rescore_patient, campaign, manifest.name, data)
            try:
                results = pool.map(work, by_patient.values())
                for patient, (rescored, found) in zip(by_patient, results, strict=True):
                    mismatches += found
                    outcomes |= {patient: rescored} if rescored else {}
            finally:
                pool.shutdown(cancel_futures=True)  # or an error would wait for every patient
        return Rescored(manifest, outcomes, mismatches)
