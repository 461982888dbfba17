"""Set campaigns side by side, paired by patient. They must have posed the very same tasks."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import pandas as pd

from graybench.errors import InputError
from graybench.planning.cases.split import number_order
from graybench.planning.manuscript.labels import arm_label, name_models
from graybench.planning.outcomes.accuracy import Scored, completeness, started_arms
from graybench.planning.outcomes.collect import outcome_tables
from graybench.planning.series import Series
from graybench.planning.sharing.bundle import StoredCampaign, open_bundle
from graybench.planning.sharing.lagging import evaluation_jobs, refuse_lagging_scores
from graybench.planning.systems.catalogue import BASELINES
from graybench.planning.tasks.checksums import task_checksums
from graybench.stats.bootstrap import mean_with_interval

MAX_ENTRANTS = 200


@dataclass(frozen=True, eq=False)
class Entrant:
    """One arm of one campaign."""

    campaign: str
    series: Series
    label: str
    scored: Scored

    @property
    def name(self) -> str:
        return f"{self.campaign}:{self.series.name}"

    def columns(self, prefix: str = "") -> dict[str, str]:
        identity = {"campaign": self.campaign, **self.series._asdict()}
        return {prefix + name: value for name, value in identity.items()}


@dataclass(frozen=True)
class _Campaign:
    path: Path
    checksums: dict[str, dict[str, str]]  # by patient
    attempts: pd.DataFrame


def _read(path: Path) -> _Campaign:
    parts = ("tasks/evaluation/", "outcomes/")
    with nullcontext(StoredCampaign(path)) if path.is_dir() else open_bundle(path, parts) as stored:
        checksums = {
            patient: task_checksums([(tasks, {"evaluation"})])
            for patient, tasks in stored.evaluation_tasks.items()
        }
        outcomes = {p: stored.outcomes(p) for p in sorted(stored.evaluated, key=number_order)}
        if path.is_dir():  # `pack` has seen to a bundle
            scored = (outcome for each in outcomes.values() for outcome in each.outcomes)
            refuse_lagging_scores(stored, evaluation_jobs(scored))
    systems = dict.fromkeys(o.system for each in outcomes.values() for o in each.outcomes)
    return _Campaign(path, checksums, outcome_tables(outcomes, list(systems))["attempts"])


def _refuse_other_tasks(first: _Campaign, other: _Campaign) -> None:
    def refusal(what: str, patients: list[str], advice: str) -> InputError:
        named = ", ".join(patients[:5]) + f" and {len(patients) - 5} more" * (len(patients) > 5)
        return InputError(
            f"{other.path}: cannot be compared with {first.path}, because {what} {named}. {advice}"
        )

    if unshared := sorted(first.checksums.keys() ^ other.checksums.keys(), key=number_order):
        raise refusal("only one of them evaluated", unshared, "Run both on the same `patients`.")
    for part, advice in [
        ("matrices", "Run both on the same data."),
        ("tasks", "To run on a bundle's own tasks, start with `graybench adopt`."),
    ]:
        sums = first.checksums.items()
        if differing := [p for p, own in sums if own[part] != other.checksums[p][part]]:
            raise refusal(f"their {part} differ for", differing, advice)


def read_entrants(paths: Sequence[Path]) -> list[Entrant]:
    """From bundles or results folders. A campaign goes by the name of its file or folder."""
    if len({path.resolve() for path in paths}) < max(2, len(paths)):
        raise InputError("compare: give two or more campaigns, each once")
    campaigns = [_read(path) for path in paths]
    names = [path.resolve().name.removesuffix(".zip") for path in paths]
    uses, entrants = Counter(names), []
    for name, campaign in zip(names, campaigns, strict=True):
        _refuse_other_tasks(campaigns[0], campaign)
        if not (arms := started_arms(campaign.attempts)):
            raise InputError(f"{campaign.path}: none of its scored attempts has started")
        models = name_models({}, campaign.attempts[["model", "answered_by"]].to_numpy())
        for arm, scored in sorted(arms, key=lambda entry: entry[0]["system"] in BASELINES):
            series = Series(**arm)
            # An alias is one site's word, so what answered stands beside it.
            model = ": ".join(dict.fromkeys(models.get(series.model, [series.model])))
            label = arm_label(series.system, model, series.rerun)
            entrants.append(
                Entrant(name if uses[name] == 1 else str(campaign.path), series, label, scored)
            )
    if len(entrants) > MAX_ENTRANTS:
        raise InputError(f"compare: {len(entrants)} systems in all; the limit is {MAX_ENTRANTS}")
    return entrants


def find_entrant(entrants: Sequence[Entrant], name: str | None) -> Entrant:
    """With no name, the first campaign's first."""
    for entrant in entrants:
        if name in (None, entrant.name):
            return entrant
    raise InputError(f"--against: choose from {', '.join(entrant.name for entrant in entrants)}")


def accuracy_by_campaign(entrants: Sequence[Entrant]) -> pd.DataFrame:
    rows = []
    for entrant in entrants:
        scored = entrant.scored
        estimate = mean_with_interval(scored.means)
        rows.append(
            entrant.columns()
            | dict(zip(("accuracy", "ci_low", "ci_high"), estimate, strict=True))
            | {"patients": len(scored.means), "result": completeness(scored.rows)}
            | {"source": scored.rows.source.iloc[0]}
        )
    return pd.DataFrame(rows)


def contrasts_by_campaign(entrants: Sequence[Entrant]) -> pd.DataFrame:
    """Every pair once: the later minus the earlier."""
    return pd.DataFrame(
        later.columns() | earlier.columns("versus_") | later.scored.minus(earlier.scored)
        for earlier, later in combinations(entrants, 2)
    )
