"""What both benchmarks' configs share: reading a file, names, lists and errors."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, Field, ValidationError

from graybench.errors import InputError
from graybench.records import Record, describe_problems

AnySettings = TypeVar("AnySettings", bound=Record)

ALIAS_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"  # safe as a folder name and as a wildcard
Alias = Annotated[str, Field(pattern=f"^{ALIAS_PATTERN}$")]
RerunLabel = Annotated[
    Alias | None, AfterValidator(lambda label: None if str(label).lower() == "none" else label)
]
Seeds = Annotated[
    tuple[Annotated[int, Field(ge=0, lt=2**31)], ...], Field(min_length=1, max_length=1000)
]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]

# Planning knows none of these, so a config that has one can never start its paid models.
_CONSULT_KEYS = {
    "benchmark", "cohort", "policies", "local_models", "training", "rules", "mediator", "judge",
}  # fmt: skip


def is_consult_config(config: Mapping[str, Any]) -> bool:
    return not _CONSULT_KEYS.isdisjoint(config)


def as_list(value: Any) -> Any:
    if isinstance(value, str):
        return [name.strip() for name in value.split(",")]  # as in --config only=a,b
    return [value] if isinstance(value, int) else value


def refuse_repeats(key: str, names: Iterable[str | int]) -> None:
    """Names become folders, and some file systems ignore case."""
    seen = set()
    for name in names:
        if str(name).casefold() in seen:
            raise ValueError(f"{key}: the name {name} is already taken")
        seen.add(str(name).casefold())


def refuse_unknown(key: str, names: Iterable[str], known: Iterable[str]) -> None:
    choices = list(known)
    for name in names:
        if name not in choices:
            close = difflib.get_close_matches(name.lower(), choices, 1)
            hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"
            raise ValueError(f"{key}: {name} is unknown; {hint}")


def refuse_word_for_nothing(label: str | None) -> None:
    """Snakemake hands `--config rerun=false` on as text."""
    if str(label).casefold() in ("false", "no", "off", "0"):
        raise InputError(
            f"rerun: {label} would be read as a label, and buy everything again. "
            "To have no label, leave the key out, or write `rerun=null`."
        )


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, so a second `data:` would undo the first."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping, seen = super().compose_mapping_node(anchor), set()
        for key, _ in mapping.value:
            if str(key.value) in seen:
                raise InputError(f"line {key.start_mark.line + 1} repeats the key {key.value}")
            seen.add(str(key.value))
        return mapping


def read_config_file(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _UniqueKeyLoader) or {}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except yaml.YAMLError as error:  # its text quotes the line, which might hold a key
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}: not valid YAML{where}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of the form `key: value`")
    return content


def with_nulls(value: Any) -> Any:
    """Snakemake hands `--config rerun=null` on as text: a label, which would buy attempts."""
    if isinstance(value, Mapping):
        return {key: with_nulls(item) for key, item in value.items()}
    return None if value in ("null", "Null", "NULL") else value


def validated(kind: type[AnySettings], config: Mapping[str, Any]) -> AnySettings:
    try:
        return kind.model_validate(config)
    except ValidationError as error:
        raise InputError(f"config: {describe_problems(error)}") from None


def schema_for_editors(kind: type[Record], list_keys: Iterable[str]) -> dict[str, Any]:
    """Every key may be left out, and a list may be written without its brackets."""
    schema = kind.model_json_schema()
    for part in (schema, *schema["$defs"].values()):
        part.pop("required", None)
    for key in list_keys:
        many = schema["properties"][key]
        one = {"type": "integer" if key == "seeds" else "string"}
        schema["properties"][key] = {"description": many.pop("description"), "anyOf": [many, one]}
    return schema
