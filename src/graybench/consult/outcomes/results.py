"""A study's stored tables, as the figures and the report read them. Nothing is re-estimated."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from graybench.consult.outcomes.design import Design
from graybench.consult.outcomes.names import KINDS, NOT_FOR_CARE
from graybench.printing import one_line, p_value


@dataclass(frozen=True)
class Results:
    tables: Mapping[str, pd.DataFrame]
    design: Design

    @classmethod
    def read(cls, files: Iterable[Path | str], design: Mapping[str, Any]) -> Self:
        """Parquet files, each known by its stem."""
        return cls({Path(file).stem: pd.read_parquet(file) for file in files}, Design(**design))

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    @property
    def summary(self) -> Any:
        return next(self["summary"].itertuples())

    @property
    def tracks(self) -> list[str]:
        return list(self["episodes"].track.unique())

    def on(self, track: str, name: str) -> pd.DataFrame:
        """A table's rows for one track. Those that have a kind of policy are grouped by it."""
        rows = self[name][self[name].track == track]
        if "kind" not in rows:
            return rows
        return rows.sort_values("kind", key=lambda kind: kind.map(list(KINDS).index), kind="stable")

    @property
    def provenance(self) -> str:
        summary = self.summary
        return f"Cohort: {summary.source}. Judge: {one_line(summary.judge, 200)}. {NOT_FOR_CARE}"

    @property
    def warning(self) -> str:
        """What is missing from the scores, or nothing."""
        summary = self.summary
        partial = f"Partial result: {summary.unstarted:,} of {summary.scheduled:,} episodes are "
        sentences = [partial + "unstarted."] if summary.unstarted else []
        if summary.judge_failed or summary.policy_failed:
            sentences.append(
                f"Failed episodes, which are left out and never count as 0: "
                f"{summary.judge_failed:,} at the judge, {summary.policy_failed:,} at the policy."
            )
        return " ".join(sentences)


def fixed(value: float, decimals: int = 2) -> str:
    """With a true minus sign, and a dash for what is missing."""
    if pd.isna(value):
        return "\N{EN DASH}"
    return f"{value:z.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def interval(low: float, high: float, decimals: int = 2) -> str:
    return "" if pd.isna(low) else f"[{fixed(low, decimals)}, {fixed(high, decimals)}]"


def printed_p(p: float) -> str:
    return "\N{EN DASH}" if pd.isna(p) else p_value(p)
