"""Who is in the cohort, who was left out, and how far one answer for everybody would go."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, get_args

import pandas as pd

from graybench.consult.cohort.facts import facts_of
from graybench.consult.cohort.patient import Cohort, Patient, Split, Track
from graybench.consult.cohort.reference import Reference
from graybench.consult.cohort.regimens import Regimen, read_options, read_regimen
from graybench.consult.outcomes.references import right_regimens
from graybench.tables import typed_frame

SPLITS: tuple[Split, ...] = get_args(Split)
_TRACKS: tuple[Track, ...] = get_args(Track)
_UNKNOWN = "not documented"


def attrition_table(cohort: Cohort) -> pd.DataFrame:
    """A track's steps start from the last step that both tracks share."""
    rows, left = [], dict[str, int]()
    for step in cohort.attrition:
        track = step.track or "both"
        before = left.get(track, left.get("both", step.patients))
        rows.append(dict(step) | {"track": track, "left_out": before - step.patients})
        left[track] = step.patients
    return typed_frame(rows, {"track": str, "step": str, "patients": int, "left_out": int})


def problem_table(cohort: Cohort) -> pd.DataFrame:
    return typed_frame(map(dict, cohort.problems), {"patient": str, "kind": str, "detail": str})


def _either(value: bool | None, if_true: str, if_false: str) -> str:
    return _UNKNOWN if value is None else if_true if value else if_false


def _characteristics(patient: Patient) -> dict[str, str]:
    facts = facts_of(patient.record)
    return {
        "patients": "all",
        "age": _either(None if facts.age is None else facts.age > 70, "over 70", "70 or under"),
        "sex": (patient.record.demographics.gender or _UNKNOWN).lower(),
        "stage": facts.stage or _UNKNOWN,
        "side": _either(facts.left_sided, "left", "right"),
        "MSI": _either(facts.msi_high, "high", "not high"),
        "RAS": _either(facts.ras_mutant, "mutant", "wild-type"),
        "BRAF V600": _either(facts.braf_mutant, "mutant", "wild-type"),
        "subgroup": patient.subgroup or _UNKNOWN,
    }


def make_up_table(cohort: Cohort) -> pd.DataFrame:
    described = {patient.id: _characteristics(patient) for patient in cohort.patients}

    def rows(track: Track) -> Iterator[dict[str, Any]]:
        patients = cohort.on(track)
        found: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for patient in patients:
            for name, value in described[patient.id].items():
                found[name][value][patient.split] += 1
        for name, values in found.items():
            for value in sorted(values, key=lambda value: (value == _UNKNOWN, value)):
                count = values[value].total()
                row = {"track": track, "characteristic": name, "value": value, "patients": count}
                yield row | {"share": count / len(patients)} | {s: values[value][s] for s in SPLITS}

    columns = {"track": str, "characteristic": str, "value": str, "patients": int, "share": float}
    every = (row for track in _TRACKS for row in rows(track))
    return typed_frame(every, columns | dict.fromkeys(SPLITS, int))


def _backbone(regimen: Regimen) -> str | None:
    return "observation" if regimen.observation else regimen.backbone


def _right_backbones(reference: Reference, track: Track) -> set[str]:
    options = (each for text in right_regimens(reference, track) for each in read_options(text))
    return set(filter(None, map(_backbone, options)))


def backbone_table(cohort: Cohort, constant_answer: str) -> pd.DataFrame:
    """For each backbone, the patients whose reference it would match if it were given to all."""
    constant = _backbone(read_regimen(constant_answer))

    def rows(track: Track) -> Iterator[dict[str, Any]]:
        patients = cohort.on(track)
        right = [
            (p.split, name)
            for p in patients
            for name in _right_backbones(p.references[track], track)
        ]
        matched, by_split = Counter(name for _, name in right), Counter(right)
        names = {*matched, constant} if constant and patients else set(matched)
        for name in sorted(names, key=lambda name: (-matched[name], name)):
            yield {
                "track": track,
                "backbone": name,
                "is_constant_answer": name == constant,
                "patients": len(patients),
                "matched": matched[name],
                "share": matched[name] / len(patients),
                "test_patients": len(cohort.on(track, "test")),
                "test_matched": by_split["test", name],
            }

    columns = {"track": str, "backbone": str, "is_constant_answer": bool, "patients": int}
    columns |= {"matched": int, "share": float, "test_patients": int, "test_matched": int}
    return typed_frame((row for track in _TRACKS for row in rows(track)), columns)
