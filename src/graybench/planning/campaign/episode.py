"""Play one attempt of a language system or an own agent, and read one back from its events."""

import copy
import importlib
import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from graybench.journal.chat import AttemptFailed, Chat
from graybench.journal.claims import Claim
from graybench.journal.transcript import conversation, totals
from graybench.planning.campaign.resuming import ResumableSession
from graybench.planning.harness.attempt import Attempt, Step, Usage
from graybench.planning.harness.contract import Call, Result
from graybench.planning.systems.language import LanguageSystem
from graybench.records import Json, Record, Vector

_RESULT_FIELDS = {
    *("decision", "reason", "text", "fluence", "reported_gy", "failure", "failure_detail"),
    "solver_digest",
}


class _Plan(Record):
    fluence: Vector


def recording_call(
    session: ResumableSession,
    claim: Claim | None,
    solve_slot: Callable[[], AbstractContextManager[None]],
    solver_digest: str,
) -> Call:
    """The nine functions, with each step and each new plan journalled before the system sees it.

    The steps that the claim carries come first, and give the results that they gave then.
    """
    carried = (event for event in (claim.carried if claim else ()) if event["event"] == "step")

    def call(function: str, arguments: Any = None) -> Result:
        if claim and (event := next(carried, None)):
            fluence = _Plan(fluence=event["fluence"]).fluence if "fluence" in event else None
            if not session.redo(function, arguments, Step(**event["step"]), fluence):
                claim.give_up()
            return copy.deepcopy(event["step"]["result"])
        with solve_slot() if function == "optimize" else nullcontext():
            result = session.call(function, arguments)
        if claim:
            plan = {}
            if function in ("optimize", "normalize") and "error" not in result:
                plan = _Plan(fluence=session.fluence(result["plan_id"])).model_dump(mode="json")
                plan["solver_digest"] = solver_digest
            claim.append("step", step=dict(session.steps[-1]), **plan)
        return result

    return call


def solvers_of(claim: Claim | None, solver_digest: str) -> str:
    """An attempt resumed on another solver's plans has both digests, and so equals neither."""
    carried = (event.get("solver_digest") for event in (claim.carried if claim else ()))
    return "+".join(dict.fromkeys(filter(None, [*carried, solver_digest])))


def run_language_system(system: LanguageSystem, call: Call, chat: Chat) -> tuple[str, str]:
    """The kind of failure and its detail; both are empty if there was none."""
    try:
        importlib.import_module(system.import_name).run(call, chat, **system.options)
    except AttemptFailed as failure:
        return failure.kind, failure.detail
    return "", ""


def failure_of(play: Callable[[], tuple[str, str]]) -> tuple[str, str]:
    """A fault in our own code costs one attempt, and is recorded. The machine's ends the job."""
    try:
        return play()
    except (MemoryError, OSError):
        raise
    except Exception as error:
        logging.exception("An attempt failed inside graybench.")
        return "system_error", repr(error)


def append_result(claim: Claim, attempt: Attempt, planner_digest: str) -> None:
    result = attempt.model_dump(mode="json", include=_RESULT_FIELDS)
    claim.append("result", result=result, planner_digest=planner_digest)


def result_event(events: Sequence[Json]) -> Json | None:
    return next((event for event in events if event["event"] == "result"), None)


def stored_attempt(events: Sequence[Json], blank: Attempt) -> Attempt:
    """With no result among its events, it was interrupted; its steps until then are kept."""
    interrupted = {"failure": "interrupted", "failure_detail": "the run ended in mid-attempt"}
    result = event["result"] if (event := result_event(events)) else interrupted
    steps = [Step(**event["step"]) for event in events if event["event"] == "step"]
    return Attempt(**dict(blank) | result | {"steps": steps})


def with_conversation(attempt: Attempt, events: Sequence[Json]) -> Attempt:
    return attempt.replace(messages=tuple(conversation(events)), usage=Usage(**totals(events)))
