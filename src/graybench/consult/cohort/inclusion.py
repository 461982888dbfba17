"""Count who is left after each rule, and the rules that a treatment decision must meet."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from graybench.consult.cohort.patient import AttritionStep, Track
from graybench.consult.cohort.reference import Reference
from graybench.consult.cohort.regimens import read_regimen

T = TypeVar("T")

DECISION_RULES: dict[str, Callable[[Reference], bool]] = {
    "One definitive plan was chosen": lambda given: given.is_definitive_decision,
    "The plan names one regimen": lambda given: bool(
        read_regimen(given.treatment_plan.regimen or "").name
    ),
    "No trial enrolment": lambda given: not given.treatment_plan.is_clinical_trial,
}


def narrow(
    patients: Mapping[str, T], rules: Mapping[str, Callable[[T], bool]], track: Track | None = None
) -> tuple[dict[str, T], list[AttritionStep]]:
    """Apply the rules in order to patients by id."""
    kept, steps = dict(patients), []
    for step, keeps in rules.items():
        dropped = [key for key, patient in kept.items() if not keeps(patient)]
        for key in dropped:
            del kept[key]
        steps.append(AttritionStep(step=step, patients=len(kept), track=track, dropped=dropped))
    return kept, steps
