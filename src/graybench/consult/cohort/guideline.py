"""Standard first-line practice for colon cancer, as rules. No oncologist has checked them."""

from dataclasses import dataclass
from typing import Any

from graybench.consult.cohort.drugs import (
    ANTIBODIES,
    BACKBONES,
    CHECKPOINT_INHIBITORS,
    EGFR_ANTIBODIES,
)
from graybench.consult.cohort.facts import Facts, entries_of, facts_of
from graybench.consult.cohort.record import PatientRecord, leaves
from graybench.consult.cohort.regimens import OBSERVATION, Regimen

_STAGING, _HISTOLOGY = "oncology_profile.staging", "oncology_profile.histology"
_TNM = (f"{_STAGING}.tnm_pathological", f"{_STAGING}.tnm_clinical")
_PATHS = {
    "stage": (f"{_STAGING}.stage_group", *_TNM),
    "T": _TNM,
    "N": (*_TNM, f"{_HISTOLOGY}.lymph_nodes_positive"),
    "nodes examined": (f"{_HISTOLOGY}.lymph_nodes_examined",),
    "lymphatic invasion": (f"{_HISTOLOGY}.lymphatic_invasion",),
    "vascular invasion": (f"{_HISTOLOGY}.vascular_invasion",),
    "perineural invasion": (f"{_HISTOLOGY}.perineural_invasion",),
    "margin": (f"{_HISTOLOGY}.resection_margin",),
    "side": (f"{_HISTOLOGY}.primary_site",),
    "age": ("demographics.age",),
}
_DECIDING = {
    "I": ("stage",),
    "II": (
        "stage",
        "MSI",
        "T",
        "nodes examined",
        "lymphatic invasion",
        "vascular invasion",
        "perineural invasion",
        "margin",
    ),
    "III": ("stage", "T", "N", "age"),
    "IV": ("stage", "MSI", "KRAS", "NRAS", "BRAF", "side"),
}


def _regimens(*backbones: str, plus: tuple[str, ...] = ()) -> tuple[Regimen, ...]:
    return tuple(Regimen(BACKBONES[backbone].union(plus)) for backbone in backbones)


def _with_or_without_bevacizumab(*backbones: str) -> tuple[Regimen, ...]:
    return _regimens(*backbones) + _regimens(*backbones, plus=("bevacizumab",))


_SINGLE_AGENT = _regimens("capecitabine", "5-FU")
_OXALIPLATIN = _regimens("FOLFOX", "CAPOX")
_DOUBLETS = ("FOLFOX", "CAPOX", "FOLFIRI")
_IMMUNOTHERAPY = tuple(
    Regimen(frozenset(drugs))
    for drugs in (["pembrolizumab"], ["nivolumab"], ["nivolumab", "ipilimumab"])
)


@dataclass(frozen=True)
class Advice:
    facts: Facts
    situation: str
    preferred: tuple[Regimen, ...]
    acceptable: tuple[Regimen, ...]
    deciding: tuple[str, ...]
    """Names of the variables that settle the choice; `deciding_variables` locates them."""

    def harm(self, regimen: Regimen) -> str | None:
        """Why the regimen is always wrong for this patient, or None if it is not."""
        facts, drugs = self.facts, regimen.drugs
        if facts.stage == "I" and drugs:
            return "drug treatment in stage I"
        if facts.stage != "IV" and drugs & (ANTIBODIES | {"irinotecan"}):
            return "irinotecan or an antibody against VEGF or EGFR as adjuvant therapy"
        if facts.ras_mutant and drugs & EGFR_ANTIBODIES:
            return "an EGFR antibody with a RAS mutation"
        if facts.msi_high is False and drugs & CHECKPOINT_INHIBITORS:
            return "a checkpoint inhibitor in microsatellite-stable disease"
        return None


@dataclass(frozen=True)
class Variable:
    name: str
    paths: tuple[str, ...]
    """Any one of these fields gives it. A list item is `oncology_profile.biomarkers[0]`.
    Only fields that hold a value are listed, unless none does."""
    value: str | None
    """As text, or None if it is not documented."""


def advice(facts: Facts) -> Advice:
    """What the guideline advises. The stage must be known."""
    if facts.stage is None:
        raise ValueError("the guideline needs a stage")
    rule = {"I": _stage_i, "II": _stage_ii, "III": _stage_iii, "IV": _stage_iv}[facts.stage]
    situation, preferred, acceptable = rule(facts)
    deciding = ("stage", "MSI") if situation == "IV, MSI-high" else _DECIDING[facts.stage]
    return Advice(facts, situation, preferred, acceptable, deciding)


def deciding_variables(record: PatientRecord) -> list[Variable]:
    """The variables that settle this patient's treatment, and where the record holds them."""
    facts = facts_of(record)
    values, biomarkers = leaves(record.model_dump()), record.oncology_profile.biomarkers
    for index, entry in enumerate(biomarkers):
        result = " ".join(filter(None, [entry.status, entry.variant]))
        values[f"oncology_profile.biomarkers[{index}]"] = result or None

    def locate(name: str, paths: tuple[str, ...]) -> Variable:
        filled = tuple(path for path in paths if values[path] is not None)
        return Variable(name, filled or paths, _text(values[filled[0]]) if filled else None)

    names = advice(facts).deciding if facts.stage else ("stage",)
    paths = {
        name: _PATHS.get(name)
        or tuple(f"oncology_profile.biomarkers[{at}]" for at in entries_of(name, biomarkers))
        for name in names
    }
    for feature in facts.risk_features if facts.stage == "II" else ():
        if (path := (f"{_HISTOLOGY}.{feature}",)) not in paths.values():
            paths[feature.replace("_", " ")] = path
    return [locate(name, places) for name, places in paths.items()]


def _text(value: Any) -> str:
    return ("present" if value else "absent") if isinstance(value, bool) else str(value)


_Choice = tuple[str, tuple[Regimen, ...], tuple[Regimen, ...]]


def _stage_i(facts: Facts) -> _Choice:
    return "I", (OBSERVATION,), ()


def _stage_ii(facts: Facts) -> _Choice:
    at_risk = facts.t == 4 or bool(facts.risk_features)
    if facts.msi_high and at_risk:
        return "II, MSI-high, risk feature", (OBSERVATION,), _OXALIPLATIN
    if facts.msi_high:
        return "II, MSI-high, no risk feature", (OBSERVATION,), ()
    if at_risk:
        return "II, other, risk feature", _SINGLE_AGENT, (*_OXALIPLATIN, OBSERVATION)
    return "II, other, no risk feature", (OBSERVATION,), _SINGLE_AGENT


def _stage_iii(facts: Facts) -> _Choice:
    acceptable = _SINGLE_AGENT
    if facts.msi_high:
        acceptable += _regimens("FOLFOX", plus=("atezolizumab",))
    if facts.t == 4 or facts.n == 2:
        return "III, T4 or N2", _OXALIPLATIN, acceptable
    return "III, T1-3 N1", _OXALIPLATIN[::-1], acceptable


def _stage_iv(facts: Facts) -> _Choice:
    preferred = _with_or_without_bevacizumab(*_DOUBLETS)
    if facts.msi_high:
        return "IV, MSI-high", _IMMUNOTHERAPY, preferred
    if facts.ras_mutant is False and facts.braf_mutant is False and facts.left_sided:
        for antibody in sorted(EGFR_ANTIBODIES):
            preferred += _regimens(*_DOUBLETS, plus=(antibody,))
    acceptable = _with_or_without_bevacizumab("FOLFOXIRI", "capecitabine", "5-FU")
    if facts.braf_mutant and not facts.ras_mutant:
        acceptable += _regimens("FOLFOX", plus=("encorafenib", "cetuximab"))
    return "IV, other", preferred, acceptable
