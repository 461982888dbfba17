"""What PlanScore gives reference plans, how it ranks under other weights, and under limits."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import pandas as pd

from graybench.planning.dose.complexity import MAX_INTENSITY, MAX_SPG
from graybench.planning.dose.score import HOT_SPOT_GATE, WEIGHTS, ScoreParts
from graybench.planning.manuscript import cells
from graybench.planning.manuscript.estimates import INTERVALS_NOTE, estimate, paired, proved
from graybench.planning.manuscript.study import Arm, Study, unstarted
from graybench.planning.manuscript.typeset import NOTHING, Columns, Table
from graybench.planning.outcomes.accuracy import completeness, patient_means
from graybench.planning.outcomes.collect import ATTEMPT_KEY
from graybench.stats.kendall import kendall_tau

SENSITIVITY_TRACKS = ("T1", "T2", "T4")
_VARIANTS = [
    *(
        (w, HOT_SPOT_GATE)
        for w in [(0.7, 0.2, 0.1), (1.0, 0.0, 0.0), (0.4, 0.4, 0.2), (0.4, 0.3, 0.3)]
    ),
    (WEIGHTS, 1.10),
]
_SENSITIVITY_COLUMNS = [
    *("track", "hard_weight", "soft_weight", "sparing_weight", "hot_spot_gate"),
    *("kendall_tau", "systems", "attempts", "result"),
]
_CALIBRATED = {
    "plan_score": "PlanScore",
    "hard_share": "Share of hard goals met",
    "soft_violation": "Soft goals' violation",
    "max_dose_gy": "Maximum dose, Gy",
}
_QUANTILES = {
    "lowest": 0,
    "lower_quartile": 0.25,
    "median": 0.5,
    "upper_quartile": 0.75,
    "highest": 1,
}


def _sensitivity_rows(study: Study, track: str) -> Iterator[list[Any]]:
    attempts = proved(study.track(track))
    arms = study.arms(attempts)
    if len(arms) < 2:
        return
    attempts = pd.concat(arm.rows(attempts) for arm in arms)
    plans = study["score_parts"].merge(attempts[ATTEMPT_KEY].reset_index(), on=ATTEMPT_KEY)
    fields = [field.name for field in dataclasses.fields(ScoreParts)]
    parts = [ScoreParts(*row) for row in plans[fields].itertuples(index=False)]
    variants = [(WEIGHTS, HOT_SPOT_GATE), *_VARIANTS]
    for number, variant in enumerate(variants):
        scores = [each.score(*variant) for each in parts]
        attempts[f"score_{number}"] = pd.Series(scores, plans["index"], dtype=float)
    by_arm = [arm.rows(attempts) for arm in arms]
    default, *others = (
        # Rounded, so that the order of a sum cannot break a tie.
        [round(patient_means(own, f"score_{number}").mean(), 12) for own in by_arm]
        for number in range(len(variants))
    )
    for (weights, gate), means in zip(_VARIANTS, others, strict=True):
        tau = kendall_tau(default, means)
        yield [track, *weights, gate, tau, len(arms), len(attempts), completeness(attempts)]


def sensitivity_rows(study: Study) -> pd.DataFrame:
    rows = (row for track in SENSITIVITY_TRACKS for row in _sensitivity_rows(study, track))
    return pd.DataFrame(rows, columns=_SENSITIVITY_COLUMNS)


def score_sensitivity(study: Study) -> Table:
    columns: Columns = {
        "Track": lambda r: cells.marked(
            f"{r.track}: {r.systems} systems, {r.attempts:,} attempts", r
        ),
        "Weight on hard goals": lambda row: f"{row.hard_weight:.1f}",
        "On soft goals": lambda row: f"{row.soft_weight:.1f}",
        "On sparing": lambda row: f"{row.sparing_weight:.1f}",
        "Hot-spot gate": lambda row: f"{row.hot_spot_gate:.0%}",
        "Kendall's tau": lambda row: cells.known(row.kendall_tau, cells.score),
    }
    note = (
        "Tau-b between the systems' rankings by mean PlanScore, under each variant and under the "
        f"default (weights {', '.join(map(str, WEIGHTS))}; gate {HOT_SPOT_GATE:.0%}). An attempt "
        "with no plan scores 0. Tau is undefined where all systems tie."
    )
    caption = "Sensitivity of the ranking to PlanScore's weights and gate"
    waiting = unstarted(study.track(*SENSITIVITY_TRACKS))
    return Table(caption, sensitivity_rows(study), columns, note, sectioned=True, unstarted=waiting)


def score_calibration(study: Study) -> Table:
    plans = study["calibration"].dropna(subset="plan_score")
    rows = [
        [name, len(plans), plans[name].mean(), *plans[name].quantile(list(_QUANTILES.values()))]
        for name in _CALIBRATED
        if len(plans)
    ]

    def show(row: Any, *values: float) -> list[str]:
        return [f"{value:.{1 if row.measure == 'max_dose_gy' else 3}f}" for value in values]

    columns: Columns = {
        "Measure": lambda row: _CALIBRATED[row.measure],
        "Mean": lambda row: show(row, row.mean)[0],
        "Median": lambda row: show(row, row.median)[0],
        "Quartiles": lambda row: NOTHING.join(show(row, row.lower_quartile, row.upper_quartile)),
        "Range": lambda row: NOTHING.join(show(row, row.lowest, row.highest)),
    }
    note = (
        f"{cells.out_of(len(plans), len(study['calibration']))} calibration patients have a "
        f"reference plan. Of these plans, {(plans.hard_share == 1).sum()} meet every hard goal, "
        f"and {(plans.plan_score == 0).sum()} fail a gate."
    )
    data = pd.DataFrame(rows, columns=["measure", "plans", "mean", *_QUANTILES])
    none = "No calibration patient has a reference plan."
    return Table("PlanScore of the reference plans", data, columns, note, if_empty=none)


def complexity(study: Study) -> Table:
    rows, free = [], Arm("controller").rows(study.track("T2"))
    for track in ("T2", "complexity") if len(study.track("complexity")) else ():
        attempts = study.track(track)
        for arm in study.arms(attempts[attempts.system == "controller"]):
            own = arm.rows(attempts)
            change = paired(own, free if track != "T2" else free[:0], "plan_score")[:3]
            rows.append(
                [
                    *(track, arm.rerun, len(own), *estimate(own, "plan_score"), *change),
                    *(int(own.hard_goals_met.sum()), own.spg.median(), own.spg.max()),
                    int(((own.spg <= MAX_SPG) & (own.max_intensity <= MAX_INTENSITY)).sum()),
                    completeness(own),
                ]
            )
    names = ["track", "rerun", "attempts", "plan_score", "ci_low", "ci_high", "difference"]
    names += ["difference_ci_low", "difference_ci_high", "all_hard_goals_met", "median_spg"]
    names += ["highest_spg", "within_limits", "result"]
    columns: Columns = {
        "Fluence": lambda row: cells.marked(
            ("Free" if row.track == "T2" else "Limited") + f", rerun {row.rerun}" * bool(row.rerun),
            row,
        ),
        "PlanScore (95% CI)": lambda r: cells.interval(
            r.plan_score, r.ci_low, r.ci_high, cells.score
        ),
        "Minus free (95% CI)": lambda row: cells.interval(
            row.difference, row.difference_ci_low, row.difference_ci_high, cells.score_difference
        ),
        "Every hard goal met": lambda row: cells.out_of(row.all_hard_goals_met, row.attempts),
        "Median SPG": lambda row: cells.known(row.median_spg, "{:.1f}".format),
        "Highest SPG": lambda row: cells.known(row.highest_spg, "{:.1f}".format),
        "Within limits": lambda row: cells.out_of(row.within_limits, row.attempts),
    }
    note = (
        f"The limits are SPG {MAX_SPG:g} and intensity {MAX_INTENSITY:g}. A limited solve may stop "
        f"2% above the first, and normalising a plan afterwards can break both. {INTERVALS_NOTE}"
    )
    caption = "The controller on T2, with and without limits on fluence complexity"
    compared = study.track("T2", "complexity")
    waiting = unstarted(compared[compared.system == "controller"])
    return Table(caption, pd.DataFrame(rows, columns=names), columns, note, unstarted=waiting)
