"""Generated patients with every part of the record filled, as charts from notes are."""

import random
from typing import Any

from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.cohort.patient import Patient
from graybench.consult.cohort.record import PatientRecord

_LABS = {
    "neutrophils_abs": ("Absolute neutrophil count", 1500, 7000, "cells/uL"),
    "platelets": ("Platelets", 120, 450, "x10^9/L"),
    "bilirubin_total": ("Total bilirubin", 0.2, 1.6, "mg/dL"),
    "ast": ("AST", 12, 70, "U/L"),
    "alt": ("ALT", 10, 80, "U/L"),
    "ca19_9": ("CA 19-9", 4, 300, "U/mL"),
}
_MEDICATIONS = {
    "metformin": "type 2 diabetes",
    "lisinopril": "hypertension",
    "apixaban": "atrial fibrillation",
    "atorvastatin": "hyperlipidemia",
    "ferrous sulfate": "iron deficiency anemia",
    "oxycodone": "pain",
}
_CONDITIONS = ("Hypertension", "Type 2 diabetes", "Coronary artery disease", "COPD", "Gout")
_SYMPTOMS = ("abdominal pain", "fatigue", "hematochezia", "constipation", "nausea", "night sweats")
_SCANS = (
    ("CT", "chest", "Two 3 mm pulmonary nodules, indeterminate. No adenopathy or effusion."),
    ("CT", "abdomen and pelvis", "Postoperative change. Prominent mesenteric nodes. No ascites."),
    ("MRI", "liver", "A 9 mm lesion in segment VI, most likely a hemangioma."),
    ("PET-CT", "whole body", "Uptake at the anastomosis, probably inflammatory."),
)


def full_patients(count: int, seed: int = 0) -> list[Patient]:
    rng = random.Random(seed)
    return [
        patient.replace(record=_filled(patient.record.model_dump(), rng))
        for patient in generated_cohort(count, seed).patients
    ]


def _filled(record: dict[str, Any], rng: random.Random) -> PatientRecord:
    def coin() -> bool:
        return rng.random() < 0.3

    profile = record["oncology_profile"]
    profile["performance_status"] |= {
        "description": "Walks daily and does light housework",
        "source_text": "remains independent, some tiredness since surgery",
    }
    profile["staging"] |= {"tnm_clinical": "cT3 Nx M0", "staging_proxies": ["resected disease"]}
    profile["histology"] |= {
        "tumor_deposits": coin(),
        "obstruction": coin(),
        "perforation": False,
        "high_tumor_budding": coin(),
        "notes": "Focal mucinous features with a Crohn-like lymphoid reaction.",
    }
    profile["biomarkers"] += [
        {"marker": "HER2", "status": "not amplified"},
        {"marker": "PIK3CA", "status": "mutated", "variant": "E545K"},
        {"marker": "Tumor mutational burden", "status": f"{rng.randint(2, 40)} mut/Mb"},
    ]
    profile["prior_therapies"] = [
        {"regimen": "tamoxifen", "response": "remission", "reason_stopped": "course completed"}
    ]
    record["physical"] = {
        "body_measurements": {
            "height_cm": rng.randint(150, 190),
            "weight_kg": rng.randint(50, 110),
            "bsa_m2": round(rng.uniform(1.5, 2.3), 2),
            "weight_change": f"lost {rng.randint(1, 9)} kg in three months",
        },
        "vitals": {
            "blood_pressure_systolic": [rng.randint(105, 160)],
            "blood_pressure_diastolic": [rng.randint(60, 95)],
            "heart_rate": [rng.randint(58, 105)],
            "temperature": round(rng.uniform(36.2, 37.4), 1),
            "oxygen_saturation": rng.randint(93, 100),
        },
        "systems": {
            "neurological": {
                "neuropathy": {"present": True, "grade": "1", "description": "numb toes"},
                "mental_status": {"description": "alert, oriented to time and place"},
            },
            "abdominal": {"distension": coin(), "tenderness": coin(), "mass": False},
            "general": {"cachexia": False, "appearance": "well nourished, comfortable"},
        },
    }
    record["investigations"]["other"] = {"ecg": {"name": "ECG", "value": "sinus rhythm, QTc 420"}}
    for key, (name, low, high, units) in _LABS.items():
        value = round(rng.uniform(low, high), 1)
        record["investigations"]["blood"][key] = {"name": name, "value": value, "units": units}
    record["imaging"]["reports"] += [
        {"modality": modality, "region": region, "report_text": text}
        for modality, region, text in rng.sample(_SCANS, 2)
    ]
    record["medications"] = [
        {"name": name, "frequency": "daily", "indication": _MEDICATIONS[name], "current": True}
        for name in rng.sample(list(_MEDICATIONS), 3)
    ]
    record["past_medical_history"] = [
        {"condition": name, "present": True, "ongoing": True} for name in rng.sample(_CONDITIONS, 3)
    ]
    record["history"]["symptoms"] = [
        {"name": name, "present": not coin(), "onset": f"{rng.randint(2, 9)} weeks ago"}
        for name in rng.sample(_SYMPTOMS, 3)
    ]
    record["allergies"] = [{"allergen": rng.choice(["penicillin", "sulfa"]), "reaction": "rash"}]
    record["social_history"] = {
        "smoking_status": rng.choice(["active", "former", "never"]),
        "alcohol_use": "a glass of wine at weekends",
        "living_situation": rng.choice(["lives alone", "lives with a partner"]),
    }
    record["organ_function_scores"] = {
        "creatinine_clearance_or_egfr": f"eGFR {rng.randint(45, 110)} mL/min",
        "child_pugh_score": "A5",
    }
    record["demographics"]["ethnicity"] = rng.choice(["Asian", "Black", "Hispanic", "White"])
    return PatientRecord.model_validate(record)
