"""Read a raw exchange into a reply or a named failure. Needs no server, key or openai package."""

import json
from typing import Any

from graybench.llm.calls import ToolCall, looks_like_call, read_calls
from graybench.llm.exchange import Exchange
from graybench.llm.failures import MODEL_KINDS, Failure, FailureKind, classify_error
from graybench.llm.fields import count_at, dig, list_at, text_at
from graybench.llm.history import assistant_message
from graybench.llm.request import output_cap
from graybench.llm.usage import Usage, read_usage
from graybench.records import Json, Record

MAX_CALLS = 1000  # more than fit in any sensible output cap
_EXCERPT_CHARACTERS = 400
_SEARCHED_CHARACTERS = 4000


class Reply(Record):
    """What the model said. Act on `calls` whenever there are any, whatever `finish_reason` is."""

    text: str
    """May be empty."""
    calls: list[ToolCall]
    call_in_text: bool
    """There are no calls, but the text looks like one: an unreadable action, not a submission."""
    message: Json
    """The assistant message to append to the history."""
    finish_reason: str | None
    usage: Usage
    provider: str | None
    model: str | None
    """The model that the server says answered."""


def read_exchange(request: Json, exchange: Exchange) -> Reply | Failure:
    """Read what came back for `request`. Never raises, whatever the server sent."""
    body = exchange.parsed_body()
    failure = find_error(exchange, body)
    if failure:
        return failure
    message = dig(body, "choices", 0, "message")
    if not isinstance(message, dict):
        return _failure("no_choices", f"no message in {exchange.body}", body)
    if len(list_at(message, "tool_calls")) > MAX_CALLS:
        return _failure("unreadable_action", f"more than {MAX_CALLS} calls in one reply", body)

    text, calls = _text(message), read_calls(message, request)
    finish_reason = text_at(body, "choices", 0, "finish_reason")
    if finish_reason == "content_filter":
        return _failure("content_filter", "the provider's filter stopped the reply", body)
    if finish_reason == "model_length":
        return _failure("context_overflow", "the reply reached the end of the window", body)
    # A call cut off just after its name looks like a call without arguments.
    whole_calls = [call for call in calls if call.error is None and "}" in call.raw_arguments]
    if finish_reason == "length" and not whole_calls:
        return _failure("output_limit", f"cut off; the cap is {output_cap(request)} tokens", body)
    return Reply(
        text=text,
        calls=calls,
        call_in_text=not calls and looks_like_call(text, request),
        message=assistant_message(message, text, calls),
        finish_reason=finish_reason,
        **_origin(body),
    )


def find_error(exchange: Exchange, body: Any) -> Failure | None:
    """The failure that the transport, the status or the parsed `body` reports, if any."""
    if exchange.transport_error:
        failure = _failure(exchange.transport_error, exchange.transport_detail, None)
        return failure.replace(never_ran=failure.kind == "unreachable")
    status = exchange.status or 0
    refused = not 200 <= status < 300
    choice = dig(body, "choices", 0)
    error = dig(body, "error") or dig(choice, "error")
    if not (refused or error or dig(choice, "finish_reason") == "error"):
        if isinstance(body, dict):
            return None
        return _failure("malformed_response", f"not a JSON object: {exchange.body}", None)

    code = status if refused else count_at(error, "code") or _code_from_name(error)
    # A partial reply is left out: its words could match any kind of error.
    reported = error or dig(choice, "native_finish_reason") or "the reply ended in an error"
    words = exchange.body if refused else text_at(reported) or json.dumps(reported)
    kind = classify_error(code, words[:_SEARCHED_CHARACTERS])
    said = text_at(error, "metadata", "raw") or text_at(error, "message") or words
    failure = _failure(kind, f"{'HTTP' if refused else 'error'} {code}: {said}", body)
    may_have_run = kind in {*MODEL_KINDS, "server_error", "timeout"} or (
        kind == "context_overflow" and status >= 500
    )
    return failure.replace(
        never_ran=refused and not may_have_run and failure.usage == Usage(),
        retry_after_s=exchange.retry_after_s,
    )


def _code_from_name(error: Any) -> int:
    """OpenAI's errors carry a name where OpenRouter's carry a status."""
    codes = {
        "invalid_api_key": 401,
        "insufficient_quota": 402,
        "model_not_found": 404,
        "rate_limit_exceeded": 429,
    }
    return codes.get(text_at(error, "code") or "", 500)


def _failure(kind: FailureKind, detail: str, body: Any) -> Failure:
    printable = "".join(c if c.isprintable() else " " for c in detail[:_EXCERPT_CHARACTERS])
    return Failure(kind=kind, detail=" ".join(printable.split()), **_origin(body))


def _origin(body: Any) -> dict[str, Any]:
    provider = text_at(body, "provider") or text_at(body, "error", "metadata", "provider_name")
    return {"usage": read_usage(body), "provider": provider, "model": text_at(body, "model")}


def _text(message: Json) -> str:
    parts = (part for part in list_at(message, "content") if dig(part, "type") == "text")
    joined = "".join(text_at(part, "text") or "" for part in parts)
    return text_at(message, "content") or joined or text_at(message, "refusal") or ""
