"""Paired differences between policies, over the patients for whom both have a value."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import pandas as pd

from graybench.consult.outcomes.arms import Arm, floats, result_of
from graybench.consult.outcomes.design import Design
from graybench.consult.outcomes.names import COMPARISONS
from graybench.stats.bootstrap import mean_with_interval
from graybench.stats.ranks import holm, wilcoxon_p
from graybench.tables import typed_frame

BEHAVIOUR_MEASURES = ("queries", "fields", "turns", "redundant_share", "information")
PAIR_COLUMNS = {"track": str, "comparison": str, "policy": str, "versus": str}
DIFFERENCE_COLUMNS = {
    "patients": int,
    **floats("difference", "ci_low", "ci_high", "median", "p_wilcoxon", "p_holm"),
}


class Pair(NamedTuple):
    comparison: str
    """`start`, `constant`, `model` (a trained policy against a served one) or `other`."""
    first: Arm
    second: Arm

    @property
    def identity(self) -> dict[str, Any]:
        return {
            "track": self.first.track,
            "comparison": self.comparison,
            "policy": self.first.policy,
            "versus": self.second.policy,
            "result": result_of(self.first, self.second),
        }

    def differences(self, measure: str) -> pd.Series:
        return (self.first.means[measure] - self.second.means[measure]).dropna().sort_index()


def _comparison(first: Arm, second: Arm, design: Design) -> str | None:
    if first.policy in design.runs and design.runs[first.policy].start == second.policy:
        return "start"
    if second.policy == design.constant:
        return "constant"
    return "model" if (first.kind, second.kind) == ("trained", "model") else None


def _pairs(arms: Sequence[Arm], design: Design) -> Iterator[Pair]:
    for earlier, later in combinations(arms, 2):
        if earlier.track != later.track:
            continue
        if comparison := _comparison(later, earlier, design):
            yield Pair(comparison, later, earlier)
        else:
            yield Pair(_comparison(earlier, later, design) or "other", earlier, later)


def pairs_of(arms: Sequence[Arm], design: Design) -> list[Pair]:
    """Every two policies of a track once, the planned comparisons first."""
    tracks, order = [arm.track for arm in arms], list(COMPARISONS)
    return sorted(
        _pairs(arms, design),
        key=lambda p: (tracks.index(p.first.track), order.index(p.comparison), arms.index(p.first)),
    )


def describe(differences: pd.Series) -> dict[str, Any]:
    mean, low, high = mean_with_interval(differences)
    interval = {"patients": len(differences), "difference": mean, "ci_low": low, "ci_high": high}
    return interval | {"median": differences.median(), "p_wilcoxon": wilcoxon_p(differences)}


def with_holm(table: pd.DataFrame, *family: str) -> pd.DataFrame:
    """Rows that agree in the columns `family` are corrected together."""
    return table.assign(p_holm=table.groupby(list(family)).p_wilcoxon.transform(holm))


def contrast_table(pairs: Sequence[Pair], measures: Sequence[str]) -> pd.DataFrame:
    rows = (
        pair.identity | {"measure": measure} | describe(pair.differences(measure))
        for measure in measures
        for pair in pairs
    )
    columns = PAIR_COLUMNS | {"measure": str} | DIFFERENCE_COLUMNS | {"result": str}
    return with_holm(typed_frame(rows, columns), "track", "comparison", "measure")
