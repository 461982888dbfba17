"""A study's stored tables, as the figures and the report read them. Nothing is re-estimated."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from graybench.consult.outcomes.design import Design
from graybench.consult.outcomes.names import NOT_FOR_CARE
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
        return self[name][self[name].track == track]

    def k(self, track: str) -> str:
        """What to print after `Mean@`. A script plays once, since it would only repeat itself."""
        scores = self.on(track, "scores")
        sampled = set(scores.k[scores.kind != "scripted"]) or set(scores.k)
        return str(sampled.pop()) if len(sampled) == 1 else "k"

    @property
    def provenance(self) -> str:
        summary = self.summary
        cohort = f"{summary.source}; evaluated on {summary.splits} patients"
        return f"Cohort: {cohort}. Judge: {one_line(summary.judge, 200)}. {NOT_FOR_CARE}"

    @property
    def warning(self) -> str:
        """What is missing from the scores, or nothing."""
        summary = self.summary
        partial = (
            f"Partial result: {summary.unstarted:,} of {summary.scheduled:,} episodes unstarted."
        )
        sentences = [partial] if summary.unstarted else []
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
