"""One TCGA patient's record. It names each column that it takes, so no outcome can slip in."""

import math

from graybench.consult.cohort.record import Biomarker, Condition, PatientRecord
from graybench.consult.cohort.tcga_files import GENES, Row

MSI_HIGH_FROM, MSI_STABLE_UNDER = 10, 3.5  # MSIsensor scores
_YES_NO = {"yes": True, "no": False}
_CLINIC_TESTS = {"KRAS": "kras_mutation_found", "BRAF": "braf_gene_analysis_result"}
_CLINIC_RESULTS = {
    "YES": "mutated",
    "Abnormal": "mutated",
    "NO": "wild-type",
    "Normal": "wild-type",
}
_CONDITIONS = {
    "history_other_malignancy": "Other malignancy",
    "synchronous_colon_cancer_present": "Synchronous colon cancer",
    "history_colon_polyps": "Colon polyps",
}


def tcga_record(row: Row, sequenced: Row) -> PatientRecord:
    height_cm, weight_kg = row["height_cm_at_diagnosis"], row["weight_kg_at_diagnosis"]
    cea, margin = row["cea_level_pretreatment"], row["residual_tumor"]
    tnm = [row[f"ajcc_{part}"] for part in ("tumor_pathologic_pt", "nodes_pathologic_pn")]
    tnm.append(row["ajcc_metastasis_pathologic_pm"])
    histology = {
        "type": row["histologic_diagnosis"].removeprefix("Colon ").lower() or None,
        "primary_site": row["anatomic_neoplasm_subdivision"].lower() or None,
        "lymph_nodes_examined": row["lymph_nodes_examined_count"] or None,
        "lymph_nodes_positive": row["lymph_nodes_examined_he_count"] or None,
        "lymphatic_invasion": _flag(row["lymphovascular_invasion_indicator"]),
        "vascular_invasion": _flag(row["vascular_invasion_indicator"]),
        "perineural_invasion": _flag(row["perineural_invasion"]),
        "resection_margin": None if margin in ("", "RX") else margin,
        "tumor_deposits": _flag(row["specimen_non_node_tumor_deposits"]),
    }
    body = {
        "height_cm": height_cm or None,
        "weight_kg": weight_kg or None,
        "bsa_m2": _bsa_m2(float(height_cm), float(weight_kg)) if height_cm and weight_kg else None,
    }
    return PatientRecord.model_validate(
        {
            "oncology_profile": {
                "staging": {
                    "tnm_pathological": "p" + " ".join(filter(None, tnm)),
                    "stage_group": row["ajcc_pathologic_tumor_stage"],
                },
                "histology": histology,
                "biomarkers": [_msi(row, sequenced), *(_gene(g, row, sequenced) for g in GENES)],
            },
            "physical": {"body_measurements": body},
            "investigations": {"blood": {"cea": {"name": "CEA", "value": cea} if cea else None}},
            "past_medical_history": _conditions(row),
            "demographics": {
                "age": row["age_at_initial_pathologic_diagnosis"],
                "gender": row["gender"].lower(),
                "ethnicity": ", ".join(filter(None, [row["race"], row["ethnicity"]])).lower()
                or None,
            },
            "diagnosis": [
                {"name": "Colon cancer", "icd_10": row["icd_10"], "source": "structured"}
            ],
        }
    )


def _flag(cell: str) -> bool | None:
    return _YES_NO.get(cell.lower().partition(",")[0])


def _bsa_m2(height_cm: float, weight_kg: float) -> float:
    """By Mosteller's formula."""
    return round(math.sqrt(height_cm * weight_kg / 3600), 2)


def _msi(row: Row, sequenced: Row) -> Biomarker:
    if score := sequenced.get("MSIsensor"):
        unclear = MSI_STABLE_UNDER <= float(score) < MSI_HIGH_FROM
        high = None if unclear else float(score) >= MSI_HIGH_FROM
    else:
        high = _flag(row["microsatellite_instability"])
    unknown = "indeterminate" if score else "not tested"
    status = unknown if high is None else "MSI-high" if high else "stable (MSS)"
    return Biomarker(marker="MSI", status=status)


def _gene(gene: str, row: Row, sequenced: Row) -> Biomarker:
    call = sequenced.get(gene)
    if call == "WT":
        return Biomarker(marker=gene, status="wild-type")
    if call:
        return Biomarker(marker=gene, status="mutated", variant=call)
    result = row[_CLINIC_TESTS[gene]] if gene in _CLINIC_TESTS else ""
    return Biomarker(marker=gene, status=_CLINIC_RESULTS.get(result, "not tested"))


def _conditions(row: Row) -> list[Condition]:
    flags = {name: _flag(row[column]) for column, name in _CONDITIONS.items()}
    if relatives := row["family_history_colorectal_cancer"]:
        flags["Family history of colorectal cancer"] = int(relatives) > 0
    return [Condition(condition=name, present=f) for name, f in flags.items() if f is not None]
