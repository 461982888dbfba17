"""Read from a record the few facts on which the guideline turns."""

import re
from dataclasses import dataclass
from typing import Literal

from graybench.consult.cohort.drugs import plain
from graybench.consult.cohort.record import Biomarker, Histology, PatientRecord

Stage = Literal["I", "II", "III", "IV"]
LEAST_NODES_EXAMINED = 12

_STAGES: dict[str, Stage] = {"i": "I", "ii": "II", "iii": "III", "iv": "IV"}
_STAGES |= {str(number): stage for number, stage in enumerate(list(_STAGES.values()), 1)}
_MARKER_NAMES = {
    "MSI": r"msi|mmr|microsatellite|mismatch",
    "KRAS": r"k[- ]?ras|(?<!\b[nh][- ])\bras\b",
    "NRAS": r"n[- ]?ras|(?<!\b[kh][- ])\bras\b",
    "BRAF": r"b-?raf",
}
_RAS_HOTSPOTS = {12, 13, 59, 61, 117, 146}
_UNKNOWN = r"pending|unknown|indeterminate|not (?:tested|done|sequenced|documented|available)"
_RISK_FLAGS = (
    "lymphatic_invasion",
    "vascular_invasion",
    "perineural_invasion",
    "obstruction",
    "perforation",
    "high_tumor_budding",
)


@dataclass(frozen=True)
class Facts:
    """None means unknown, which the guideline treats as absent."""

    stage: Stage | None = None
    t: int | None = None
    n: int | None = None
    msi_high: bool | None = None
    risk_features: tuple[str, ...] = ()
    """Fields of the histology that make stage II high-risk. T4 does too, and is in `t`."""
    ras_mutant: bool | None = None
    braf_mutant: bool | None = None
    """V600, or a mutation whose variant is not given."""
    left_sided: bool | None = None
    age: int | None = None


def facts_of(record: PatientRecord) -> Facts:
    profile = record.oncology_profile
    staging = profile.staging
    tnm = f"{staging.tnm_pathological or ''} {staging.tnm_clinical or ''}"

    def results(marker: str) -> list[str]:
        entries = (profile.biomarkers[at] for at in entries_of(marker, profile.biomarkers))
        return [f"{entry.status or ''} {entry.variant or ''}" for entry in entries]

    ras = [_any([read_mutation(gene, text) for text in results(gene)]) for gene in ("KRAS", "NRAS")]
    return Facts(
        stage=read_stage(staging.stage_group or "") or _stage_of_tnm(tnm),
        t=read_tnm("T", tnm),
        n=read_tnm("N", tnm),
        msi_high=_any([read_msi(text) for text in results("MSI")]),
        risk_features=_risk_features(profile.histology),
        # Wild-type KRAS does not clear a tumour whose NRAS is untested.
        ras_mutant=True if any(ras) else None if None in ras else False,
        braf_mutant=_any([read_mutation("BRAF", text) for text in results("BRAF")]),
        left_sided=read_side(profile.histology.primary_site or ""),
        age=record.demographics.age,
    )


def entries_of(marker: str, biomarkers: list[Biomarker]) -> list[int]:
    """The positions of the entries for MSI, KRAS, NRAS or BRAF, under any usual name."""
    pattern = _MARKER_NAMES[marker]
    return [at for at, entry in enumerate(biomarkers) if re.search(pattern, plain(entry.marker))]


def read_stage(text: str) -> Stage | None:
    found = re.search(r"(?:^\s*|stage\W*)[cp]?(iv|i{1,3}|[1-4])[a-c]?\b", plain(text))
    return _STAGES[found[1]] if found else None


def read_tnm(letter: str, text: str) -> int | None:
    """The number after T, N or M, in forms such as "pT3 N1b M0" and "ypT4aN2M1"."""
    found = re.search(rf"{letter.lower()}([0-4])(?!\d)", plain(text))
    return int(found[1]) if found else None


def read_msi(text: str) -> bool | None:
    """Whether a result is MSI-high or dMMR."""
    text = plain(text)
    if re.search(_UNKNOWN, text):
        return None
    if re.search(
        r"\b(?:mss|pmmr|mmr-?p|stable|proficient|intact|retained|low|msi-l|no|not|negative)\b", text
    ) and not re.search(r"\b(?<!not )(?:dmmr|msi-h|msi-high)\b", text):
        return False
    high = r"\b(?:high|msi-?h|dmmr|mmr-?d|deficient|loss|unstable|positive)\b"
    return True if re.search(high, text) else None


def read_mutation(gene: str, text: str) -> bool | None:
    """Whether KRAS, NRAS or BRAF has a mutation that changes treatment."""
    text = plain(text)
    if re.search(_UNKNOWN, text):
        return None
    if re.search(r"wild|\b(?:wt|negative|normal|no|not|unmutated)\b", text):
        return False
    if codons := {int(codon) for codon in re.findall(r"\b[a-z]{1,3}(\d+)[a-z*_]", text)}:
        return bool(codons & ({600} if gene == "BRAF" else _RAS_HOTSPOTS))
    return True if re.search(r"muta|positive|detected|abnormal", text) else None


def read_side(site: str) -> bool | None:
    """Whether the tumour is left-sided: at the splenic flexure or beyond."""
    site = plain(site)
    if re.search(r"splenic|descending|sigmoid|rect|left", site):
        return True
    return False if re.search(r"ca?ec(?:um|al)|ascending|hepatic|transverse|right", site) else None


def _stage_of_tnm(tnm: str) -> Stage | None:
    t, n, m = (read_tnm(letter, tnm) for letter in "TNM")
    if m == 1 or re.search(r"m1", plain(tnm)):
        return "IV"
    if m is None or n is None:
        return None
    return "III" if n else None if not t else "II" if t > 2 else "I"


def _risk_features(histology: Histology) -> tuple[str, ...]:
    nodes = histology.lymph_nodes_examined
    present = {
        "lymph_nodes_examined": nodes is not None and nodes < LEAST_NODES_EXAMINED,
        "resection_margin": histology.resection_margin in ("R1", "R2"),
        "grade": re.search(r"poor|undiff|high|\bg?[34]\b", plain(histology.grade or "")),
        **{flag: getattr(histology, flag) for flag in _RISK_FLAGS},
    }
    return tuple(name for name, found in present.items() if found)


def _any(results: list[bool | None]) -> bool | None:
    known = [result for result in results if result is not None]
    return any(known) if known else None
