"""Invented clinic notes in the layout that `source: notes` reads, with the plan planted in them."""

import csv
import datetime
from pathlib import Path

from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.cohort.patient import Patient
from graybench.consult.cohort.record import leaves
from graybench.consult.cohort.regimens import read_regimen
from graybench.files import replacing

_BRANDS = {
    "fluorouracil": "Adrucil",
    "capecitabine": "Xeloda",
    "oxaliplatin": "Eloxatin",
    "irinotecan": "Camptosar",
    "bevacizumab": "Avastin",
    "cetuximab": "Erbitux",
    "panitumumab": "Vectibix",
    "pembrolizumab": "Keytruda",
    "nivolumab": "Opdivo",
    "ipilimumab": "Yervoy",
}
_FIRST_DIAGNOSIS = datetime.date(2024, 1, 8)


def write_generated_notes(folder: Path | str, count: int = 12, seed: int = 0) -> None:
    """Write patients.csv and notes.csv. Plans use the acronym, drugs and brands in turn."""
    patients = [["patient", "age", "sex", "diagnosis_date", "chemotherapy_date", "split"]]
    notes = [["patient", "date", "text"]]
    for index, patient in enumerate(generated_cohort(count, seed).on("given")):
        diagnosed, seen, planned, started, reviewed = (
            str(_FIRST_DIAGNOSIS + datetime.timedelta(3 * index + day))
            for day in (0, 21, 35, 42, 56)
        )
        person = patient.record.demographics
        age, sex = str(person.age), str(person.gender)
        patients.append([patient.id, age, sex, diagnosed, started, patient.split])
        notes += [
            [patient.id, seen, _work_up(patient)],
            [patient.id, planned, f"Results reviewed.\nPlan: start {_plan(patient, index)}."],
            [patient.id, reviewed, "The first cycle was well tolerated."],
        ]
    for name, rows in {"patients.csv": patients, "notes.csv": notes}.items():
        with replacing(Path(folder, name)) as scratch, scratch.open("w", newline="") as file:
            csv.writer(file).writerows(rows)


def _work_up(patient: Patient) -> str:
    profile = patient.record.oncology_profile
    findings = leaves(profile.histology.model_dump(exclude_none=True))
    words = {True: "present", False: "absent"}
    pathology = (
        f"{name.replace('_', ' ')} {words[value] if isinstance(value, bool) else value}"
        for name, value in findings.items()
    )
    markers = (f"{m.marker} {m.status} {m.variant or ''}".strip() for m in profile.biomarkers)
    return "\n".join(
        [
            f"{patient.one_liner} {patient.record.history_freetext}",
            f"ECOG {profile.performance_status.ecog_score}.",
            f"Staging: {profile.staging.tnm_pathological}, {profile.staging.stage_group}.",
            f"Pathology: {'; '.join(pathology)}.",
            f"Markers: {'; '.join(markers)}.",
            f"CT: {patient.record.imaging.reports[0].report_text}",
        ]
    )


def _plan(patient: Patient, index: int) -> str:
    regimen = read_regimen(patient.references["given"].treatment_plan.regimen or "")
    drugs = sorted(regimen.drugs)
    spellings = (regimen.name, " and ".join(drugs), " and ".join(_BRANDS[drug] for drug in drugs))
    return spellings[index % len(spellings)]
