"""How well the hard suite's decisions can be guessed without planning.

pip install -e ".[benchmarks]"
python benchmarks/hard_shortcuts.py results/hard

These are decisions alone: a guess of "feasible" counts as if its plan met every hard goal.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from graybench.planning.cases.case import EXTERNAL, Anatomy
from graybench.planning.cases.store import open_case
from graybench.planning.dose.goals import CORD, Goal, default_goals
from graybench.planning.dose.metrics import parse_metric
from graybench.planning.tasks.names import ANATOMY_KINDS, PHYSICS, kind_of
from graybench.planning.tasks.task import TaskSet

ABSENT = -100.0  # below every feature's values
FOLDS, SHUFFLES = 10, 3


def goal_features(goals: tuple[Goal, ...]) -> dict[str, float]:
    """Each hard goal's dose and level, each target-minus-organ dose, and their extremes."""
    hard = [goal for goal in goals if goal.kind == "hard"]
    coverages = [goal for goal in hard if goal.is_coverage]
    limits = [goal for goal in hard if not goal.is_coverage and goal.structure != EXTERNAL]
    features = {"tightest level": max(parse_metric(goal.metric).amount for goal in coverages)}
    features["loosest level"] = min(parse_metric(goal.metric).amount for goal in coverages)
    for goal in hard:
        metric = parse_metric(goal.metric)
        name = f"{goal.structure} {goal.op} {metric.kind}"
        features |= {f"{name} dose": goal.value, f"{name} level": metric.amount}
    for coverage in coverages:
        for limit in limits:
            features[f"{coverage.structure} - {limit.structure}"] = coverage.value - limit.value
    if changed := [limit for limit in limits if not limit.note]:
        lowest = min(changed, key=lambda limit: limit.value)
        features["lowest limit"] = lowest.value
        features["its level"] = parse_metric(lowest.metric).amount
        features["target - lowest limit"] = max(goal.value for goal in coverages) - lowest.value
        if leveled := [goal for goal in coverages if goal.metric != "D99"]:
            features["changed level"] = parse_metric(leveled[0].metric).amount
    return features


def differs_from_default(anatomy: Anatomy, goals: tuple[Goal, ...]) -> bool:
    """The rule that scores 100% on the paper's suite."""
    return any(goal.structure != CORD for goal in set(goals) - set(default_goals(anatomy)))


def limits_the_deeper_organ(anatomy: Anatomy, goals: tuple[Goal, ...]) -> bool:
    """Of two organs with new limits, whether the lower is on the one further inside the targets."""
    limits = sorted((goal for goal in goals if not goal.note), key=lambda goal: goal.value)
    if len(limits) != 2 or limits[0].value == limits[1].value:
        return False
    targets = anatomy.merged_structures[list(anatomy.prescriptions_gy)[-1]]
    depths = []
    for goal in limits:
        organ = anatomy.structures[goal.structure]
        shared = len(np.intersect1d(organ.rows, targets.rows))
        depths.append(shared / organ.n_voxels if goal.metric == "Dmean" else shared)
    return depths[0] > depths[1]


def read_tasks(results: Path) -> Iterator[dict[str, Any]]:
    for path in sorted((results / "tasks" / "evaluation").glob("*.json")):
        anatomy = open_case(results / "cases" / path.stem)
        for task in (task for task in TaskSet.read(path).tasks if task.verified):
            goals = task.runnable_request.goals
            yield {
                "patient": path.stem,
                "kind": kind_of(task.family),
                "impossible": task.expected == "escalate",
                "lookup": differs_from_default(anatomy, goals),
                "deeper": limits_the_deeper_organ(anatomy, goals),
                "features": goal_features(goals),
            }


def boosted(tasks: pd.DataFrame) -> pd.DataFrame:
    """Guesses for patients that the model has not seen, one column per split into folds."""
    features = pd.DataFrame(tasks.features.tolist()).fillna(ABSENT)
    guesses = {
        seed: cross_val_predict(
            GradientBoostingClassifier(random_state=seed),
            features,
            tasks.impossible,
            groups=tasks.patient,
            cv=GroupKFold(FOLDS, shuffle=True, random_state=seed),
        )
        for seed in range(SHUFFLES)
    }
    return pd.DataFrame(guesses, index=tasks.index)


def show(name: str, tasks: pd.DataFrame, guesses: pd.DataFrame) -> None:
    rates = [balanced_accuracy_score(tasks.impossible, guesses[c][tasks.index]) for c in guesses]
    print(f"{name:<46}{len(tasks):>6}{tasks.patient.nunique():>10}{100 * np.mean(rates):>10.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    tasks = pd.DataFrame(read_tasks(parser.parse_args().results))
    print(f"{'shortcut':<46}{'tasks':>6}{'patients':>10}{'balanced':>10}")
    show("lookup rule", tasks, tasks[["lookup"]])
    anatomical = tasks[tasks.kind.isin(ANATOMY_KINDS)]
    show("lower limit on the deeper organ", anatomical, tasks[["deeper"]])
    for kind, rows in anatomical.groupby("kind"):
        show(f"  of which {kind}", rows, tasks[["deeper"]])
    guesses = boosted(anatomical)
    show("boosting, anatomy-dependent kinds", anatomical, guesses)
    for kind, rows in anatomical.groupby("kind"):
        show(f"  of which {kind}", rows, guesses)
    for name, kinds in (("physics alone", [PHYSICS]), ("both", [*ANATOMY_KINDS, PHYSICS])):
        rows = tasks[tasks.kind.isin(kinds)]
        if rows.patient.nunique() >= FOLDS:
            show(f"boosting, {name}", rows, boosted(rows))


if __name__ == "__main__":
    main()
