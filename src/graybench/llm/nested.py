"""The one rule for arrays and objects that arrive as strings, the same for every model.

A string is decoded, once, where the function's schema wants an array or an object and allows no
string. Every other value is left for the function's own validation.
"""

from contextlib import suppress
from typing import Any

from graybench.llm.fields import dig, list_at
from graybench.llm.strict_json import InvalidJson, parse_strictly
from graybench.records import Json

_CONTAINERS: dict[type, str] = {dict: "object", list: "array"}


def decode_nested(arguments: Any, schema: Json) -> tuple[Any, list[str]]:
    """Return the arguments with such strings decoded, and the paths at which they stood."""
    decoded_paths = []

    def decode(value: Any, schemas: list[Any], path: str) -> Any:
        choices = [choice for each in schemas for choice in _choices(each, schema)]
        if not choices:
            return value
        if isinstance(value, str):
            types = {name for choice in choices for name in _types(choice)}
            with suppress(InvalidJson):
                inner = None if "string" in types else parse_strictly(value)
                if _CONTAINERS.get(type(inner)) in types:
                    decoded_paths.append(path)
                    value = inner
        if isinstance(value, list):
            items = [choice.get("items") for choice in choices]
            return [decode(item, items, f"{path}[{index}]") for index, item in enumerate(value)]
        if isinstance(value, dict):
            return {
                key: decode(item, [_property(choice, key) for choice in choices], f"{path}.{key}")
                for key, item in value.items()
            }
        return value

    return decode(arguments, [schema], "$"), decoded_paths


def _choices(schema: Any, root: Json) -> list[Json]:
    """The plain schemas behind references and unions."""
    if not isinstance(schema, dict):
        return []
    if "$ref" in schema:
        return _choices(dig(root, *schema["$ref"].split("/")[1:]), root)
    branches = [branch for key in ("anyOf", "oneOf", "allOf") for branch in list_at(schema, key)]
    return [schema, *(choice for branch in branches for choice in _choices(branch, root))]


def _types(schema: Json) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else declared


def _property(schema: Json, key: str) -> Any:
    return dig(schema, "properties", key) or schema.get("additionalProperties")
