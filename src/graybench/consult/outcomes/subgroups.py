"""Whether rewards, and the differences between policies, vary between the largest subgroups."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from graybench.consult.outcomes.arms import ARM_COLUMNS, Arm, floats, result_of
from graybench.consult.outcomes.contrasts import (
    DIFFERENCE_COLUMNS,
    PAIR_COLUMNS,
    Pair,
    describe,
    with_holm,
)
from graybench.stats.bootstrap import mean_with_interval
from graybench.stats.ranks import kruskal_wallis
from graybench.tables import typed_frame

SUBGROUPS = 3
MIN_PATIENTS = 2
_TEST_COLUMNS = floats("kruskal_h", "p_kruskal") | {"result": str}


def largest_subgroups(arm: Arm) -> list[str]:
    """Chosen by the patients scheduled, never by a score. Ties go by name."""
    sizes = arm.subgroups[arm.subgroups != ""].value_counts().sort_index()
    return list(sizes[sizes >= MIN_PATIENTS].sort_values(ascending=False, kind="stable").index)[
        :SUBGROUPS
    ]


def _split(arm: Arm, values: pd.Series) -> Iterator[tuple[dict[str, Any], pd.Series]]:
    """Each subgroup's values, after its name and the test across all of them."""
    subgroups = arm.subgroups.reindex(values.index)
    groups = {name: values[subgroups == name] for name in largest_subgroups(arm)}
    h, p = kruskal_wallis(groups.values())
    for name, group in groups.items():
        yield {"subgroup": name, "patients": len(group), "kruskal_h": h, "p_kruskal": p}, group


def subgroup_table(arms: Sequence[Arm]) -> pd.DataFrame:
    interval = ("mean_at_k", "ci_low", "ci_high")
    rows = (
        arm.identity
        | cells
        | dict(zip(interval, mean_with_interval(rewards), strict=True))
        | {"result": result_of(arm)}
        for arm in arms
        for cells, rewards in _split(arm, arm.means.reward.dropna())
    )
    columns = ARM_COLUMNS | {"subgroup": str, "patients": int} | floats(*interval)
    return typed_frame(rows, columns | _TEST_COLUMNS)


def subgroup_contrast_table(pairs: Sequence[Pair]) -> pd.DataFrame:
    """The planned comparisons only."""
    rows = (
        pair.identity | cells | describe(differences)
        for pair in pairs
        if pair.comparison != "other"
        for cells, differences in _split(pair.first, pair.differences("reward"))
    )
    columns = PAIR_COLUMNS | {"subgroup": str} | DIFFERENCE_COLUMNS | _TEST_COLUMNS
    return with_holm(typed_frame(rows, columns), "track", "comparison", "subgroup")
