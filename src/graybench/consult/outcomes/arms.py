"""One policy's episodes on one track. The patient is the unit of every statistic."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

import pandas as pd

from graybench.consult.episodes import Status
from graybench.consult.outcomes.episodes import AXES
from graybench.consult.outcomes.names import KINDS

ARM_COLUMNS = {"track": str, "policy": str, "kind": str}
BEHAVIOUR = ("queries", "fields", "turns", "redundant_share", "rejected_queries", "invalid_turns")
SCORES = ("reward", *AXES, "format", "complete")
STATUSES = get_args(Status)


@dataclass(frozen=True, eq=False)
class Arm:
    track: str
    policy: str
    kind: str
    episodes: pd.DataFrame

    @cached_property
    def judged(self) -> pd.DataFrame:
        return self.episodes[self.episodes.status == "judged"]

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each patient's mean over replicates, in id order; NaN where none has a value.

        All scores come from judged episodes, so that the reward follows from the others.
        Behaviour needs no judge.
        """
        finished = self.judged[self.judged.complete.astype(bool)]
        parts = [
            _by_patient(self.episodes, BEHAVIOUR).mean(),
            _by_patient(self.judged, SCORES).mean(),
            _by_patient(finished, ("reward", *AXES)).mean().add_prefix("finished_"),
        ]
        return pd.concat(parts, axis=1).sort_index()

    @cached_property
    def replicates(self) -> int:
        return int(self.episodes.groupby("patient").size().max())

    @cached_property
    def bests(self) -> pd.DataFrame:
        """Each score's own maximum, for the patients with every replicate judged.

        The best of two replicates would understate the best of three.
        """
        groups = _by_patient(self.judged, SCORES)
        return groups.max()[groups.size() == self.replicates]

    @cached_property
    def subgroups(self) -> pd.Series:
        return self.episodes.groupby("patient").subgroup.first()

    @cached_property
    def counts(self) -> dict[str, int]:
        found = self.episodes.status.value_counts()
        return {"scheduled": len(self.episodes)} | {s: int(found.get(s, 0)) for s in STATUSES}

    @property
    def identity(self) -> dict[str, Any]:
        return {"track": self.track, "policy": self.policy, "kind": self.kind}


def _by_patient(episodes: pd.DataFrame, columns: tuple[str, ...]) -> Any:
    return episodes[list(columns)].astype("float64").groupby(episodes.patient)


def result_of(*arms: Arm) -> str:
    return "partial" if any(arm.counts["unstarted"] for arm in arms) else "complete"


def arms_of(episodes: pd.DataFrame) -> list[Arm]:
    """Track by track, then by kind, then in the order given. People are compared elsewhere."""
    return [
        Arm(track, policy, kind, rows)
        for track, on_track in episodes.groupby("track", sort=False)
        for kind in KINDS
        if kind != "human"
        for policy, rows in on_track[on_track.kind == kind].groupby("policy", sort=False)
    ]


def floats(*names: str) -> dict[str, type]:
    """Column types for `typed_frame`."""
    return dict.fromkeys(names, float)
