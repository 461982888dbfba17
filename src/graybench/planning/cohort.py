"""Which patients are evaluated, which develop the systems, and which calibrate the score."""

from collections.abc import Mapping, Sequence

from graybench.planning.cases.collection import unknown_patient
from graybench.planning.cases.settings import DataSettings
from graybench.planning.cases.sources import count_targets, list_patients
from graybench.planning.cases.split import number_order, split_patients


def choose_cohort(
    target_counts: Mapping[str, int], patients: str | Sequence[str]
) -> dict[str, list[str]]:
    """`patients` is the config's. Outside the paper's split, each chosen one is evaluated."""
    if patients == "paper" and len(target_counts) > 1:  # a lone patient serves every track
        return split_patients(target_counts)
    chosen = sorted(target_counts if patients in ("paper", "all") else patients, key=number_order)
    if unknown := [patient for patient in chosen if patient not in target_counts]:
        raise unknown_patient(", ".join(unknown), list(target_counts), "patients")
    return {"development": chosen, "evaluation": chosen, "calibration": []}


def cohort_of(data: DataSettings, patients: str | Sequence[str]) -> dict[str, list[str]]:
    """Only the split reads everyone's files, so a list can leave out a broken patient."""
    counts = count_targets(data) if patients == "paper" else dict.fromkeys(list_patients(data), 0)
    return choose_cohort(counts, patients)
