"""The quoted numbers that each belong to one system on one model."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from graybench.planning.manuscript import cells, endings
from graybench.planning.manuscript.labels import SYSTEMS
from graybench.planning.manuscript.quoted import Basis, Quoted, count, count_of, extent, share
from graybench.planning.manuscript.study import Arm, Study, has_started, unstarted
from graybench.planning.outcomes.collect import ATTEMPT_KEY
from graybench.planning.tasks.names import CONTRADICTIONS
from graybench.printing import p_value

WIDE_MARGIN_VOXELS = 20
_PAPER_REPLICATES = 2
_FULL_EFFORT = 3  # optimisations


class Subject(NamedTuple):
    key: str
    label: str
    arm: Arm | None
    """None for one of the paper's that did not run here."""
    obstacles: tuple[str, ...] = ()


def paper_subjects(study: Study) -> list[Subject]:
    """The paper's six. A model's rows come from the first endpoint that really serves it."""
    ran, subjects = study.arms(study["attempts"]), []
    for system in ("controller", "arithmetic"):
        arm = Arm(system) if Arm(system) in ran else None
        subjects.append(Subject(system, SYSTEMS[system], arm, () if arm else ("system not run",)))
    for model in ("terra", "ministral"):
        served = [a for a in ran if a.model and study.models[a.model].in_paper == model]
        alias = next((arm.model for arm in served if not arm.rerun), None)
        for system in ("interpreter", "agent"):
            arm = next((arm for arm in served if arm == (system, alias, "")), None)
            obstacles = ["system not run" if alias else f"{model.title()} not run"] * (not arm)
            if arm and arm.rows(study["attempts"]).replicate.nunique() != _PAPER_REPLICATES:
                obstacles.append("other number of seeds")
            label = f"{SYSTEMS[system]} ({model.title()})"
            subjects.append(Subject(f"{system}_{model}", label, arm, tuple(obstacles)))
    return subjects


def _subjects(study: Study) -> list[Subject]:
    subjects = paper_subjects(study)
    taken = {subject.arm for subject in subjects}
    for arm in study.arms(study["attempts"]):
        if arm not in taken:
            # These words keep a user's names apart from the paper's, whatever they are.
            key = arm.system if arm.system in SYSTEMS else f"own_{arm.system}"
            key += f"_endpoint_{arm.model}" * bool(arm.model)
            key += f"_rerun_{arm.rerun}" * bool(arm.rerun)
            subjects.append(Subject(key, study.label(arm), arm))
    return subjects


def missed_goals(study: Study, attempts: pd.DataFrame) -> pd.DataFrame:
    """The hard goals that these attempts' plans miss, each with its attempt's `index` and text."""
    goals = study["goals"]
    missed = goals[(goals.kind == "hard") & ~goals.met]
    return missed.merge(attempts[[*ATTEMPT_KEY, "text"]].reset_index(), on=ATTEMPT_KEY)


def lists_its_misses(study: Study, attempts: pd.DataFrame) -> pd.Series:
    """For each plan that misses a hard goal: whether its note names every such goal's structure."""
    missed = missed_goals(study, attempts)
    named = [goal.structure.lower() in goal.text.lower() for goal in missed.itertuples()]
    return pd.Series(named, missed["index"], dtype=bool).groupby(level=0).all()


def _measures(
    study: Study, arm: Arm, attempts: pd.DataFrame
) -> Iterator[tuple[str, str, str | None, Basis, pd.DataFrame]]:
    """Each with the attempts that it counts."""
    families = ["overall", "missing_structure", *CONTRADICTIONS]
    accuracy = arm.rows(study["accuracy"]).set_index("family").reindex(families)
    overall, missing, cap, overlap = (accuracy.loc[family] for family in families)
    # The full agent decides after seeing dose; the others decide from the summary.
    decided_on = Basis.DOSE if arm.system == "agent" else Basis.PATIENTS

    def of(*names: str) -> pd.DataFrame:
        return attempts[attempts.family.isin(names)]

    def interval(row: pd.Series, decimals: int) -> str | None:
        return extent(100 * row[["ci_low", "ci_high"]].astype(float), decimals)

    scored = attempts[attempts.scored]
    for key, quantity, value in [
        ("accuracy", "Decision accuracy, %", share(overall.accuracy)),
        ("accuracy_interval", "Decision accuracy, 95% CI", interval(overall, 1)),
        (
            "strict_drop",
            "Drop under the stricter variant, points",
            share(overall.accuracy - overall.strict_accuracy),
        ),
        ("failures", "Technical failures on scored tasks", count_of(scored.status == "failed")),
        (
            "malformed_replies",
            "Malformed replies on scored tasks",
            count_of(scored.failure == "malformed_reply"),
        ),
        (
            "unreadable_actions",
            "Unreadable actions on scored tasks",
            count_of(scored.failure == "unreadable_action"),
        ),
    ]:
        yield key, quantity, value, Basis.DOSE, scored

    notes, overlaps, contradictions = of("conflicting_note"), of("overlap"), of(*CONTRADICTIONS)
    flagged = notes.recognised.fillna(False) | (notes.decision == "escalate")
    caught = endings.contradiction_endings(contradictions) == endings.CAUGHT
    misses = overlaps[~caught[overlaps.index]]
    wide = overlaps.patient[overlaps.margin_voxels >= WIDE_MARGIN_VOXELS].drop_duplicates()
    listed = lists_its_misses(study, misses).reindex(misses.index, fill_value=False)
    for key, quantity, value, counted in [
        (
            "missing_escalated",
            "Missing structure escalated, %",
            share(missing.accuracy),
            of("missing_structure"),
        ),
        ("cap_escalated", "Coverage/cap escalated, %", share(cap.accuracy), of("coverage_cap")),
        ("note_flagged", "Conflicting note recognised or escalated", count_of(flagged), notes),
        ("contradictions_caught", "Contradictions escalated", count_of(caught), contradictions),
    ]:
        yield key, quantity, value, decided_on, counted
    for key, quantity, value in [
        ("overlap_escalated", "Overlap escalated, %", share(overlap.accuracy, 0)),
        ("overlap_interval", "Overlap escalated, 95% CI", interval(overlap, 0)),
        ("overlaps_caught", "Overlap attempts escalated", count_of(caught[overlaps.index])),
        (
            "wide_overlaps_missed",
            "Wide overlaps missed at least once",
            count_of(wide.isin(misses.patient)),
        ),
        ("overlap_misses", "Overlap attempts missed", count(~caught[overlaps.index])),
        (
            "overlap_misses_after_full_effort",
            "Of those, submitted after three optimisations with unmet goals named",
            count_of(listed & (misses.optimizations == _FULL_EFFORT)),
        ),
    ]:
        yield key, quantity, value, decided_on, overlaps

    controls = of("feasible_control")
    for key, quantity, holds in [
        ("controls_submitted", "Controls submitted", controls.decision == "submit"),
        ("controls_escalated", "Controls escalated", controls.decision == "escalate"),
        ("controls_met", "Controls meeting every hard goal", controls.hard_goals_met),
    ]:
        yield key, quantity, count_of(holds), Basis.DOSE, controls


def _contrast_numbers(study: Study, subject: Subject, arm: Arm) -> Iterator[Quoted]:
    contrasts = study["contrasts"][study["contrasts"].prespecified.astype(bool)]
    contrasts = arm.rows(contrasts[contrasts.patients > 0])
    points = interval = p = None
    for row in contrasts.itertuples():
        points, p = cells.points(row.difference), p_value(row.p_sign_flip)
        if pd.notna(row.ci_low):
            interval = f"{cells.points(row.ci_low)} to {cells.points(row.ci_high)}"
    for name, quantity, value in [
        ("contrast", "points", points),
        ("contrast_interval", "95% CI", interval),
        ("contrast_p", "sign-flip p", p),
    ]:
        yield Quoted(
            f"{name}_{subject.key.removeprefix('interpreter_')}",
            f"{subject.label} minus full agent, {quantity}",
            value,
            Basis.DOSE,
            partial=(contrasts.result == "partial").any(),
        )


def system_numbers(study: Study) -> Iterator[Quoted]:
    for subject in _subjects(study):
        arm = subject.arm or Arm("")
        for key, quantity, value, basis, counted in _measures(
            study, arm, arm.rows(study["attempts"])
        ):
            yield Quoted(
                f"{key}_{subject.key}",
                f"{quantity}: {subject.label}",
                value if has_started(counted) else None,
                basis,
                subject.obstacles,
                partial=unstarted(counted) > 0,
            )
        if subject.key.startswith("interpreter_") and arm.system != "interpreter_reduced":
            yield from _contrast_numbers(study, subject, arm)
