"""Read an agent's response into one action, in time linear in its length."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graybench.consult.environment.trajectory import Action

MAX_RESPONSE_CHARACTERS = 100_000
MAX_RECOMMENDATION_CHARACTERS = 10_000
MAX_QUERIES_PER_TURN = 64

_TAG = re.compile(r"<(/?)(reasoning|query|treatment_recommendation)>", re.IGNORECASE | re.ASCII)


class Parsed(NamedTuple):
    action: Action
    reasoning: str = ""
    queries: tuple[str, ...] = ()
    recommendation: str | None = None
    problem: str | None = None
    """The limit that the response broke, in words for the agent."""


def parse(response: str) -> Parsed:
    """A recommendation wins over queries, and the last one over earlier ones."""
    if len(response) > MAX_RESPONSE_CHARACTERS:
        return Parsed("invalid", problem=f"Write at most {MAX_RESPONSE_CHARACTERS} characters.")
    found: dict[str, list[str]] = {"reasoning": [], "query": [], "treatment_recommendation": []}
    for name, text in _elements(response):
        if text:
            found[name].append(text)
    reasoning, queries = "\n".join(found["reasoning"]), found["query"]
    if recommendations := found["treatment_recommendation"]:
        if len(recommendations[-1]) > MAX_RECOMMENDATION_CHARACTERS:
            problem = f"Keep a recommendation within {MAX_RECOMMENDATION_CHARACTERS} characters."
            return Parsed("invalid", reasoning, problem=problem)
        return Parsed("recommend", reasoning, recommendation=recommendations[-1])
    if len(queries) > MAX_QUERIES_PER_TURN:
        problem = f"Ask at most {MAX_QUERIES_PER_TURN} queries in a turn."
        return Parsed("invalid", reasoning, problem=problem)
    queries = [" ".join(query.split()) for query in queries]
    return Parsed("investigate" if queries else "invalid", reasoning, tuple(queries))


def _elements(response: str) -> Iterator[tuple[str, str]]:
    """Closed elements in order. Reasoning may hold tags, as text; an action may hold none."""
    tags = list(_TAG.finditer(response))
    reasoning_ends = [tag.start() for tag in tags if tag[0].lower() == "</reasoning>"]
    last_reasoning_end = max(reasoning_ends, default=-1)
    open_name, start = None, 0
    for tag in tags:
        closing, name = bool(tag[1]), tag[2].lower()
        if closing and name == open_name:
            yield name, response[start : tag.start()].strip()
            open_name = None
        elif open_name != "reasoning":
            never_closed = name == "reasoning" and tag.start() > last_reasoning_end
            open_name, start = None if closing or never_closed else name, tag.end()


def write_response(
    reasoning: str = "", queries: Sequence[str] = (), recommendation: str = ""
) -> str:
    """The response that `parse` reads back into these parts."""
    parts = [("reasoning", reasoning), *(("query", query) for query in queries)]
    parts.append(("treatment_recommendation", recommendation))
    return "".join(f"<{tag}>{text}</{tag}>" for tag, text in parts if text)
