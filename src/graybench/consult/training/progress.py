"""What a run has done so far: its learning curve and its scores on the validation patients."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple, Self

import pandas as pd

from graybench.consult.environment.reward import Components
from graybench.records import Record, StoredRecord
from graybench.tables import write_csv


class Outcome(NamedTuple):
    """Of one rollout. `scores` is None if the judge failed."""

    scores: Components | None
    queries: int
    turns: int
    failure: str | None = None


class Means(Record):
    """Over the episodes of one step. Scores are over the judged ones, and None without any."""

    step: int
    reward: float | None = None
    information: float | None = None
    regimen: float | None = None
    reasoning: float | None = None
    complete: float | None = None
    parse: float | None = None
    queries_per_turn: float
    judge_failures: int

    @classmethod
    def of(cls, step: int, outcomes: Sequence[Outcome]) -> Self:
        judged = [outcome.scores for outcome in outcomes if outcome.scores]
        names = ("reward", *Components._fields) if judged else ()
        return cls(
            step=step,
            **{name: fmean(getattr(scores, name) for scores in judged) for name in names},
            queries_per_turn=sum(o.queries for o in outcomes) / sum(o.turns for o in outcomes),
            judge_failures=len(outcomes) - len(judged),
        )


class Progress(StoredRecord):
    format: Literal[1] = 1
    curve: list[Means] = []
    validation: list[Means] = []

    @property
    def step(self) -> int:
        """Of the last checkpoint."""
        return self.validation[-1].step if self.validation else 0

    @property
    def best_step(self) -> int:
        """The first checkpoint with the highest validation reward. The start is step 0."""
        scored = {means.step: means.reward for means in self.validation if means.reward is not None}
        return max(scored, key=scored.__getitem__)

    def write_tables(self, folder: Path) -> None:
        write_csv(pd.DataFrame(map(dict, self.curve)), folder / "curve.csv")
        validation = pd.DataFrame(map(dict, self.validation))
        validation.insert(2, "chosen", validation["step"] == self.best_step)
        write_csv(validation, folder / "validation.csv")
