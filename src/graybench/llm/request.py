"""The body of a chat request: what the config says, and nothing else."""

from collections.abc import Sequence

from graybench.llm.endpoint import Endpoint
from graybench.records import Json


def build_request(
    endpoint: Endpoint,
    messages: Sequence[Json],
    *,
    max_output_tokens: int,
    seed: int | None = None,
    tools: Sequence[Json] = (),
) -> Json:
    """Return the body as it will be sent. `tools` come from `function_tool`."""
    optional: Json = {
        "tools": list(tools) or None,
        "temperature": endpoint.temperature,
        "seed": seed if endpoint.send_seed else None,
    }
    if endpoint.is_openrouter:
        optional |= _openrouter_fields(endpoint)
    else:
        optional["reasoning_effort"] = endpoint.reasoning_effort
    return {
        "model": endpoint.model,
        "messages": list(messages),
        endpoint.output_cap_field: max_output_tokens,
        **{name: value for name, value in optional.items() if value is not None},
    }


def _openrouter_fields(endpoint: Endpoint) -> Json:
    routing: Json = {"allow_fallbacks": False, "require_parameters": True}
    if endpoint.provider:
        routing["only"] = [endpoint.provider]
    return {
        "provider": routing,
        "plugins": [{"id": "context-compression", "enabled": False}],
        "reasoning": endpoint.reasoning_effort and {"effort": endpoint.reasoning_effort},
    }


def function_tool(name: str, description: str, parameters: Json) -> Json:
    """Offer a function whose arguments follow the JSON Schema `parameters`."""
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }


def output_cap(request: Json) -> int:
    return request.get("max_tokens") or request["max_completion_tokens"]
