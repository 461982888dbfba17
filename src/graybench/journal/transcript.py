"""An attempt's conversation and its totals, from the journal's events."""

from collections.abc import Iterable, Sequence
from typing import Any

from graybench.journal.chat import stored_calls
from graybench.llm.reply import Reply
from graybench.llm.truncation import prompt_looks_cut
from graybench.llm.usage import Usage
from graybench.records import Json


def _continues(history: Sequence[Json], request: Json) -> bool:
    return request["messages"][: len(history)] == history


def conversation(events: Sequence[Json]) -> list[Json]:
    """Every message once. A request that starts afresh adds all of its messages."""
    messages: list[Json] = []
    history: list[Json] = []
    for request, outcome in stored_calls(events):
        known = len(history) if _continues(history, request) else 0
        history = [*request["messages"], *([outcome.message] if isinstance(outcome, Reply) else [])]
        messages += history[known:]
    return messages + [m for e in events if e["event"] == "unsent" for m in e["messages"]]


def _total(values: Iterable[Any]) -> Any:
    """Unknown if any part is."""
    parts = list(values)
    return None if None in parts else sum(parts)


def totals(events: Sequence[Json]) -> Json:
    """Calls, tokens and cost, failed calls included; who answered; and what looks wrong."""
    calls = stored_calls(events)
    if not calls:
        return {}
    usages: list[Usage] = []
    answered_by, warnings = [], []
    history: list[Json] = []
    for request, outcome in calls:
        usage = outcome.usage if outcome else Usage()
        previous = usages[-1] if usages and _continues(history, request) else None
        if prompt_looks_cut(request, usage, previous):
            warnings.append("the server seems to have cut the prompt")
        if isinstance(outcome, Reply) and any(call.decoded_paths for call in outcome.calls):
            warnings.append("nested arguments came as text and were decoded")
        if outcome and outcome.model:
            answered_by.append(" via ".join(filter(None, [outcome.model, outcome.provider])))
        if isinstance(outcome, Reply) or not (outcome and outcome.never_ran):
            usages.append(usage)
        history = request["messages"]
    costs_usd = [event["cost_usd"] for event in events if event["event"] == "cost"]
    return {
        "model_calls": len(calls),
        "input_tokens": _total(usage.input_tokens for usage in usages),
        "output_tokens": _total(usage.output_tokens for usage in usages),
        "cost_usd": _total(costs_usd) if len(costs_usd) == len(calls) else None,
        "answered_by": "; ".join(dict.fromkeys(answered_by)),
        "warnings": "; ".join(dict.fromkeys(warnings)),
    }
