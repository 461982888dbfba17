"""Patients, and the cohort file that every later stage reads."""

import hashlib
from typing import Literal

from graybench.consult.cohort.record import PatientRecord
from graybench.consult.cohort.reference import Reference
from graybench.records import Record, StoredRecord

Track = Literal["guideline", "given"]
Split = Literal["train", "validation", "test"]
Source = Literal["tcga", "generated", "notes", "records"]
PRIVATE_SOURCES = ("notes", "records")


class Patient(Record):
    id: str
    """Never shown to an agent: a public identifier could be looked up, or remembered."""
    split: Split
    subgroup: str
    one_liner: str
    record: PatientRecord
    references: dict[Track, Reference]
    """A patient is on the tracks for which there is a reference."""


class AttritionStep(Record):
    step: str
    patients: int
    """How many are left after the step."""
    track: Track | None = None
    """The one track that the step narrows; None if it narrows both."""
    dropped: list[str] = []
    """Ids, so that users can check a rule against their own charts."""


class Problem(Record):
    """Why one patient was left out, other than by an inclusion rule."""

    patient: str
    kind: str
    detail: str


class Cohort(StoredRecord):
    format: Literal[1] = 1
    source: Source
    patients: list[Patient]
    attrition: list[AttritionStep] = []
    problems: list[Problem] = []

    def on(self, track: Track, split: Split | None = None) -> list[Patient]:
        return [
            patient
            for patient in self.patients
            if track in patient.references and split in (None, patient.split)
        ]


def split_of(patient_id: str, seed: int) -> Split:
    """Draw 70/15/15 from the id alone, so that no other patient can move this one into training."""
    digest = hashlib.sha256(f"{seed}:{patient_id}".encode()).digest()
    draw = int.from_bytes(digest[:8]) / 2**64
    return "train" if draw < 0.70 else "validation" if draw < 0.85 else "test"
