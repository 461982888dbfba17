"""What the jobs hand on: a policy's episodes before they are judged, and what each left undone."""

from typing import Literal

from graybench.consult.environment.trajectory import Trajectory
from graybench.records import Record, StoredRecord


class Play(Record):
    replicate: int
    patient: str
    status: Literal["finished", "policy_failed", "unstarted"]
    failure: str = ""
    trajectory: Trajectory | None = None


class Plays(StoredRecord):
    format: Literal[1] = 1
    setting: str = ""
    """Unless they are from the journal: the checksum of the cohort and settings of the time."""
    plays: list[Play]


class Receipt(StoredRecord):
    """Of a job that uses the journal."""

    format: Literal[1] = 1
    series: str = ""
    """Set if the job's output holds something of this series."""
    unstarted: dict[str, int] = {}
    """How many episodes each cause left undone."""
    silences: dict[str, int] = {}
    """How many of a model's turns each cause left without text."""
