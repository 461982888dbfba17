"""The development tracks: each system's grades, and paired differences between systems."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

import pandas as pd

from graybench.planning.manuscript import cells
from graybench.planning.manuscript.estimates import (
    INTERVALS_NOTE,
    UNPROVED,
    estimate,
    graded,
    paired,
    proved,
)
from graybench.planning.manuscript.labels import family_label
from graybench.planning.manuscript.study import Arm, Study, has_started, unstarted
from graybench.planning.manuscript.typeset import Columns, Table
from graybench.planning.outcomes.accuracy import completeness
from graybench.planning.tracks import TRACKS
from graybench.printing import percent

_TRACK_LABELS = {
    "T1": "T1: one optimisation",
    "T2": "T2: three optimisations",
    "T2_k5": "T2: five optimisations",
    "T2_withheld": "T2: rules withheld",
    "T3": "T3: a goal changes",
    "T4": "T4: altered presentations",
    "T5": "T5: feasible or not",
}
_ALL = "all"
_GRADE_COLUMNS = [
    *("track", "scenario", *Arm._fields, "patients", "attempts", "failed", "unstarted"),
    *("grade", "ci_low", "ci_high", "correct", "correct_ci_low", "correct_ci_high"),
    *("all_hard_goals_met", "result"),
]
_DIFFERENCE_COLUMNS = [
    *("track", *Arm._fields, "versus_track", *(f"versus_{name}" for name in Arm._fields)),
    *("difference", "ci_low", "ci_high", "patients"),
    *("correct_difference", "correct_ci_low", "correct_ci_high", "solvers_differ", "result"),
]


class _Side(NamedTuple):
    track: str
    arm: Arm


def _grade_rows(study: Study, track: str, scenario: str) -> Iterator[list[Any]]:
    attempts = graded(study, track)
    attempts = proved(attempts) if scenario == _ALL else attempts[attempts.family == scenario]
    for arm in study.arms(attempts):
        own = arm.rows(attempts)
        correct = [float("nan")] * 3 if scenario == UNPROVED else estimate(own, "correct")
        yield [
            *(track, scenario, *arm, own.patient.nunique(), len(own)),
            *(int((own.status == "failed").sum()), unstarted(own)),
            *(*estimate(own, "grade"), *correct, int(own.hard_goals_met.sum()), completeness(own)),
        ]


def _grade_table(study: Study, caption: str, rows: Iterable[Any], group: Columns) -> Table:
    columns: Columns = group | {
        "System": cells.system_cell(study),
        "Grade (95% CI)": lambda r: cells.interval(r.grade, r.ci_low, r.ci_high, cells.score),
        "Correct, %": lambda row: cells.known(row.correct, percent),
        "Every hard goal met": lambda row: cells.out_of(row.all_hard_goals_met, row.attempts),
        "Failed": attrgetter("failed"),
    }
    note = (
        "On T4, language systems see the scenarios in rotation and scripts see them all, so "
        "compare the two by their paired differences. Infeasible goals have no proof, and are left "
        f"out of T4's total. {INTERVALS_NOTE}"
    )
    data, waiting = (
        pd.DataFrame(rows, columns=_GRADE_COLUMNS),
        unstarted(study.track(*_TRACK_LABELS)),
    )
    return Table(caption, data, columns, note, sectioned=True, unstarted=waiting)


def development(study: Study) -> Table:
    rows = (row for track in _TRACK_LABELS for row in _grade_rows(study, track, _ALL))
    group: Columns = {"Track": lambda row: _TRACK_LABELS[row.track]}
    return _grade_table(study, "Development tracks: grades by system", rows, group)


def development_scenarios(study: Study) -> Table:
    scenarios = [(track, family) for track in ("T4", "T5") for family in TRACKS[track].families]
    rows = (row for scenario in scenarios for row in _grade_rows(study, *scenario))
    group: Columns = {"Scenario": lambda row: f"{row.track}: {family_label(row.scenario).lower()}"}
    return _grade_table(study, "Development tracks: grades by scenario", rows, group)


def _difference_table(
    study: Study, caption: str, pairs: Iterable[tuple[_Side, _Side]], names: Columns
) -> Table:
    """Pairs with a side that has not run, or with no scenario in common, are left out."""
    rows, tracks = [], {track: proved(graded(study, track)) for track in _TRACK_LABELS}
    for first, second in pairs:
        ours, theirs = (side.arm.rows(tracks[side.track]) for side in (first, second))
        if has_started(ours) and has_started(theirs):
            digests = {*ours.solver_digest, *theirs.solver_digest} - {""}
            rows.append(
                [
                    *(first.track, *first.arm, second.track, *second.arm),
                    *(*paired(ours, theirs, "grade"), *paired(ours, theirs, "correct")[:3]),
                    *(len(digests) > 1, completeness(ours, theirs)),
                ]
            )
    data = pd.DataFrame(rows, columns=_DIFFERENCE_COLUMNS)
    columns: Columns = names | {
        "Patients": attrgetter("patients"),
        "Grade (95% CI)": lambda row: cells.interval(
            row.difference, row.ci_low, row.ci_high, cells.score_difference
        ),
        "Correct, points": lambda row: cells.known(row.correct_difference, cells.points),
    }
    note = (
        "Attempts are matched on patient and scenario, and differences are averaged within each "
        f"patient. {INTERVALS_NOTE}"
    )
    note += " Some pairs were planned with different solver code." * bool(data.solvers_differ.any())
    waiting = unstarted(study.track(*_TRACK_LABELS))
    return Table(caption, data[data.patients > 0], columns, note, "Track" in names, waiting)


def _sides(study: Study, track: str) -> list[_Side]:
    return [_Side(track, arm) for arm in study.arms(study.track(track))]


def _as(side: _Side, system: str) -> _Side:
    return side._replace(arm=side.arm._replace(system=system))


def development_differences(study: Study) -> Table:
    pairs = []
    for track in _TRACK_LABELS:
        sides, controller = _sides(study, track), _Side(track, Arm("controller"))
        pairs += [(side, controller) for side in sides if side != controller]
        pairs += [(side, _as(side, "agent")) for side in sides if side.arm.system == "interpreter"]
    names: Columns = {
        "Track": lambda row: _TRACK_LABELS[row.track],
        "System": cells.system_cell(study),
        "Minus": lambda r: study.label(Arm(r.versus_system)),
    }
    return _difference_table(study, "Development tracks: paired differences", pairs, names)


def rule_disclosure(study: Study) -> Table:
    pairs = [(side._replace(track="T2"), side) for side in _sides(study, "T2_withheld")]
    caption = "Rule disclosure on T2: rules shown minus rules withheld"
    return _difference_table(study, caption, pairs, {"System": cells.system_cell(study)})


def reduced_summary(study: Study) -> Table:
    sides = [side for track in _TRACK_LABELS for side in _sides(study, track)]
    pairs = [(s, _as(s, "interpreter_reduced")) for s in sides if s.arm.system == "interpreter"]
    names: Columns = {
        "Track": lambda row: _TRACK_LABELS[row.track],
        "System": cells.system_cell(study),
    }
    caption = "The interpreter's summary: full minus reduced"
    return _difference_table(study, caption, pairs, names)
