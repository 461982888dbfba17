"""Invented patients, for tests and for trying the benchmark with no download."""

import random
from typing import Any

from graybench.consult.cohort.assembly import Candidate, assemble
from graybench.consult.cohort.facts import facts_of
from graybench.consult.cohort.guideline import advice
from graybench.consult.cohort.one_liner import write_one_liner
from graybench.consult.cohort.patient import AttritionStep, Cohort, Split
from graybench.consult.cohort.record import PatientRecord
from graybench.consult.cohort.rule_reference import given_reference
from graybench.consult.cohort.settings import OneLinerStyle

# Dealt in turn, so that a handful of patients fill every split on both tracks.
_SPLITS: tuple[Split, ...] = ("train", "validation", "test", "train", "train", "train", "train")
_STAGES = ("III", "IV", "III", "II", "I", "II")
_TNM = {
    "I": ("T1 N0 M0", "T2 N0 M0"),
    "II": ("T3 N0 M0", "T3 N0 M0", "T4a N0 M0"),
    "III": ("T3 N1 M0", "T2 N1 M0", "T3 N2 M0", "T4a N1 M0"),
    "IV": ("T3 N1 M1", "T4a N2 M1"),
}
_SITES = ("cecum", "ascending colon", "transverse colon", "descending colon", "sigmoid colon")
_COMPLAINTS = ("fatigue", "abdominal pain", "rectal bleeding", "a change in bowel habit")


def generated_cohort(count: int, seed: int = 0, style: OneLinerStyle = "minimal") -> Cohort:
    """Those whom the guideline would give drugs are on the treatment-given track too."""
    candidates = [_candidate(index, seed, style) for index in range(count)]
    attrition = [AttritionStep(step="Generated", patients=count)]
    return assemble("generated", "count", candidates, seed, attrition)


def _candidate(index: int, seed: int, style: OneLinerStyle) -> Candidate:
    rng = random.Random(f"{seed}:{index}")
    record = _record(_STAGES[index % len(_STAGES)], rng)
    regimen = rng.choice(advice(facts_of(record)).preferred)
    return Candidate(
        id=f"generated-{index + 1:03d}",
        subgroup=rng.choice("ABC"),
        one_liner=write_one_liner(record, style),
        record=record,
        given=given_reference(record, regimen.name, rng.randint(25, 55)) if regimen.drugs else None,
        split=_SPLITS[index % len(_SPLITS)],
    )


def _record(stage: str, rng: random.Random) -> PatientRecord:
    tnm, complaint = rng.choice(_TNM[stage]), rng.choice(_COMPLAINTS)
    sites = [rng.choice(["liver", "lung", "peritoneum"])] if stage == "IV" else []
    positive = {"N0": 0, "N1": rng.randint(1, 3), "N2": rng.randint(4, 8)}[tnm.split()[1]]
    profile = {
        "performance_status": {"ecog_score": rng.choice([0, 0, 1]), "is_inferred": False},
        "staging": {
            "tnm_pathological": f"p{tnm}",
            "stage_group": f"Stage {stage}",
            "metastatic_sites": sites,
        },
        "histology": {
            "type": "adenocarcinoma",
            "grade": "moderately differentiated",
            "primary_site": rng.choice(_SITES),
            "lymph_nodes_examined": rng.randint(9, 32),
            "lymph_nodes_positive": positive,
            "lymphatic_invasion": rng.random() < 0.25,
            "vascular_invasion": rng.random() < 0.15,
            "perineural_invasion": rng.random() < 0.1,
            "resection_margin": "R0",
        },
        "biomarkers": _biomarkers(rng),
    }
    blood = {
        "cea": {"name": "CEA", "value": round(rng.uniform(1, 90 if sites else 6), 1)},
        "hemoglobin": {"name": "Hemoglobin", "value": round(rng.uniform(10, 15), 1)},
        "creatinine": {"name": "Creatinine", "value": round(rng.uniform(0.6, 1.2), 2)},
    }
    finding = f"Metastases in the {sites[0]}." if sites else "No distant disease."
    return PatientRecord.model_validate(
        {
            "history_freetext": f"Presented with {complaint}; has recovered from a colectomy.",
            "oncology_profile": profile,
            "investigations": {"blood": blood},
            "imaging": {"reports": [{"modality": "CT", "report_text": finding}]},
            "past_medical_history": [{"condition": "Diabetes", "present": rng.random() < 0.2}],
            "history": {"chief_complaint": complaint},
            "demographics": {"age": rng.randint(38, 84), "gender": rng.choice(["female", "male"])},
            "diagnosis": [{"name": "Colon cancer", "icd_10": "C18.9", "source": "structured"}],
        }
    )


def _biomarkers(rng: random.Random) -> list[dict[str, Any]]:
    driver = rng.choices(["KRAS", "NRAS", "BRAF", None], weights=[40, 5, 10, 45])[0]
    return [
        {"marker": "MSI", "status": "MSI-high" if rng.random() < 0.2 else "stable (MSS)"},
        *(
            {"marker": gene, "status": "mutated", "variant": variant}
            if gene == driver
            else {"marker": gene, "status": "wild-type"}
            for gene, variant in {"KRAS": "G12D", "NRAS": "Q61K", "BRAF": "V600E"}.items()
        ),
    ]
