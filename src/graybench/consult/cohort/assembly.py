"""The steps that every source ends with: the leakage scan, the guideline reference, the split."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graybench.consult.cohort.facts import facts_of
from graybench.consult.cohort.guideline import advice
from graybench.consult.cohort.leakage import find_leaks
from graybench.consult.cohort.patient import (
    AttritionStep,
    Cohort,
    Patient,
    Problem,
    Source,
    Split,
    Track,
    split_of,
)
from graybench.consult.cohort.record import PatientRecord
from graybench.consult.cohort.reference import Reference
from graybench.consult.cohort.regimens import Regimen, read_options
from graybench.consult.cohort.rule_reference import guideline_reference
from graybench.errors import InputError

_SHOWN = 5


@dataclass(frozen=True)
class Candidate:
    """A patient whom the source's own inclusion rules have kept."""

    id: str
    subgroup: str
    one_liner: str
    record: PatientRecord
    given: Reference | None
    split: Split | None = None


def assemble(
    source: Source,
    origin: str,
    candidates: Sequence[Candidate],
    split_seed: int,
    attrition: Sequence[AttritionStep],
    problems: Sequence[Problem] = (),
) -> Cohort:
    """`origin` is the file or setting to blame if no patient is left."""
    outcomes = [outcome for candidate in candidates for outcome in _admit(candidate, split_seed)]
    patients = [outcome for outcome in outcomes if isinstance(outcome, Patient)]
    problems = [*problems, *(outcome for outcome in outcomes if isinstance(outcome, Problem))]

    def size(track: Track, step: str) -> AttritionStep:
        count = sum(track in patient.references for patient in patients)
        return AttritionStep(step=step, patients=count, track=track)

    steps = [
        *(step for step in attrition if step.track is None),
        AttritionStep(step="Has a reference, and no leak of it", patients=len(patients)),
        size("guideline", "On the guideline track"),
        *(step for step in attrition if step.track == "given"),
        size("given", "On the treatment-given track"),
    ]
    if not patients:
        raise InputError(f"{origin}: no patient is left. {_account(steps, problems)}")
    return Cohort(source=source, patients=patients, attrition=steps, problems=problems)


def _admit(candidate: Candidate, split_seed: int) -> Iterator[Patient | Problem]:
    record, given = candidate.record, candidate.given
    references: dict[Track, Reference] = {}

    def leak(kind: str, answers: Sequence[Regimen]) -> Problem | None:
        found = find_leaks(candidate.one_liner, record, answers, given.plan_date if given else None)
        detail = "; ".join(f"{each.path} says {each.words!r}" for each in found[:_SHOWN])
        return Problem(patient=candidate.id, kind=kind, detail=detail) if found else None

    if given:
        if problem := leak("leak", read_options(given.treatment_plan.regimen or "")):
            yield problem
            return
        references["given"] = given
    if _guideline_applies(record):
        advised = advice(facts_of(record))
        # A patient who is allergic to the guideline's drug stays on the treatment-given track.
        kind = "leak on the guideline track" if given else "leak"
        if problem := leak(kind, advised.preferred + advised.acceptable):
            yield problem
        else:
            references["guideline"] = guideline_reference(record)
    elif not given:
        detail = "no treatment given, and no stage that agrees with the metastatic sites"
        yield Problem(patient=candidate.id, kind="no reference", detail=detail)
    if references:
        yield Patient(
            id=candidate.id,
            split=candidate.split or split_of(candidate.id, split_seed),
            subgroup=candidate.subgroup,
            one_liner=candidate.one_liner,
            record=record,
            references=references,
        )


def _guideline_applies(record: PatientRecord) -> bool:
    """A stage under IV beside metastases is an old one, and would get adjuvant advice."""
    stage, sites = facts_of(record).stage, record.oncology_profile.staging.metastatic_sites
    spread = any(not re.match(r"(?i)\s*(?:no|none|not|n/a|unknown)\b|\s*$", site) for site in sites)
    return stage == "IV" or (stage is not None and not spread)


def _account(steps: Sequence[AttritionStep], problems: Sequence[Problem]) -> str:
    counts = [f"{step.step}: {step.patients}" for step in steps if step.track is None]
    emptied = next(index for index, step in enumerate(steps) if not step.patients)
    kinds = Counter(problem.kind for problem in problems)
    lines = [*counts[: emptied + 1], *(f"{count} x {kind}" for kind, count in kinds.items())]
    lines += [f"{problem.patient}: {problem.detail}" for problem in problems[:_SHOWN]]
    return "; ".join(lines)
