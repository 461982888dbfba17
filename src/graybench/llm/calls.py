"""Tool calls in one form, however the server wrote them."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from graybench.llm.fields import dig, list_at, text_at
from graybench.llm.nested import decode_nested
from graybench.llm.strict_json import InvalidJson, check_value, parse_strictly
from graybench.records import Json, Record

_PORTABLE_ID = re.compile(r"[A-Za-z0-9]{9}")  # all that Mistral's templates accept
_CALL_MARKUP = re.compile(r"<\|?(?:tool_call|function[=_ >]|python_tag)|\[TOOL_CALLS\]")


class ToolCall(Record):
    id: str
    """Unique in the conversation, and acceptable to every server."""
    name: str
    """As the model wrote it; it need not name a function that was offered."""
    arguments: Json | None
    """None if they cannot be read. Nothing is repaired."""
    error: str | None = None
    """Why the arguments cannot be read."""
    raw_arguments: str
    decoded_paths: list[str] = []
    """Where an array or object arrived as a string and was decoded."""


def read_calls(message: Json, request: Json) -> list[ToolCall]:
    """Every call in the assistant's `message`, in order."""
    raw_calls = list_at(message, "tool_calls")
    schemas = _schemas(request)
    ids = _usable_ids(message, request)
    return [_read_call(raw, call_id, schemas) for raw, call_id in zip(raw_calls, ids, strict=True)]


def looks_like_call(text: str, request: Json) -> bool:
    """Whether `text` holds a call that the server did not parse. Such text is never executed."""
    names = "|".join(re.escape(name) for name in _schemas(request))
    named_call = (
        rf'"(?:name|function|tool)"\s*:\s*"(?:{names})"|\b(?:{names})`?(?:\[ARGS\]|\(|\s*\{{)'
    )
    return bool(names and (_CALL_MARKUP.search(text) or re.search(named_call, text)))


def _schemas(request: Json) -> dict[str, Json]:
    functions = (tool["function"] for tool in request.get("tools", []))
    return {function["name"]: function.get("parameters", {}) for function in functions}


def _usable_ids(message: Json, request: Json) -> Iterator[str]:
    taken = {call["id"] for past in request["messages"] for call in list_at(past, "tool_calls")}
    # A reasoning signature is tied to the id that its own server issued.
    signed = {text_at(detail, "id") for detail in list_at(message, "reasoning_details")}
    fresh = (f"c{number:08d}" for number in itertools.count(1))
    for raw in list_at(message, "tool_calls"):
        call_id = text_at(raw, "id")
        if (
            not call_id
            or call_id in taken
            or not (call_id in signed or _PORTABLE_ID.fullmatch(call_id))
        ):
            call_id = next(candidate for candidate in fresh if candidate not in taken)
        taken.add(call_id)
        yield call_id


def _read_call(raw: Any, call_id: str, schemas: dict[str, Json]) -> ToolCall:
    name = text_at(raw, "function", "name") or ""
    given = dig(raw, "function", "arguments")
    raw_arguments = text_at(given) if isinstance(given, str) else json.dumps(given)
    call = ToolCall(id=call_id, name=name, arguments=None, raw_arguments=raw_arguments or "")
    try:
        value = _parse_arguments(given)
        value, decoded_paths = decode_nested(value, {"type": "object"} | schemas.get(name, {}))
        check_value(value)
    except InvalidJson as error:
        return call.replace(error=str(error))
    if not isinstance(value, dict):
        return call.replace(error="not a JSON object")
    return call.replace(arguments=value, decoded_paths=decoded_paths)


def _parse_arguments(given: Any) -> Any:
    if given is None or (isinstance(given, str) and not given.strip()):
        return {}
    if isinstance(given, str):
        return parse_strictly(given)
    check_value(given)  # a repeated key would not survive the next line
    return parse_strictly(json.dumps(given, ensure_ascii=False))
