"""Decision accuracy with patient-level intervals, and paired contrasts between systems."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Any, Self

import pandas as pd

from graybench.planning.tasks.names import PHYSICS, kind_of
from graybench.stats.bootstrap import mean_with_interval
from graybench.stats.sign_flip import sign_flip_p

ARM = ["system", "model", "rerun"]  # what a bar of a figure stands for
_CONTRAST_COLUMNS = [
    *ARM,
    *(f"versus_{name}" for name in ARM),
    *("difference", "ci_low", "ci_high", "p_sign_flip", "patients"),
    *("prespecified", "solvers_differ", "result", "source"),
]


def arms(rows: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    for key, arm_rows in rows.groupby(ARM, sort=False):
        yield dict(zip(ARM, key, strict=True)), arm_rows


def patient_means(rows: pd.DataFrame, column: str = "correct") -> pd.Series:
    """Average replicates within a task, then a patient's tasks. What was not made scores 0."""
    values = rows[column].astype(float).fillna(0)
    per_task = values.groupby([rows.patient, rows.family], sort=False).mean()
    return per_task.groupby("patient", sort=False).mean()


def completeness(*row_sets: pd.DataFrame) -> str:
    unstarted = any((rows.status == "unstarted").any() for rows in row_sets)
    return "partial" if unstarted else "complete"


def of_family(rows: pd.DataFrame, family: str) -> pd.DataFrame:
    """The scored rows of a family or kind. `overall` leaves out conflicts of physics."""
    kinds = rows.family.map(kind_of)
    return rows[rows.scored & (kinds != PHYSICS if family == "overall" else kinds == family)]


def accuracy_table(attempts: pd.DataFrame, schedule: pd.DataFrame) -> pd.DataFrame:
    """Per arm, overall and for each scored family, with the counts behind each rate."""
    made = {tuple(arm.values()): rows for arm, rows in arms(attempts)}
    table = []
    for arm, scheduled in arms(schedule[schedule.track == "evaluation"]):
        for family in ("overall", *scheduled.family[scheduled.scored].map(kind_of).unique()):
            rows = of_family(made.get(tuple(arm.values()), attempts[:0]), family)
            status = of_family(scheduled, family).status
            row: dict[str, Any] = {"system": arm["system"], "model": arm["model"], "family": family}
            for prefix, column in (("", "correct"), ("strict_", "correct_strict")):
                estimate = mean_with_interval(patient_means(rows, column))
                names = (f"{prefix}{name}" for name in ("accuracy", "ci_low", "ci_high"))
                row |= dict(zip(names, estimate, strict=True))
            row |= {"patients": rows.patient.nunique(), "scheduled": len(status)}
            row |= {
                s: int((status == s).sum()) for s in ("excluded", "unstarted", "failed", "decided")
            }
            row |= {"result": completeness(rows), "rerun": arm["rerun"]}
            table.append(row | {"source": scheduled.source.iloc[0]})
    return pd.DataFrame(table)


@dataclass(frozen=True)
class Scored:
    """One arm's scored attempts."""

    rows: pd.DataFrame

    @cached_property
    def means(self) -> pd.Series:
        return patient_means(self.rows)

    def minus(self, other: Self) -> dict[str, Any]:
        """The difference in accuracy, paired by patient."""
        differences = (self.means - other.means.reindex(self.means.index)).dropna()
        digests = {*self.rows.solver_digest, *other.rows.solver_digest} - {""}
        estimate = mean_with_interval(differences)
        return dict(zip(("difference", "ci_low", "ci_high"), estimate, strict=True)) | {
            "p_sign_flip": sign_flip_p(differences),
            "patients": len(differences),
            "solvers_differ": len(digests) > 1,
            "result": completeness(self.rows, other.rows),
            "source": self.rows.source.iloc[0],
        }


def started_arms(attempts: pd.DataFrame) -> list[tuple[dict[str, str], Scored]]:
    overall = arms(of_family(attempts, "overall"))
    return [(arm, Scored(rows)) for arm, rows in overall if (rows.status != "unstarted").any()]


def contrast_table(attempts: pd.DataFrame) -> pd.DataFrame:
    """Overall accuracy, paired by patient, for every two arms that have started."""
    # The full agent goes last, so that the contrast is interpreter minus agent.
    started = sorted(started_arms(attempts), key=lambda entry: entry[0]["system"] == "agent")
    table = []
    for (first, ours), (second, theirs) in combinations(started, 2):
        versus = {f"versus_{name}": value for name, value in second.items()}
        prespecified = first["system"] == "interpreter" and second == first | {"system": "agent"}
        table.append(first | versus | ours.minus(theirs) | {"prespecified": prespecified})
    frame = pd.DataFrame(table, columns=_CONTRAST_COLUMNS)
    return frame.sort_values("prespecified", ascending=False, kind="stable")


def pass_k_table(attempts: pd.DataFrame) -> pd.DataFrame:
    """pass^k: the chance that k replicates drawn from a task's are all correct."""
    table = []
    for arm, rows in arms(of_family(attempts, "overall")):
        correct = rows.correct.astype(float).fillna(0).astype(int)
        tasks = correct.groupby([rows.patient, rows.family], sort=False).agg(["sum", "size"])
        for k in range(1, tasks["size"].min() + 1):
            chances = [comb(right, k) / comb(n, k) for right, n in tasks.to_numpy()]
            per_patient = patient_means(tasks.reset_index().assign(chance=chances), "chance")
            estimate = mean_with_interval(per_patient)
            table.append([*arm.values(), k, *estimate, completeness(rows), rows.source.iloc[0]])
    return pd.DataFrame(
        table, columns=[*ARM, "k", "pass_k", "ci_low", "ci_high", "result", "source"]
    )
