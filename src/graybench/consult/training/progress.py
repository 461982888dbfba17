"""What a run has done so far: its learning curve and its scores on the validation patients."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple, Self

import pandas as pd

from graybench.consult.environment.reward import Components
from graybench.records import Record, StoredRecord
from graybench.tables import write_csv

# Of the patients judged for the best checkpoint, the share that a rival must have been judged on.
MIN_COMPARED = 0.9


class Outcome(NamedTuple):
    """Of one rollout. `scores` is None if the judge failed."""

    patient: str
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
    best_step: int = 0
    """The first checkpoint with the highest validation reward. The start is step 0."""
    best_rewards: dict[str, float] = {}
    """That checkpoint's reward for each validation patient who was judged."""

    @property
    def step(self) -> int:
        """Of the last checkpoint."""
        return self.validation[-1].step if self.validation else 0

    def validated(self, step: int, outcomes: Sequence[Outcome]) -> Self:
        """Compare on the patients judged for both, so that failing the judge never gains."""
        rewards = {one.patient: one.scores.reward for one in outcomes if one.scores}
        gains = [rewards[key] - best for key, best in self.best_rewards.items() if key in rewards]
        comparable = len(gains) >= MIN_COMPARED * len(self.best_rewards)
        progress = self.replace(validation=[*self.validation, Means.of(step, outcomes)])
        if not self.best_rewards or (comparable and fmean(gains) > 1e-9):
            return progress.replace(best_step=step, best_rewards=rewards)
        return progress

    def write_tables(self, folder: Path) -> None:
        write_csv(pd.DataFrame(map(dict, self.curve)), folder / "curve.csv")
        validation = pd.DataFrame(map(dict, self.validation))
        validation.insert(2, "chosen", validation["step"] == self.best_step)
        write_csv(validation, folder / "validation.csv")
