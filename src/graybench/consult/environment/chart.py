"""A record as the flat list of fields that queries can retrieve."""

import re
from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from graybench.consult.cohort.facts import entries_of
from graybench.consult.cohort.record import Biomarker, PatientRecord
from graybench.consult.environment.key_texts import BIOMARKERS, MARKERS, TOPICS, Topic
from graybench.records import Record

NOT_DOCUMENTED = "not documented"
EMBEDDED_CHARACTERS = 300

# The value of one of these explains itself; any other follows its label.
_UNLABELLED = {"name", "marker", "condition", "allergen", "regimen", "modality", "region"}
_UNLABELLED |= {"status", "variant", "value", "units", "description", "report_text"}
_UNITS = {"height_cm": " cm", "weight_kg": " kg", "bsa_m2": " m2", "oxygen_saturation": "%"}


class ChartField(NamedTuple):
    path: str
    name: str
    value: str
    """On one line."""
    keys: tuple[str, ...]
    value_text: str | None
    """What the value channel embeds."""
    shows: tuple[str, ...]
    """The paths of the record whose values it shows."""


def chart_of(record: PatientRecord) -> tuple[ChartField, ...]:
    """Sorted by path. A field that the record lacks is there too, as not documented."""
    return _chart(record.model_dump_json())


@lru_cache(maxsize=4096)  # by its text, since a record holds lists and so has no hash
def _chart(record_json: str) -> tuple[ChartField, ...]:
    record = PatientRecord.model_validate_json(record_json)
    fields = [field for topic in TOPICS for field in _fields_of(topic, record)]
    return tuple(sorted(fields, key=lambda field: field.path))


def _fields_of(topic: Topic, record: PatientRecord) -> Iterator[ChartField]:
    keys, content = _keys(topic.name, topic.phrases), _at(record, topic.path)
    if topic.path == BIOMARKERS:
        # Names alone, so that each result takes a query of its own.
        tested = _text([entry.marker for entry in content])
        yield _field(topic.path, topic.name, tested, keys, ())._replace(value_text=None)
        yield from _marker_fields(content)
    elif isinstance(content, list) and content and isinstance(content[0], Record):
        whole = _field(topic.path, topic.name, _text(content), keys, (topic.path,))
        yield whole._replace(value_text=None)
        for index, item in enumerate(content):
            yield _item_field(f"{topic.path}[{index}]", topic.name, item)
    else:
        parts = topic.parts or (("", topic.path),)
        texts = [(label, _text(_at(record, path))) for label, path in parts]
        value = "; ".join(f"{label} {text}".strip() for label, text in texts if text)
        value += _UNITS.get(topic.path.rpartition(".")[2], "") * bool(value)
        yield _field(topic.path, topic.name, value, keys, tuple(path for _, path in parts))


def _marker_fields(entries: list[Biomarker]) -> Iterator[ChartField]:
    """A usual marker has one field, whether it was tested never, once or in several ways."""
    others = set(range(len(entries)))
    for name, phrases in MARKERS.items():
        found = _her2_entries(entries) if name == "HER2" else entries_of(name, entries)
        others -= set(found)
        results = [entries[at] for at in found]
        value = _text([e.replace(marker="") if e.marker == name else e for e in results])
        shows = tuple(f"{BIOMARKERS}[{at}]" for at in found)
        yield _field(f"{BIOMARKERS}[{name}]", name, value, _keys(name, phrases), shows)
    for at in others:
        yield _item_field(f"{BIOMARKERS}[{at}]", "biomarker", entries[at])


def _her2_entries(entries: list[Biomarker]) -> list[int]:
    return [at for at, entry in enumerate(entries) if re.search(r"(?i)her-?2|erbb2", entry.marker)]


def _item_field(path: str, name: str, item: Record) -> ChartField:
    heading = _text(getattr(item, next(iter(type(item).model_fields))))[:EMBEDDED_CHARACTERS]
    return _field(path, name, _text(item), (heading or name,), (path,))


def _field(
    path: str, name: str, value: str, keys: tuple[str, ...], shows: tuple[str, ...]
) -> ChartField:
    value_text = value[:EMBEDDED_CHARACTERS] or None
    return ChartField(path, name, value or NOT_DOCUMENTED, keys, value_text, shows)


@lru_cache(maxsize=len(TOPICS) + len(MARKERS))
def _keys(name: str, phrases: str) -> tuple[str, ...]:
    return (name, *phrases.split("; "))


def _at(record: PatientRecord, path: str) -> Any:
    return reduce(getattr, path.split("."), record)


def _text(value: Any) -> str:
    """Empty if nothing is documented."""
    match value:
        case None:
            return ""
        case bool():
            return "present" if value else "absent"
        case float():
            return f"{value:.10g}"
        case list():
            return "; ".join(filter(None, map(_text, value)))
        case Record():
            return ", ".join(filter(None, (_part(key, part) for key, part in value)))
    return " ".join(str(value).split())


def _part(key: str, value: Any) -> str:
    text, label = _text(value), key.removeprefix("is_").replace("_", " ")
    if not text or key in _UNLABELLED or key == "present":
        return text
    if isinstance(value, bool):
        return label if value else f"not {label}"
    return f"{label} {text}"
