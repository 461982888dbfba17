"""Where the TCGA-COAD tables come from, and how they are checked and read."""

import hashlib
import lzma
from dataclasses import dataclass
from pathlib import Path

from graybench.errors import InputError
from graybench.records import checksum
from graybench.sheets import read_sheet

Row = dict[str, str]
"""A missing value is an empty string."""

PATIENTS = "nationwidechildrens.org_clinical_patient_coad.txt"
DRUGS = "nationwidechildrens.org_clinical_drug_coad.txt"
ANNOTATIONS = "annotations.txt"
SCORES = "combined_study_clinical_data.xlsx"
MUTATIONS = "tcga-mutations-part1.txt"
BIOMARKERS = "coad_pancan_biomarkers.tsv"  # derived from the two above
GENES = ("KRAS", "NRAS", "BRAF")

_CLINICAL = (
    "https://raw.githubusercontent.com/billy-kong/organoid_biomarker_detection/"
    "9a6eefc6467961d43186edeef1e2bf5f23dece7e/data/TCGA_COAD"
)
_CBIOPORTAL = (
    "https://raw.githubusercontent.com/KatherLab/cancer-metadata/"
    "d77b1bae2549a8a312681c7e3e41c0fd954481cd"
)
FOLDER_URLS = {
    PATIENTS: f"{_CLINICAL}/clinical_patient/4060482f-eedf-4959-97f1-f8b6c529c368",
    ANNOTATIONS: f"{_CLINICAL}/clinical_patient/4060482f-eedf-4959-97f1-f8b6c529c368",
    DRUGS: f"{_CLINICAL}/clinical_drug/dae92461-d098-40a3-997e-1a2d3e5b8dfe",
    SCORES: f"{_CBIOPORTAL}/old",
    MUTATIONS: f"{_CBIOPORTAL}/tcga",
}
SHA256 = {
    PATIENTS: "8b456d84c8592794636cbfe14d35c78f293dde55d4d1e1aa99a6ff47d374efaf",
    DRUGS: "62a5161e8f710efdb72a45a32a1a8af0912fdbb4d6c746ef221552dcd1fd3e3e",
    ANNOTATIONS: "900eb98a4d996f25ed8b5c19a7c6530e6bc188e1b6bd480530857c7dc0b4e369",
}
# Of the values that records use, so that it holds however a spreadsheet spells its numbers.
BIOMARKERS_CHECKSUM = "e470e42ee00e656df3a39abacc0f10f19bb2a7dbf59178ce94a25a44c91d2997"
_STUDY = "coadread_tcga_pan_can_atlas_2018"
_MAX_BYTES = 10_000_000  # the largest table has 0.5 MB


@dataclass(frozen=True)
class Tables:
    patients: list[Row]
    drugs: list[Row]
    annotations: list[Row]
    biomarkers: dict[str, Row]
    """By barcode. A gene that was not sequenced is empty."""


def table_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder; it should hold the TCGA-COAD tables")
    names = (*FOLDER_URLS, BIOMARKERS)
    return sorted(path for path in folder.iterdir() if path.name.removesuffix(".xz") in names)


def read_tables(folder: Path) -> Tables:
    """Read plain or xz files. Others than the published ones might hide a withdrawn consent."""
    patients = _published(folder, PATIENTS, header_lines=3)
    return Tables(
        patients=patients,
        drugs=_published(folder, DRUGS, header_lines=3),
        annotations=_published(folder, ANNOTATIONS, header_lines=1),
        biomarkers=_biomarkers(folder, {row["bcr_patient_barcode"] for row in patients}),
    )


def _published(folder: Path, name: str, header_lines: int) -> list[Row]:
    path = _find(folder, name)
    content = _content(path)
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise InputError(f"{path}: not the published file, whose SHA-256 is {SHA256[name]}")
    return _rows(content, header_lines)


def _biomarkers(folder: Path, barcodes: set[str]) -> dict[str, Row]:
    if (folder / SCORES).exists():
        blamed, rows = f"{folder / SCORES} and {MUTATIONS}", _join_exports(folder)
    else:
        path = _find(folder, BIOMARKERS, f", or else {SCORES} and {MUTATIONS}")
        blamed, rows = str(path), _rows(_content(path), header_lines=1)
    table = {}
    for row in rows:
        values = {gene: "" if row.get(gene) == "NS" else row.get(gene, "") for gene in GENES}
        values["MSIsensor"] = _score(row.get("MSI_SENSOR_SCORE", ""))
        if row.get("PATIENT_ID") in barcodes and any(values.values()):
            table[row["PATIENT_ID"]] = values
    if checksum(table) != BIOMARKERS_CHECKSUM:
        raise InputError(f"{blamed}: the MSIsensor scores or mutations are not the published ones")
    return table


def _join_exports(folder: Path) -> list[Row]:
    scores = read_sheet(folder / SCORES, ["Study ID", "Patient ID", "Sample ID", "MSIsensor Score"])
    mutations = read_sheet(folder / MUTATIONS, ["STUDY_ID", "SAMPLE_ID", *GENES])
    calls = {
        sample: dict(zip(GENES, changes, strict=True))
        for study, sample, *changes in zip(*mutations.columns.values(), strict=True)
        if study == _STUDY
    }
    return [
        {"PATIENT_ID": patient, "MSI_SENSOR_SCORE": score, **calls.get(sample, {})}
        for study, patient, sample, score in zip(*scores.columns.values(), strict=True)
        if study == _STUDY
    ]


def _score(cell: str) -> str:
    try:
        return f"{float(cell):g}"
    except ValueError:  # blank, or NA
        return ""


def _find(folder: Path, name: str, otherwise: str = "") -> Path:
    for path in table_files(folder):
        if path.name.removesuffix(".xz") == name:
            return path
    raise InputError(f"{folder}: it needs {name} (plain or .xz){otherwise}")


def _content(path: Path) -> bytes:
    try:
        with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
            return file.read(_MAX_BYTES)
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise InputError(f"{path}: cannot be read ({error})") from error


def _rows(content: bytes, header_lines: int) -> list[Row]:
    lines = content.decode(errors="replace").splitlines()
    table = [line.split("\t") for line in lines] or [[]]
    # Where a name repeats, the later column goes by its name in the last header line but one.
    first, second = table[0], table[max(header_lines - 2, 0)]
    names = [second[at] if name in first[:at] else name for at, name in enumerate(first)]
    return [
        {name: "" if cell.startswith("[") else cell for name, cell in zip(names, row, strict=False)}
        for row in table[header_lines:]
    ]
