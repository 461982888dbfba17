"""A cohort from records that users have already written as JSON."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator

from graybench.consult.cohort.assembly import Candidate, assemble
from graybench.consult.cohort.inclusion import DECISION_RULES, narrow
from graybench.consult.cohort.one_liner import write_one_liner
from graybench.consult.cohort.patient import AttritionStep, Cohort, Problem, Split, Track
from graybench.consult.cohort.record import Presentation
from graybench.consult.cohort.reference import Reference
from graybench.consult.cohort.settings import OneLinerStyle
from graybench.errors import InputError
from graybench.llm.strict_json import check_value, marking_repeats
from graybench.records import describe_problems

MAX_FILE_BYTES = 1024**3


class _Entry(Presentation):
    id: str = Field(min_length=1)
    subgroup: str = "all"
    split: Split | None = None
    references: dict[Track, Reference] = {}

    @field_validator("references")
    @classmethod
    def _no_own_guideline(cls, references: dict[Track, Reference]) -> dict[Track, Reference]:
        if "guideline" in references and references["guideline"].pathway_origin == "supplied":
            raise ValueError("`guideline` is derived from the record; leave it out")
        return references


def record_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_file():
        return [path]
    visible = (file for file in sorted(path.iterdir()) if not file.name.startswith("."))
    if files := [file for file in visible if file.suffix.lower() in (".json", ".jsonl")]:
        return files
    raise InputError(f"{path}: the folder has no .json or .jsonl file")


def ready_made_cohort(
    path: Path, split_seed: int = 0, style: OneLinerStyle | None = None
) -> Cohort:
    found = [entry for file in record_files(path) for entry in _read_file(file)]
    problems = [entry for entry in found if isinstance(entry, Problem)]
    entries = [entry for entry in found if isinstance(entry, _Entry)]
    uses = Counter(entry.id for entry in entries)
    problems += [
        Problem(patient=key, kind="repeated id", detail=f"{count} records have it; none is used")
        for key, count in uses.items()
        if count > 1
    ]
    entries = [entry for entry in entries if uses[entry.id] == 1]
    given = {
        entry.id: entry.references["given"] for entry in entries if "given" in entry.references
    }
    kept, steps = narrow(given, DECISION_RULES)
    attrition = [
        AttritionStep(step="In the files", patients=len(found)),
        AttritionStep(step="Well formed, with an id of its own", patients=len(entries)),
        *(step.replace(patients=step.patients + len(entries) - len(given)) for step in steps),
    ]
    candidates = [
        Candidate(
            entry.id,
            entry.subgroup,
            write_one_liner(entry.record, style) if style else entry.one_liner,
            entry.record,
            kept.get(entry.id),
            entry.split,
        )
        for entry in entries
        if entry.id in kept or entry.id not in given
    ]
    return assemble("records", str(path), candidates, split_seed, attrition, problems)


def _read_file(path: Path) -> Iterator[_Entry | Problem]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than 1 GiB; split it into a folder of files")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: the text is not UTF-8; save it as UTF-8") from error
    if path.suffix.lower() == ".jsonl":
        lines = enumerate(text.split("\n"), 1)
        documents = {f"{path.name}, line {number}": line for number, line in lines if line.strip()}
    else:
        documents = {path.name: text}
    for place, document in documents.items():
        try:
            value = json.loads(document, object_pairs_hook=marking_repeats)
        except (ValueError, RecursionError) as error:
            yield Problem(patient=place, kind="malformed", detail=f"not valid JSON: {error}")
            continue
        value = value.get("patients", value) if isinstance(value, dict) else value
        if isinstance(value, list):
            yield from (_entry(item, f"{place}, item {n}") for n, item in enumerate(value, 1))
        else:
            yield _entry(value, place)


def _entry(value: Any, place: str) -> _Entry | Problem:
    try:
        check_value(value)
        return _Entry.model_validate(value)
    except ValidationError as error:
        cause = describe_problems(error)
    except ValueError as error:
        cause = str(error)
    name = value.get("id") if isinstance(value, dict) else None
    if isinstance(name, str | int) and name:
        return Problem(
            patient=ascii(name).strip("'")[:80], kind="malformed", detail=f"{place}: {cause}"
        )
    return Problem(patient=place, kind="malformed", detail=cause)
