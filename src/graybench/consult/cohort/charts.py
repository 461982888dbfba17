"""Read a folder of patients, dated notes and dated diagnoses."""

import datetime
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast, get_args

from graybench.consult.cohort.dates import read_dates
from graybench.consult.cohort.patient import Problem, Split
from graybench.errors import InputError
from graybench.sheets import Sheet, fold, read_sheet

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".jsonl")
_MISSING = ("na", "n/a", "nan", "nat", "null", "none")  # as R, pandas and SQL export a blank
_PATIENT_COLUMNS = ("patient", "age", "diagnosis_date", "chemotherapy_date")
_OPTIONAL_COLUMNS = ("sex", "ethnicity", "icd_10", "subgroup", "split")


@dataclass(frozen=True)
class Entry:
    date: datetime.date
    text: str


@dataclass(frozen=True)
class Chart:
    id: str
    age: int | None
    diagnosis_date: datetime.date | None
    chemotherapy_date: datetime.date | None
    sex: str
    ethnicity: str
    icd_10: str
    subgroup: str
    split: Split | None
    notes: list[Entry] = field(default_factory=list)
    diagnoses: list[Entry] = field(default_factory=list)


def sheet_files(folder: Path) -> dict[str, Path]:
    """The sheets `patients`, `notes` and, if it is there, `diagnoses`."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder; it should hold patients.csv and notes.csv")
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        name = path.stem.lower()
        if name in ("patients", "notes", "diagnoses") and path.suffix.lower() in _SUFFIXES:
            if name in found:
                raise InputError(f"{folder}: it has {found[name].name} and {path.name}; keep one")
            found[name] = path
    for name in ("patients", "notes"):
        if name not in found:
            raise InputError(f"{folder}: it needs {name}.csv (or .tsv, .xlsx or .jsonl)")
    return found


def read_charts(folder: Path) -> tuple[list[Chart], list[Problem]]:
    """The charts, and the patients who have entries but no row in the patients sheet."""
    files = sheet_files(folder)
    charts = _read_patients(read_sheet(files["patients"], _PATIENT_COLUMNS, _OPTIONAL_COLUMNS))
    strays = set()
    for name in sorted(files.keys() - {"patients"}):
        column = "text" if name == "notes" else "diagnosis"
        sheet = read_sheet(files[name], ["patient", "date", column])
        (dates,) = read_dates(sheet, ["date"])
        rows = zip(sheet.parse("patient", _filled), dates, sheet.columns[column], strict=True)
        for index, (patient, date, text) in enumerate(rows):
            if date is None:
                raise sheet.error(index, "`date` is blank")
            if (chart := charts.get(fold(patient))) is None:
                strays.add(patient)
            elif text:
                getattr(chart, name).append(Entry(date, "\n".join(text.splitlines())))
    problems = [
        Problem(patient=patient, kind="unknown patient", detail=f"not in {files['patients'].name}")
        for patient in sorted(strays)
    ]
    return list(charts.values()), problems


def between(entries: list[Entry], first: datetime.date, last: datetime.date) -> list[Entry]:
    """Both days included, oldest first, and each entry once."""
    inside = dict.fromkeys(entry for entry in entries if first <= entry.date <= last)
    return sorted(inside, key=lambda entry: entry.date)


def _read_patients(sheet: Sheet) -> dict[str, Chart]:
    for name in sheet.columns.keys() - {"patient"}:
        sheet.columns[name] = sheet.parse(name, lambda cell: "" if fold(cell) in _MISSING else cell)
    rows = zip(
        sheet.parse("patient", _filled),
        sheet.parse("age", _age),
        *read_dates(sheet, ["diagnosis_date", "chemotherapy_date"]),
        *(sheet.columns[name] for name in ("sex", "ethnicity", "icd_10", "subgroup")),
        sheet.parse("split", _split),
        strict=True,
    )
    charts: dict[str, Chart] = {}
    for index, row in enumerate(rows):
        chart = Chart(*row)
        if charts.setdefault(fold(chart.id), chart) is not chart:
            raise sheet.error(index, f"patient {chart.id} has two rows")
        if (start := chart.chemotherapy_date) and start < (chart.diagnosis_date or start):
            raise sheet.error(index, "`chemotherapy_date` is before `diagnosis_date`")
    return charts


def _filled(cell: str) -> str:
    if not cell:
        raise ValueError("is blank")
    return cell


def _age(cell: str) -> int | None:
    """De-identified exports write the oldest as 90+ or >89."""
    found = re.fullmatch(r"(>?) ?(\d{1,3})(?:[.,]\d+)? ?(?:\+|y|yrs?|years?)?", fold(cell))
    if cell and not (found and int(found[2]) < 130):
        raise ValueError(f"is {cell[:40]!r}, which is not an age in years")
    return int(found[2]) + bool(found[1]) if found else None


def _split(cell: str) -> Split | None:
    if cell and fold(cell) not in get_args(Split):
        raise ValueError(f"is {cell[:40]!r}; use train, validation or test, or leave it blank")
    return cast(Split, fold(cell)) if cell else None
