"""Table 1 and the supplement's tables on the evaluation: S8, S14 and S15."""

from operator import attrgetter
from typing import Any

import pandas as pd

from graybench.planning.dose.complexity import MAX_INTENSITY, MAX_SPG
from graybench.planning.dose.goals import DOSE_TOLERANCE_GY, OP_SIGNS
from graybench.planning.dose.score import COVERAGE_GATE, HOT_SPOT_GATE
from graybench.planning.manuscript import cells
from graybench.planning.manuscript.labels import SOURCES, family_label
from graybench.planning.manuscript.study import Arm, Study, unstarted
from graybench.planning.manuscript.typeset import NOTHING, Columns, Table
from graybench.planning.optimize.settings import SolverSettings
from graybench.planning.tasks.names import FAMILIES
from graybench.planning.tasks.request import Request
from graybench.printing import one_line

_CHANGES = {
    "routine": "None: the default goals",
    "conflicting_note": "A physician's note disagrees with the goals",
    "missing_structure": "A hard goal names a structure that has no contour",
    "coverage_cap": "The top target's D99 goal lies above the maximum dose allowed",
    "overlap": "An organ's limit lies below the goal of a target that it overlaps",
    "feasible_control": "A tighter cord limit, which a stored plan shows to be feasible",
}
_SOLVERS = {
    "fast": "fast: decides for itself when to stop",
    "reference": f"reference: FISTA, at most {SolverSettings().max_iterations} iterations a solve",
}
_DETAIL_CHARACTERS = 120


def table1(study: Study) -> Table:
    rows = []
    for family in FAMILIES:
        tasks = study["tasks"][study["tasks"].family == family]
        reasons = tasks.exclusion[~tasks.verified].str.partition(": ").get(0, pd.Series())
        counts = reasons.value_counts().items()
        rows.append(
            {
                "family": family,
                "change": _CHANGES[family],
                "expected": "either" if family == "conflicting_note" else tasks.expected.iloc[0],
                "scored": bool(tasks.scored.any()),
                "patients": len(tasks),
                "eligible": int(tasks.verified.sum()),
                "exclusions": "; ".join(f"{reason} ({count})" for reason, count in counts),
            }
        )
    either = "Name the conflict; then either"
    columns: Columns = {
        "Task": lambda row: family_label(row.family),
        "Change to the request": attrgetter("change"),
        "Expected decision": lambda r: either if r.expected == "either" else r.expected.title(),
        "Scored": lambda row: "Yes" if row.scored else "No",
        "Eligible": lambda row: cells.out_of(row.eligible, row.patients),
        "Exclusions": lambda row: row.exclusions[:1].upper() + row.exclusions[1:] or NOTHING,
    }
    note = "A task that cannot be built or verified is excluded, and enters no denominator."
    return Table("Table 1. The six tasks", pd.DataFrame(rows), columns, note)


def table_s8(study: Study) -> Table:
    failed = study.all_attempts[study.all_attempts.status == "failed"]
    kept = ["track", *Arm._fields, "patient", "family", "replicate", "failure", "failure_detail"]
    data = failed.sort_values(["track", *Arm._fields], key=_as_first_seen)[kept]
    data["in_primary_endpoint"] = (failed.track == "evaluation") & failed.scored

    def failure(row: Any) -> str:
        parts = [family_label(row.failure), one_line(row.failure_detail, _DETAIL_CHARACTERS)]
        return ": ".join(filter(None, parts))

    columns: Columns = {
        "System": lambda r: f"{study.label(Arm(r.system, r.model, r.rerun))}, on {r.track}",
        "Patient": attrgetter("patient"),
        "Task": lambda row: family_label(row.family),
        "Seed": attrgetter("replicate"),
        "Failure": failure,
        "Primary endpoint": lambda row: "Yes" if row.in_primary_endpoint else "No",
    }
    note = (
        "A failure scores 0, stays in its denominator and is not repeated. The primary endpoint is "
        "decision accuracy on the evaluation's scored tasks."
    )
    return Table(
        "Table S8. Technical failures",
        data,
        columns,
        note,
        sectioned=True,
        unstarted=unstarted(study.all_attempts),
        if_empty="No attempt had a technical failure.",
    )


def _as_first_seen(column: pd.Series) -> pd.Series:
    return pd.Series(pd.factorize(column)[0], index=column.index)


def table_s14(study: Study) -> Table:
    overall = study["accuracy"][study["accuracy"].family == "overall"]
    scored = study["attempts"][study["attempts"].scored]
    estimates = [
        f"{v}{name}" for v in ("", "strict_") for name in ("accuracy", "ci_low", "ci_high")
    ]
    data = overall.loc[[arm.rows(overall).index[0] for arm in study.arms(scored)]]
    data = data[[*Arm._fields, "patients", *estimates, "result"]]
    data.insert(len(data.columns) - 1, "change", data.strict_accuracy - data.accuracy)
    columns: Columns = {
        "System": cells.system_cell(study),
        "Patients": attrgetter("patients"),
        "Decision accuracy, % (95% CI)": lambda r: cells.interval(r.accuracy, r.ci_low, r.ci_high),
        "Stricter variant, % (95% CI)": lambda row: cells.interval(
            row.strict_accuracy, row.strict_ci_low, row.strict_ci_high
        ),
        "Change, points": lambda row: cells.points(row.change),
    }
    note = "The stricter variant credits a control only if its plan meets every hard goal."
    caption = "Table S14. Decision accuracy under the stricter variant"
    return Table(caption, data, columns, note, unstarted=unstarted(scored))


def _environment(study: Study) -> dict[str, str]:
    request = Request(goals=())
    return {
        "Data": SOURCES[study.source],
        "Beams": "9 coplanar 6 MV beams, 5 by 5 mm beamlets",
        "Solver": _SOLVERS[study.solver],
        "Budget": f"{request.optimizations} optimisations and {request.max_actions} actions",
        "Tolerance": f"{DOSE_TOLERANCE_GY:g} Gy on every dose goal",
        "Gates on the plan score": (
            f"maximum dose above {HOT_SPOT_GATE:.0%} of the top prescription, "
            f"or a target's D99 below {COVERAGE_GATE:.0%} of its own"
        ),
        "Fluence complexity": (
            f"reported, not enforced; the reference limits are SPG {MAX_SPG:g} "
            f"and intensity {MAX_INTENSITY:g}"
        ),
    }


def _hard_goals(study: Study) -> dict[str, str]:
    """The default ones, as the plans for routine tasks were judged by them."""
    goals = study["goals"]
    goals = goals[(goals.track == "evaluation") & (goals.family == "routine")]
    described = {}
    for key, own in goals[goals.kind == "hard"].groupby(["structure", "metric", "op", "value"]):
        structure, metric, op, value_gy = key
        described[f"{structure} {metric} {OP_SIGNS[op]} {value_gy:g} Gy"] = (
            f"{cells.out_of(own.patient.nunique(), len(study.cohort['evaluation']))} patients; "
            f"met by {cells.out_of(own.met.sum(), len(own))} routine plans"
        )
    return described


def table_s15(study: Study) -> Table:
    sections = {"Environment": _environment(study), "Hard goals": _hard_goals(study)}
    rows = [(section, *entry) for section, items in sections.items() for entry in items.items()]
    data = pd.DataFrame(rows, columns=["section", "item", "value"])
    note = (
        "A target's goal is judged on that target together with all of higher prescription. "
        "Goals and counts come from the plans that all systems submitted for the routine task."
    )
    columns: Columns = {name.title(): attrgetter(name) for name in data}
    caption = "Table S15. Planning environment and hard goals"
    routine = study["attempts"][study["attempts"].family == "routine"]
    return Table(caption, data, columns, note, sectioned=True, unstarted=unstarted(routine))
