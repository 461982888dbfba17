"""The answer that a reference holds, without its reasons."""

from graybench.consult.cohort.patient import Patient, Track
from graybench.consult.cohort.reference import Reference


def right_regimens(reference: Reference, track: Track) -> list[str]:
    """The guideline may prefer several equally."""
    options = reference.decision_pathway.options_weighed if track == "guideline" else []
    chosen = [option.regimen for option in options if option.status == "Chosen"]
    return chosen or [reference.treatment_plan.regimen or "not documented"]


def right_answer(patient: Patient, track: Track) -> str:
    return " or ".join(right_regimens(patient.references[track], track))
