"""People who played, pooled, beside every policy on the same patients."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from graybench.consult.outcomes.arms import ARM_COLUMNS, SCORES, Arm, floats, result_of
from graybench.consult.outcomes.contrasts import DIFFERENCE_COLUMNS, Pair, describe, with_holm
from graybench.tables import typed_frame

PEOPLE = "Human players"


def _rows(people: Arm, arms: Sequence[Arm]) -> Iterator[dict[str, Any]]:
    played = people.means.reward.dropna().index
    # A patient whom no policy was given would make the rows differ in their patients.
    shared = played[played.isin([patient for arm in arms for patient in arm.means.index])]
    patients = shared if len(shared) else played
    players = people.judged[people.judged.patient.isin(patients)].policy.nunique()
    for arm in (people, *arms):
        means = arm.means.reindex(patients)
        row = arm.identity | means.mean().to_dict() | {"players": players}
        row |= {"patients": means.reward.count(), "result": result_of(people, arm)}
        if arm is not people:
            row |= describe(Pair("human", arm, people).differences("reward"))
        yield row


def human_table(episodes: pd.DataFrame, arms: Sequence[Arm]) -> pd.DataFrame:
    """Empty if nobody played. A difference is the policy's reward minus the players'."""
    rows = (
        row
        for track, played in episodes[episodes.kind == "human"].groupby("track", sort=False)
        for row in _rows(Arm(track, PEOPLE, "human", played), [a for a in arms if a.track == track])
    )
    columns = ARM_COLUMNS | {"players": int, "patients": int} | floats(*SCORES, "queries")
    return with_holm(typed_frame(rows, columns | DIFFERENCE_COLUMNS | {"result": str}), "track")
