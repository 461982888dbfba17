"""Messages for the history, in a form that the strictest servers accept.

After an assistant message with calls, add one `tool_message` for each, and no user message:
Mistral's templates refuse a user after a tool, so notices belong inside the results.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from graybench.llm.calls import ToolCall
from graybench.llm.fields import list_at
from graybench.llm.strict_json import InvalidJson, check_value
from graybench.records import Json

_REASONING_FIELDS = {"reasoning", "reasoning_content", "reasoning_details", "extra_content"}
_STANDARD_CALL_FIELDS = {"id", "index", "type", "function"}


def assistant_message(raw: Json, text: str, calls: Sequence[ToolCall]) -> Json:
    """The server's message `raw`, made safe to send back, with its reasoning signatures."""
    # Mistral refuses an assistant message that has neither text nor calls.
    content = text if calls or text.strip() else "(no reply)"
    message = {"role": "assistant", "content": content}
    message |= _sendable(raw, _REASONING_FIELDS)
    if calls:
        raw_calls = list_at(raw, "tool_calls")
        return message | {"tool_calls": list(map(_sendable_call, raw_calls, calls))}
    return message


def tool_message(call: ToolCall, result: Any) -> Json:
    """Answer `call` with a JSON-able result."""
    content = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
    return {"role": "tool", "tool_call_id": call.id, "content": content}


def _sendable_call(raw: Any, call: ToolCall) -> Json:
    provider_fields = set(raw) - _STANDARD_CALL_FIELDS if isinstance(raw, dict) else set()
    # An echo of broken arguments or of an illegal name would fail every later request.
    function = {
        "name": re.sub(r"[^A-Za-z0-9_-]", "_", call.name[:64]) or "unnamed",
        "arguments": json.dumps(call.arguments or {}, ensure_ascii=False),
    }
    standard = {"id": call.id, "type": "function", "function": function}
    return standard | _sendable(raw, provider_fields)


def _sendable(raw: Json, names: set[str]) -> Json:
    fields = {}
    for name in sorted(names):
        try:
            check_value({name: raw.get(name)})
        except InvalidJson:
            continue
        if raw.get(name):
            fields[name] = raw[name]
    return fields
