"""What each policy scored, how it asked, and what went wrong."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from graybench.consult.outcomes.arms import (
    ARM_COLUMNS,
    BEHAVIOUR,
    SCORES,
    STATUSES,
    Arm,
    floats,
    result_of,
)
from graybench.consult.outcomes.episodes import AXES
from graybench.stats.bootstrap import mean_with_interval
from graybench.tables import typed_frame

_Z_95 = 1.96


def _spread(per_patient: pd.Series) -> dict[str, Any]:
    """The paper's interval: normal, from the sample SD of the patients' means."""
    mean, half = per_patient.mean(), _Z_95 * per_patient.sem()
    spread = {"sd": per_patient.std(), "ci_low": mean - half, "ci_high": mean + half}
    return {"patients": per_patient.count(), "mean_at_k": mean, **spread}


def score_table(arms: Sequence[Arm]) -> pd.DataFrame:
    rows = (
        arm.identity
        | _spread(arm.means.reward)
        | {"k": arm.replicates, "best_at_k": arm.bests.reward.mean()}
        | {"best_patients": len(arm.bests), "result": result_of(arm)}
        | arm.means[list(SCORES)].mean().to_dict()
        | arm.bests.mean().add_prefix("best_").to_dict()
        | arm.counts
        for arm in arms
    )
    columns = {
        **ARM_COLUMNS,
        "k": int,
        "patients": int,
        **floats("mean_at_k", "sd", "ci_low", "ci_high", "best_at_k"),
        "best_patients": int,
        **floats(*SCORES[1:], *(f"best_{name}" for name in (*AXES, "complete"))),
        **dict.fromkeys(("scheduled", *STATUSES), int),
        "result": str,
    }
    return typed_frame(rows, columns)


def finished_table(arms: Sequence[Arm]) -> pd.DataFrame:
    """Judged episodes that ended in a recommendation, so no penalty for running out of turns."""
    rows = (
        arm.identity
        | _spread(arm.means.finished_reward)
        | {axis: arm.means[f"finished_{axis}"].mean() for axis in AXES}
        | {"finished": arm.judged.complete.sum(), "judged": len(arm.judged)}
        | {"result": result_of(arm)}
        for arm in arms
    )
    counts = dict.fromkeys(("finished", "judged", "patients"), int)
    scores = floats("mean_at_k", "sd", "ci_low", "ci_high", *AXES)
    return typed_frame(rows, ARM_COLUMNS | counts | scores | {"result": str})


def behaviour_table(arms: Sequence[Arm]) -> pd.DataFrame:
    def row(arm: Arm) -> dict[str, Any]:
        queries = arm.means.queries.dropna()
        _, low, high = mean_with_interval(queries)
        return (
            arm.identity
            | arm.means.mean().to_dict()
            | {"patients": len(queries), "queries_ci_low": low, "queries_ci_high": high}
            | {"queries_per_turn": queries.mean() / arm.means.turns.mean()}
            | {"result": result_of(arm)}
        )

    asked = floats("queries", "queries_ci_low", "queries_ci_high", "queries_per_turn", *BEHAVIOUR)
    return typed_frame(map(row, arms), ARM_COLUMNS | {"patients": int} | asked | {"result": str})


def patient_table(arms: Sequence[Arm]) -> pd.DataFrame:
    """The values that the intervals, the tests and the distributions are made from."""
    rows = (
        arm.identity | {"patient": patient, "result": result_of(arm)} | values
        for arm in arms
        for patient, values in arm.means.assign(subgroup=arm.subgroups, best=arm.bests.reward)
        .to_dict("index")
        .items()
    )
    values = floats("reward", "best", "finished_reward", *SCORES, *BEHAVIOUR)
    return typed_frame(
        rows, ARM_COLUMNS | {"patient": str, "subgroup": str} | values | {"result": str}
    )


def failure_table(episodes: pd.DataFrame) -> pd.DataFrame:
    """Every episode that has no score, counted by its cause."""
    missing = episodes[episodes.status != "judged"]
    causes = missing.groupby([*ARM_COLUMNS, "status", "failure"], sort=False, as_index=False)
    return causes.agg(
        episodes=("episode", "size"),
        first_episode=("episode", "first"),
        first_detail=("failure_detail", "first"),
    )
