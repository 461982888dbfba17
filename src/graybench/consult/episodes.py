"""One policy's judged episodes: all that the tables, the figures and the report are made from."""

from typing import Literal

from graybench.consult.cohort.patient import Track
from graybench.consult.environment.trajectory import Trajectory
from graybench.consult.environment.verdict import Verdict
from graybench.records import Record, StoredRecord

PolicyKind = Literal["scripted", "model", "local", "trained", "human"]
Status = Literal["judged", "judge_failed", "policy_failed", "unstarted"]


class EpisodeRow(Record):
    """One scheduled episode on one track. Only a judged one has a verdict and a reward."""

    policy: str
    track: Track
    replicate: int
    patient: str
    subgroup: str
    status: Status
    """`unstarted`: a call of the policy or the judge is still to be bought; a later run does so."""
    failure: str = ""
    """`kind: detail` of a failure, or why the episode is unstarted."""
    trajectory: Trajectory | None = None
    """Cut short, or None, if the policy failed or has turns left to buy."""
    verdict: Verdict | None = None
    reward: float | None = None


class EpisodeFile(StoredRecord):
    format: Literal[1] = 1
    policy: str
    """Its name in the config, with `@label` for a rerun; for a person, the player's name."""
    kind: PolicyKind
    judge: str
    """The judge, in words for a caption."""
    mediator: str
    source: str
    """The cohort's source."""
    rows: list[EpisodeRow]
