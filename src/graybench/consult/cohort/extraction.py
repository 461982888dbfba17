"""The two questions put to a model about a patient's notes: the decision, then the record."""

import datetime
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from graybench.consult.cohort.charts import Chart, Entry, between
from graybench.consult.cohort.record import Presentation
from graybench.consult.cohort.reference import Reference
from graybench.journal.chat import Chat
from graybench.llm.strict_json import parse_reply_object
from graybench.records import describe_problems

MAX_NOTE_CHARACTERS = 1_500_000  # in one window; about 400,000 tokens
_WINDOW = datetime.timedelta(days=60)
_PROMPTS = Path(__file__).with_name("prompts")
_NOT_FOR_THE_MODEL = ("title", "default", "additionalProperties", "pathway_origin")

T = TypeVar("T")


class NotExtracted(Exception):
    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(detail)
        self.kind, self.detail = kind, detail


@cache
def prompts() -> dict[str, str]:
    schemas = {
        "decision": Reference.model_json_schema(),
        "record": Presentation.model_json_schema(),
    }
    return {
        name: (_PROMPTS / f"{name}.md").read_text("utf-8")
        + json.dumps(_trimmed(schema), separators=(",", ":"))
        for name, schema in schemas.items()
    }


def decision_notes(chart: Chart) -> list[Entry]:
    """From 60 days before the diagnosis to the start of chemotherapy."""
    if not (chart.diagnosis_date and chart.chemotherapy_date):
        return []
    return between(chart.notes, chart.diagnosis_date - _WINDOW, chart.chemotherapy_date)


def extract_decision(chart: Chart, chat: Chat) -> Reference:
    notes = decision_notes(chart)

    def read(reply: dict[str, Any]) -> Reference:
        reference = Reference.model_validate(reply | {"pathway_origin": "extracted by a model"})
        # Their defaults would let a patient in whom the model never vouched for.
        given = reference.model_fields_set | reference.treatment_plan.model_fields_set
        if not {"is_definitive_decision", "is_clinical_trial"} <= given:
            raise ValueError("is_definitive_decision and is_clinical_trial must be true or false")
        settled = reference.is_definitive_decision and reference.treatment_plan.regimen
        first, last, day = notes[0].date, chart.chemotherapy_date, reference.plan_date
        if settled and not (day and last and first <= day <= last):
            raise ValueError(f"plan_date must lie between {first} and {last}")
        return reference

    material = f"Chemotherapy began on {chart.chemotherapy_date}.\n\n{_joined(notes)}"
    return _ask(chat, "decision", material, read)


def extract_record(chart: Chart, plan_date: datetime.date, chat: Chat) -> Presentation:
    """From the notes of the plan's day and the 60 before it. The decision is not passed on."""
    if not (notes := between(chart.notes, plan_date - _WINDOW, plan_date)):
        raise NotExtracted("no notes", f"none in the 60 days up to the plan of {plan_date}")
    known = {"age": chart.age, "gender": chart.sex, "ethnicity": chart.ethnicity}
    known = {name: value for name, value in known.items() if value}
    diagnoses = between(chart.diagnoses, datetime.date.min, plan_date)
    lines = [
        f"Demographics: {json.dumps(known, ensure_ascii=False)}",
        "Diagnoses:",
        *(f"- {entry.date}: {entry.text}" for entry in diagnoses),
        f"- {chart.diagnosis_date}: colon cancer {chart.icd_10}".rstrip(),
        "",
        _joined(notes),
    ]
    found = _ask(chat, "record", "\n".join(lines), Presentation.model_validate)
    demographics = found.record.demographics
    filled = demographics.replace(**known | demographics.model_dump(exclude_none=True))
    return found.replace(record=found.record.replace(demographics=filled))


def _joined(notes: list[Entry]) -> str:
    if (size := sum(len(note.text) for note in notes)) > MAX_NOTE_CHARACTERS:
        raise NotExtracted("too long", f"{size:,} characters; the most is {MAX_NOTE_CHARACTERS:,}")
    return "\n\n".join(f'<note date="{note.date}">\n{note.text}\n</note>' for note in notes)


def _ask(chat: Chat, step: str, material: str, read: Callable[[dict[str, Any]], T]) -> T:
    """A reply that cannot be read is sent back once, with the reason."""
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": prompts()[step]},
        {"role": "user", "content": material},
    ]
    for _ in range(2):
        reply = chat.ask(messages)
        try:
            return read(parse_reply_object(reply.text))
        except ValidationError as error:
            cause = describe_problems(error)
        except ValueError as error:
            cause = str(error)
        correction = f"That cannot be used: {cause}. Send the whole JSON object again, corrected."
        messages = [*messages, reply.message, {"role": "user", "content": correction}]
    raise NotExtracted("unreadable reply", f"{step}: {cause}")


def _trimmed(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_trimmed(part) for part in schema]
    if isinstance(schema, dict):
        return {
            key: _trimmed(part) for key, part in schema.items() if key not in _NOT_FOR_THE_MODEL
        }
    return schema
