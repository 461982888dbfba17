"""The conversation that a model-driven system is given, and its replay from the journal."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from graybench.llm.exchange import Exchange
from graybench.llm.failures import Failure
from graybench.llm.reply import Reply, read_exchange
from graybench.records import Json


class AttemptFailed(Exception):
    """Ends an attempt as a technical failure of a named kind."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind, self.detail = kind, detail


class Chat(Protocol):
    def ask(self, messages: Sequence[Json]) -> Reply:
        """Send the whole history, once. A call that fails raises AttemptFailed."""

    def keep_unsent(self, messages: Sequence[Json]) -> None:
        """Record the messages that end the conversation, and that the model never sees."""


def stored_calls(events: Iterable[Json]) -> list[tuple[Json, Reply | Failure | None]]:
    """Each request, with what came back: None if the attempt ended first."""
    calls: list[tuple[Json, Reply | Failure | None]] = []
    for event in events:
        if event["event"] == "request":
            calls.append((event["body"], None))
        elif event["event"] == "withdrawn":
            calls.pop()
        elif event["event"] == "reply":
            request = calls[-1][0]
            calls[-1] = request, read_exchange(request, Exchange(**event["exchange"]))
    return calls


def reply_or_raise(outcome: Reply | Failure) -> Reply:
    if isinstance(outcome, Failure):
        raise AttemptFailed(outcome.kind, outcome.detail)
    return outcome


class StoredChat:
    """Gives an attempt's own replies again, in order. It needs no key and no server."""

    def __init__(self, events: Iterable[Json]) -> None:
        self._outcomes = (outcome for _, outcome in stored_calls(events))

    def ask(self, messages: Sequence[Json]) -> Reply:
        if (outcome := next(self._outcomes, None)) is None:
            raise AttemptFailed("interrupted", "the run ended before the model had replied")
        return reply_or_raise(outcome)

    def keep_unsent(self, messages: Sequence[Json]) -> None:
        """The journal has them already."""
