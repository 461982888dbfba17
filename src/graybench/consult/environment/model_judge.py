"""The three-axis judge that a language model plays."""

import json
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from graybench.consult.cohort.patient import Patient, Track
from graybench.consult.environment.trajectory import Trajectory, Turn
from graybench.consult.environment.verdict import TOP_SCORE, JudgeFailure, Verdict
from graybench.consult.environment.wording import read_prompt
from graybench.journal.chat import AttemptFailed, Chat
from graybench.llm.strict_json import InvalidJson, parse_reply_object
from graybench.records import Json, describe_problems

RETRIES = 3


def _not_a_truth_value(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("Input should be a valid integer")
    return value


_Score = Annotated[int, Field(ge=0, le=TOP_SCORE), BeforeValidator(_not_a_truth_value)]


class _Reply(BaseModel):
    """Only the scores are required: a reply that has them is never bought again."""

    information_feedback: object = ""
    regimen_feedback: object = ""
    reasoning_feedback: object = ""
    information_score: _Score
    regimen_score: _Score
    reasoning_score: _Score


def ask_judge(
    chat: Chat, trajectory: Trajectory, patient: Patient, track: Track
) -> Verdict | JudgeFailure:
    """A retry says what was wrong: at temperature 0 the same request would get the same reply."""
    messages = judge_messages(trajectory, patient, track)
    for _ in range(1 + RETRIES):
        try:
            reply = chat.ask(messages)
        except AttemptFailed as failure:
            return JudgeFailure(kind=failure.kind, detail=failure.detail)
        try:
            return _verdict(reply.text, trajectory)
        except InvalidJson as error:
            problem = str(error)
        except ValidationError as error:
            problem = describe_problems(error)
        messages = [
            *messages,
            {"role": "assistant", "content": reply.text or "(empty)"},
            {"role": "user", "content": read_prompt("judge_retry").format(problem=problem)},
        ]
    detail = f"{1 + RETRIES} replies could not be read; the last: {problem}"
    return JudgeFailure(kind="unreadable_verdict", detail=detail)


def judge_messages(trajectory: Trajectory, patient: Patient, track: Track) -> list[Json]:
    """The agent's words appear only inside JSON strings, which they cannot close."""
    case = {
        "reference": patient.references[track].model_dump(mode="json", exclude_none=True),
        "summary_given_to_agent": trajectory.one_liner,
        "turns": [_turn(turn) for turn in trajectory.turns],
        "recommendation": trajectory.recommendation,
    }
    # A local server would read a literal <|im_end|> as the end of the message.
    data = json.dumps(case, ensure_ascii=False).replace("<", "\\u003c")
    return [{"role": "system", "content": rubric(track)}, {"role": "user", "content": data}]


def rubric(track: Track) -> str:
    return read_prompt("judge").format(reference=read_prompt(f"judge_{track}"))


def _turn(turn: Turn) -> Json:
    if turn.action == "invalid":
        return {"action": turn.action, "response": turn.response}
    queries = [
        answer.model_dump(include={"query", "field", "value", "rejected"})
        for answer in turn.answers
    ]
    return {"action": turn.action, "reasoning": turn.reasoning, "queries": queries}


def _verdict(text: str, trajectory: Trajectory) -> Verdict:
    reply = _Reply.model_validate(parse_reply_object(text))
    return Verdict(
        information=reply.information_score,
        regimen=reply.regimen_score if trajectory.complete else 0,
        reasoning=reply.reasoning_score,
        information_feedback=str(reply.information_feedback or ""),
        regimen_feedback=str(reply.regimen_feedback or ""),
        reasoning_feedback=str(reply.reasoning_feedback or ""),
    )
