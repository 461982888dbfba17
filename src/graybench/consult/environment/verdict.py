"""What a judge says of an episode."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from graybench.consult.cohort.patient import Patient, Track
from graybench.consult.environment.trajectory import Trajectory
from graybench.records import Record

TOP_SCORE = 5
Score = Annotated[float, Field(ge=0, le=TOP_SCORE)]


class Verdict(Record):
    information: Score
    regimen: Score
    reasoning: Score
    information_feedback: str = ""
    regimen_feedback: str = ""
    reasoning_feedback: str = ""


class JudgeFailure(Record):
    """The episode has no score. It is missing from every mean, and never counts as 0."""

    kind: str
    detail: str


Judge = Callable[[Trajectory, Patient, Track], Verdict | JudgeFailure]
