"""Typed records, their checksums, and the versioned JSON files that hold them."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, ValidationError
from pydantic_core import to_jsonable_python

from graybench.errors import InputError
from graybench.files import write_text

Json = dict[str, Any]


def _decode_vector(value: Any) -> NDArray[np.float64]:
    if isinstance(value, str):
        return np.frombuffer(base64.b64decode(value, validate=True), dtype="<f8")
    return np.asarray(value, dtype=np.float64)


def _encode_vector(vector: NDArray[np.float64]) -> str:
    return base64.b64encode(vector.astype("<f8").tobytes()).decode()


# Base64 of little-endian float64: exact, and half the size of decimal text.
Vector = Annotated[
    NDArray[np.float64], PlainValidator(_decode_vector), PlainSerializer(_encode_vector)
]


def unless_set(default: Any) -> Any:
    """A field that is written only when set, so that other records keep their checksums."""
    return Field(default, exclude_if=lambda value: value == default)


class Record(BaseModel):
    """An immutable record that refuses unknown fields."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, use_attribute_docstrings=True
    )

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class StoredRecord(Record):
    """A record that is a whole file. Subclasses declare `format: Literal[N] = N`."""

    def write(self, path: Path | str) -> None:
        write_text(path, self.model_dump_json())

    @classmethod
    def read(cls, path: Path | str) -> Self:
        try:
            return cls.model_validate_json(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except ValidationError as error:
            raise InputError(f"{path}: {describe_problems(error)}") from error


def describe_problems(error: ValidationError) -> str:
    """Name each bad field and its cause, without echoing a value: it might be a key."""
    problems = []
    for problem in error.errors()[:10]:
        where = ".".join(str(part) for part in problem["loc"])
        cause = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"]
        problems.append(f"{where}: " * bool(where) + cause.removeprefix("Value error, "))
    return "; ".join(problems)


def checksum(value: Any) -> str:
    """SHA-256 of records and JSON values, whatever the order of their keys."""
    text = json.dumps(to_jsonable_python(value), sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()
